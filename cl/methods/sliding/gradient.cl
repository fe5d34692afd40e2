// A weights pass by strips. Each slice takes a strip at each step, and each of its lanes a column
// of the taps. Both inputs go straight to registers.

INLINE void add_strip(const Call *call, const Work *work, acc_t *sums, Strip strip, uint item) {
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
        if (p >= strip.pixels) continue; // its zeros would meet a neighbour's infinity
        FOR_EACH (run, ACC_RUNS) {
            Bits factors = b_factors(&b[p][run], 0);
            FOR_EACH (tap, COLUMN_TAPS)
                multiply_run(&sums[acc_index(tap, run)], &column.at[position_of(p, tap)][run],
                             &factors);
        }
    }
}

INLINE void add_products(const Call *call, const Work *work, acc_t *sums, local uchar *memory,
                         uint id) {
    uint item = id % SLICE_ITEMS, slice = id / SLICE_ITEMS;
    clear_sums(sums);
    for (int step = work->step; step < work->end; step++)
        add_strip(call, work, sums, strip_at(call, step * SLICES + slice), item);
    join_slices(sums, memory, item, slice);
}
