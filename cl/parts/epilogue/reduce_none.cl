// A reduction deals with split-K's partial sums:
//   bool reduce_parts(call, work, sums, item)   true if `sums` should now be stored to D
// This one is for kernels that do not split k, or that add each part to D atomically.
//
// Takes: nothing
// Gives: reduce_parts()

INLINE bool reduce_parts(const Call *call, const Work *work, sum_t *sums, int item) { return true; }
