// reduce_parts(call, work, sums, item) deals with the parts of a split sum. It is true if `sums`
// are now to be stored. Here nothing is split, or each part is added to D as it is.

INLINE bool reduce_parts(const Call *call, const Work *work, sum_t *sums, int item) { return true; }
