// Where the sums lie when each work-item multiplies on its own. Runs of rows and of columns are
// dealt out in turn, so that a sub-group reads adjacent vectors of the local tiles.

enum {
    LANE_ROWS = LANES / LANE_COLS,
    ROW_RUN = ACC_ROWS % 4 == 0 && sizeof(acc_t) == 4 ? 4 : (ACC_ROWS % 2 == 0 ? 2 : 1),
};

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
