// Adds the sums of a work-group's other slices to those of the first, in order. `memory` may hold
// tiles that are still being read.

INLINE void join_slices(acc_t *sums, local uchar *memory, int item, int slice) {
#if SLICES > 1
    local acc_t *shared = (local acc_t *)memory + item;
    sync_group();
    if (slice > 0) {
        FOR_EACH (i, ACCUMULATORS) shared[((slice - 1) * ACCUMULATORS + i) * SLICE_ITEMS] = sums[i];
    }
    sync_group();
    // Where there are many sums, all work-items first bring the other slices down to one.
    enum { SUMS = ACCUMULATORS * SLICE_ITEMS, SHARES_WORK = (SLICES - 1) * ACCUMULATORS > 128 };
    if (SHARES_WORK) {
        for (int at = slice * SLICE_ITEMS; at < SUMS; at += SLICES * SLICE_ITEMS) {
            acc_t total = 0;
            FOR_EACH (other, SLICES - 1) total += shared[other * SUMS + at];
            shared[at] = total;
        }
        sync_group();
    }
    if (slice > 0) return;
    FOR_EACH (other, SHARES_WORK ? 1 : SLICES - 1) {
        FOR_EACH (i, ACCUMULATORS) sums[i] += shared[other * SUMS + i * SLICE_ITEMS];
    }
#endif
}
