// For groups of a few channels, which the host puts side by side along n. All of a work-item's
// columns lie in one group, so each element of A that it loads serves them all. A goes straight to
// registers, and B, which all rows share, passes through local memory.
//
// Takes: ACC_ROWS, ACC_RUN, A_VECTOR, TILE_K
//   TURNS_TOGETHER  the vectors along k whose loads are in flight together
// Gives: add_products()

enum { ROW_LOADS = ACC_ROWS / VECTOR_ROWS };

INLINE void multiply_turn(acc_t *acc, const a_Loaded *a, const local uchar *b_line) {
    Bits b[VECTOR_K];
    FOR_EACH (k, VECTOR_K) b[k] = load_local(b_line + b_local_offset(0, k), PIECE_BYTES);
    FOR_EACH (load, ROW_LOADS) {
        Bits operands = a_operands(&a[load], 0);
        FOR_EACH (e, A_VECTOR) {
            acc_t *run = &acc[acc_index(load * VECTOR_ROWS + e % VECTOR_ROWS, 0)];
            FOR_EACH (c, ACC_RUN)
                run[c] = multiply_add(get_operand(&operands, e), get_operand(&b[e % VECTOR_K], c),
                                      run[c]);
        }
    }
}

INLINE void multiply_together(const Call *call, const a_Part *rows, acc_t *acc, int k,
                              const local uchar *b_line) {
    a_Loaded a[TURNS_TOGETHER][ROW_LOADS];
    FOR_EACH (turn, TURNS_TOGETHER) {
        a_Part along = a_k_part(call, k + turn * VECTOR_K);
        FOR_EACH (load, ROW_LOADS) a[turn][load] = a_fetch_at(call, 0, rows[load], along, true);
    }
    issue_loads();
    FOR_EACH (turn, TURNS_TOGETHER)
        multiply_turn(acc, a[turn], b_line + b_local_offset(0, turn * VECTOR_K));
}

INLINE void add_products(const Call *call, const Work *work, acc_t *acc, local uchar *b_tile,
                         uint id) {
    uint item = id % SLICE_ITEMS, first = id / SLICE_ITEMS * SLICE_K;
    clear_accumulators(acc);
    b_Feed feed;
    b_feed_start(&feed, call, 0, work->col, id);
    b_feed_load(&feed, call, work->k_step * TILE_K, id);
    int group = group_of(call, min(work->col + acc_col(item, 0), call->n.length - 1));
    a_Part rows[ROW_LOADS];
    FOR_EACH (load, ROW_LOADS) {
        rows[load] = a_row_part(call, 0, work->row + acc_row(item, load * VECTOR_ROWS));
        rows[load].offset += group * call->channel_stride;
    }
    for (int k_step = work->k_step; k_step < work->end; k_step++) {
        b_feed_store(&feed, b_tile, id);
        sync_group();
        if (k_step + 1 < work->end) b_feed_load(&feed, call, (k_step + 1) * TILE_K, id);
        NO_UNROLL
        for (int k = first; k < first + SLICE_K && k_step * TILE_K + k < call->k.length;
             k += TURNS_TOGETHER * VECTOR_K)
            multiply_together(call, rows, acc, k_step * TILE_K + k,
                              b_tile + b_local_offset(acc_col(item, 0), k));
        sync_group();
    }
    reduce_slices(acc, b_tile, item, id / SLICE_ITEMS);
}
