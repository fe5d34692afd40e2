// Where the sums of the channelwise loop lie: a work-item has adjacent channels of rows that are
// far apart, so that neighbours read and write adjacent rows.

INLINE int acc_row(uint item, int r) { return r * (SLICE_ITEMS / WARPS_N) + item / WARPS_N; }
INLINE int acc_col(uint item, int run) { return (item % WARPS_N * ACC_RUNS + run) * ACC_RUN; }
INLINE int acc_index(int r, int run) { return (r * ACC_RUNS + run) * ACC_RUN; }
