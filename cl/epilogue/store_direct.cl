// A store takes a work-item's finished sums to D:
//   store_prepare(call, scratch, item), by the producers, and store_acquire(call, item), once each
//   store_tile(call, work, sums, staging, item)
//   store_drain(item), before the kernel ends
// This one writes from registers.

INLINE void store_prepare(const Call *call, local uchar *scratch, int item) {}
INLINE void store_acquire(const Call *call, int item) {}
INLINE void store_drain(int item) {}

// Several runs are finished before any is written, so that their reads are in flight together.
INLINE void store_tile(const Call *call, const Work *work, const acc_t *sums, local uchar *staging,
                       int item) {
    enum {
        RUNS = ACC_ROWS * ACC_RUNS,
        TOGETHER = RUNS % 8 == 0 ? 8 : (RUNS % 4 == 0 ? 4 : (RUNS % 2 == 0 ? 2 : 1))
    };
    FOR_EVERY (first, RUNS, TOGETHER) {
        real values[TOGETHER][ACC_RUN];
        Place places[TOGETHER];
        FOR_EACH (i, TOGETHER) {
            int r = (first + i) / ACC_RUNS, run = (first + i) % ACC_RUNS;
            places[i] =
                (Place){work->batch, work->row + acc_row(item, r), work->col + acc_col(item, run)};
            finish_run(call, places[i], &sums[acc_index(r, run)], values[i]);
        }
        FOR_EACH (i, TOGETHER) write_run(call, places[i], values[i]);
    }
}
