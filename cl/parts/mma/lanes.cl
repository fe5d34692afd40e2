// Where the accumulators lie when each work-item multiplies on its own. Runs of rows and of columns
// go to the lanes in turn, so that a sub-group reads adjacent vectors of the local tiles.
//
// Takes: ACC_RUN, ACC_RUNS, LANES
//   LANE_COLS  the lanes that lie side by side along n
//   ROW_RUN    the rows in a run
// Gives: acc_row(), acc_col(), acc_index()

enum { LANE_ROWS = LANES / LANE_COLS };

// Lanes 0 and 1 share columns, and lanes 0 and 2 rows: NVIDIA serves such pairs with one read.
INLINE int lane_row(uint item) { return item % 2 + item % LANES / 16 * 2; }
INLINE int lane_col(uint item) { return item / 2 % LANE_COLS; }

INLINE int acc_row(int item, int r) {
    return warp_row(item) + (r / ROW_RUN * LANE_ROWS + lane_row(item)) * ROW_RUN + r % ROW_RUN;
}

INLINE int acc_col(int item, int run) {
    return warp_col(item) + (run * LANE_COLS + lane_col(item)) * ACC_RUN;
}
INLINE int acc_index(int r, int run) { return (r * ACC_RUNS + run) * ACC_RUN; }
