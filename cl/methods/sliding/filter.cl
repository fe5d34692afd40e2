// A forward or data pass (dgrad) by strips. A work-item's rows of the tile are the pixels of its
// strip. The whole filter is one k-step, and passes through local memory.
//
// Takes: ACC_ROWS, ACC_RUN, ACC_RUNS, COLUMN_TAPS, STRIP_PIXELS, TILE_K, WARPS_N
// Gives: PLACES_ROWS, add_products(), result_row()

enum { COLUMNS = TILE_K / COLUMN_TAPS };

INLINE Strip strip_of(const Call *call, const Work *work, uint item) {
    return strip_at(call, (uint)work->row / STRIP_PIXELS + item / WARPS_N);
}

#define PLACES_ROWS
INLINE int result_row(const Call *call, const Work *work, int item, int r) {
    Strip strip = strip_of(call, work, item);
    return r < strip.pixels ? pixel_of(call, strip, r) : call->m.length;
}

INLINE Bits read_weights(const local uchar *from) {
    Bits weights = load_local(from, min(ACC_RUN * OPERAND_BYTES, (int)PIECE_BYTES));
    if (ACC_RUN * OPERAND_BYTES > PIECE_BYTES) {
        Bits more = load_local(from + PIECE_BYTES, PIECE_BYTES);
        FOR_EACH (i, 4) weights.word[4 + i] = more.word[i];
    }
    return weights;
}

INLINE void multiply_column(acc_t *acc, const Column *column, const local uchar *filter, int x) {
    FOR_EACH (tap, COLUMN_TAPS) {
        FOR_EACH (run, ACC_RUNS) {
            Bits weights = read_weights(filter + b_local_offset(run * ACC_RUN, x + tap * COLUMNS));
            FOR_EACH (r, ACC_ROWS)
                multiply_run(&acc[acc_index(r, run)], &column->at[position_of(r, tap)][run],
                             &weights);
        }
    }
}

INLINE void add_products(const Call *call, const Work *work, acc_t *acc, local uchar *b_tile,
                         uint item) {
    b_Feed feed;
    b_feed_start(&feed, call, work->batch, work->col, item);
    b_feed_load(&feed, call, 0, item);
    Strip strip = strip_of(call, work, item);
    a_Part pixel = a_row_part(call, 0, strip.first);
    int channel = work->col + acc_col(item, 0);
    Column column;
    load_column(&column, call, strip, pixel, a_k_part(call, 0), channel);
    issue_loads();
    b_feed_store(&feed, b_tile, item);
    sync_group();
    clear_accumulators(acc);
    // If this loop were unrolled, the compiler would put off the products until the stores, and
    // hold all the columns in registers until then.
    NO_UNROLL
    for (int x = 0; x < COLUMNS; x++) {
        if (x > 0) load_column(&column, call, strip, pixel, a_k_part(call, x), channel);
        issue_loads();
        multiply_column(acc, &column, b_tile + b_local_offset(acc_col(item, 0), 0), x);
    }
}
