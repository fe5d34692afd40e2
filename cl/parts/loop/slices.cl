// A work-group's slices each take a part of every k-step. This adds the other slices' accumulators
// to the first one's, in a fixed order. `memory` may hold tiles that are still being read.
//
// Takes: LOCAL_BYTES, SLICES
// Gives: reduce_slices()

enum {
    SLICE_ACCUMULATORS = ACCUMULATORS * SLICE_ITEMS,
    MOST_ADDITIONS = 128, // that a work-item of the first slice makes without help
    SHARES_WORK = (SLICES - 1) * ACCUMULATORS > MOST_ADDITIONS,
};
STATIC_ASSERT(slices_fit_in_local_memory,
              (SLICES - 1) * SLICE_ACCUMULATORS * sizeof(acc_t) <= LOCAL_BYTES);

INLINE void reduce_slices(acc_t *acc, local uchar *memory, int item, int slice) {
#if SLICES > 1
    local acc_t *shared = (local acc_t *)memory + item;
    sync_group();
    if (slice > 0) {
        FOR_EACH (i, ACCUMULATORS) shared[((slice - 1) * ACCUMULATORS + i) * SLICE_ITEMS] = acc[i];
    }
    sync_group();
    // With many additions to make, all work-items first reduce the other slices to one.
    if (SHARES_WORK) {
        for (int at = slice * SLICE_ITEMS; at < SLICE_ACCUMULATORS; at += SLICES * SLICE_ITEMS) {
            acc_t total = 0;
            FOR_EACH (other, SLICES - 1) total += shared[other * SLICE_ACCUMULATORS + at];
            shared[at] = total;
        }
        sync_group();
    }
    if (slice > 0) return;
    FOR_EACH (other, SHARES_WORK ? 1 : SLICES - 1) {
        FOR_EACH (i, ACCUMULATORS) acc[i] += shared[other * SLICE_ACCUMULATORS + i * SLICE_ITEMS];
    }
#endif
}
