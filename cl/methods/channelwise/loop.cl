// For depthwise convolutions and narrow groups, whose sums are short. The host puts the groups
// along n, so A has a stride along n too, and each of its elements serves only one result of a
// tile. A therefore goes straight to registers. B, which all rows share, passes through local
// memory.
//
// Takes: ACC_ROWS, ACC_RUN, ACC_RUNS, TILE_K
//   TAPS_TOGETHER  the values of k whose loads are in flight together
// Gives: add_products()

typedef struct {
    a_Part rows[ACC_ROWS];
    offset_t channels[ACC_RUNS];
} Places;

INLINE void multiply_together(const Call *call, const Places *places, acc_t *acc, int k,
                              const local uchar *b_line) {
    a_Loaded a[TAPS_TOGETHER][ACC_ROWS][ACC_RUNS];
    FOR_EACH (j, TAPS_TOGETHER) {
        a_Part along = a_k_part(call, k + j);
        FOR_EACH (r, ACC_ROWS) {
            FOR_EACH (run, ACC_RUNS) {
                a_Part row = places->rows[r];
                row.offset += places->channels[run];
                a[j][r][run] = a_fetch_at(call, 0, row, along, true);
            }
        }
    }
    issue_loads();
    FOR_EACH (j, TAPS_TOGETHER) {
        enum { COLS = ACC_RUNS * ACC_RUN, PIECE = PIECE_BYTES / OPERAND_BYTES };
        Bits b[COLS / PIECE];
        FOR_EVERY (c, COLS, PIECE)
            b[c / PIECE] = load_local(b_line + b_local_offset(c, j), PIECE_BYTES);
        FOR_EACH (r, ACC_ROWS) {
            FOR_EACH (run, ACC_RUNS) {
                Bits operands = a_operands(&a[j][r][run], 0);
                FOR_EACH (e, ACC_RUN) {
                    int c = run * ACC_RUN + e;
                    acc_t *sum = &acc[acc_index(r, run) + e];
                    *sum = multiply_add(get_operand(&operands, e),
                                        get_operand(&b[c / PIECE], c % PIECE), *sum);
                }
            }
        }
    }
}

INLINE void add_products(const Call *call, const Work *work, acc_t *acc, local uchar *b_tile,
                         uint id) {
    uint item = id % SLICE_ITEMS, first = id / SLICE_ITEMS * SLICE_K;
    clear_accumulators(acc);
    b_Feed feed;
    b_feed_start(&feed, call, work->batch, work->col, id);
    b_feed_load(&feed, call, work->k_step * TILE_K, id);
    Places places;
    FOR_EACH (r, ACC_ROWS) places.rows[r] = a_row_part(call, 0, work->row + acc_row(item, r));
    FOR_EACH (run, ACC_RUNS)
        places.channels[run] =
            min(work->col + acc_col(item, run), call->n.length - ACC_RUN) * call->channel_stride;
    for (int k_step = work->k_step; k_step < work->end; k_step++) {
        b_feed_store(&feed, b_tile, id);
        sync_group();
        if (k_step + 1 < work->end) b_feed_load(&feed, call, (k_step + 1) * TILE_K, id);
        for (int k = first; k < first + SLICE_K && k_step * TILE_K + k < call->k.length;
             k += TAPS_TOGETHER)
            multiply_together(call, &places, acc, k_step * TILE_K + k,
                              b_tile + b_local_offset(acc_col(item, 0), k));
        sync_group();
    }
    reduce_slices(acc, b_tile, item, id / SLICE_ITEMS);
}
