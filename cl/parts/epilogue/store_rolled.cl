// The store for 64-bit sums. They lie in private memory, so its loop need not be unrolled. The
// contract is in store_direct.cl.
//
// Takes: ACC_ROWS, ACC_RUN, ACC_RUNS
// Gives: store_prepare(), store_drain(), store_tile()

INLINE void store_prepare(int item) {}
INLINE void store_drain(int item) {}

INLINE void store_tile(const Call *call, const Work *work, const sum_t *sums,
                       local uchar *store_buffers, int item) {
    NO_UNROLL
    for (uint at = 0; at < ACC_ROWS * ACC_RUNS; at++) {
        int r = at / ACC_RUNS, run = at % ACC_RUNS;
        Place place = {work->batch, result_row(call, work, item, r),
                       work->col + acc_col(item, run)};
        real values[ACC_RUN];
        finish_run(call, place, &sums[acc_index(r, run)], values);
        write_run(call, place, values);
    }
}
