// Where the accumulators of the channelwise and sliding methods lie. A work-item has adjacent
// channels of rows that are far apart, so that neighbouring work-items read and write adjacent
// rows.
//
// Takes: ACC_RUN, ACC_RUNS, WARPS_N
// Gives: acc_row(), acc_col(), acc_index()

INLINE int acc_row(uint item, int r) { return r * (SLICE_ITEMS / WARPS_N) + item / WARPS_N; }
INLINE int acc_col(uint item, int run) { return (item % WARPS_N * ACC_RUNS + run) * ACC_RUN; }
INLINE int acc_index(int r, int run) { return (r * ACC_RUNS + run) * ACC_RUN; }
