// Adds the sums of a work-group's other slices to those of the first, in order. `memory` may hold
// tiles that are still being read.

INLINE void join_slices(acc_t *sums, local uchar *memory, int item, int slice) {
#if SLICES > 1
    local acc_t *shared = (local acc_t *)memory + item;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slice > 0) {
        UNROLL for (int i = 0; i < ACCUMULATORS; i++)
            shared[((slice - 1) * ACCUMULATORS + i) * SLICE_ITEMS] = sums[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slice > 0) return;
    UNROLL for (int other = 0; other < SLICES - 1; other++) {
        UNROLL for (int i = 0; i < ACCUMULATORS; i++) sums[i] +=
            shared[(other * ACCUMULATORS + i) * SLICE_ITEMS];
    }
#endif
}
