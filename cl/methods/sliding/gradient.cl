// A weights pass (wgrad) by strips. In each k-step, each slice takes a strip, and each of its lanes
// a column of the filter's taps. Both inputs go straight to registers.
//
// Takes: ACC_RUN, ACC_RUNS, COLUMN_TAPS, SLICES, STRIP_PIXELS
// Gives: add_products()

INLINE void add_strip(const Call *call, const Work *work, acc_t *acc, Strip strip, uint item) {
    int channel = work->col + acc_col(item, 0);
    Column column;
    load_column(&column, call, strip, a_k_part(call, strip.first),
                a_row_part(call, 0, acc_row(item, 0)), channel);
    b_Loaded b[STRIP_PIXELS][ACC_RUNS];
    FOR_EACH (p, STRIP_PIXELS) {
        b_Part pixel = b_k_part(call, pixel_of(call, strip, p));
        FOR_EACH (run, ACC_RUNS)
            b[p][run] = b_fetch_at(call, work->batch,
                                   b_row_part(call, work->batch, channel + run * ACC_RUN), pixel,
                                   p < strip.pixels);
    }
    issue_loads();
    FOR_EACH (p, STRIP_PIXELS) {
        if (p >= strip.pixels) continue; // a zero times a neighbour's infinity would be NaN
        FOR_EACH (run, ACC_RUNS) {
            Bits operands = b_operands(&b[p][run], 0);
            FOR_EACH (tap, COLUMN_TAPS)
                multiply_run(&acc[acc_index(tap, run)], &column.at[position_of(p, tap)][run],
                             &operands);
        }
    }
}

INLINE void add_products(const Call *call, const Work *work, acc_t *acc, local uchar *memory,
                         uint id) {
    uint item = id % SLICE_ITEMS, slice = id / SLICE_ITEMS;
    clear_accumulators(acc);
    for (int k_step = work->k_step; k_step < work->end; k_step++)
        add_strip(call, work, acc, strip_at(call, k_step * SLICES + slice), item);
    reduce_slices(acc, memory, item, slice);
}
