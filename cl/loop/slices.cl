// Adds the sums of a work-group's other slices to those of the first, in order. `memory` may hold
// tiles that are still being read.

INLINE void join_slices(acc_t *sums, local uchar *memory, int item, int slice) {
#if SLICES > 1
    local acc_t *shared = (local acc_t *)memory + item;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slice > 0) {
        FOR_EACH (i, ACCUMULATORS) shared[((slice - 1) * ACCUMULATORS + i) * SLICE_ITEMS] = sums[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slice > 0) return;
    FOR_EACH (other, SLICES - 1) {
        FOR_EACH (i, ACCUMULATORS) sums[i] += shared[(other * ACCUMULATORS + i) * SLICE_ITEMS];
    }
#endif
}
