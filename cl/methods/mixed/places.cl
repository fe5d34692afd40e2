// Where a lane's accumulators lie. A warp has 16 rows of each of wgmma's blocks, and a lane two of
// them. If k is adjacent in A, those are the rows that the instruction says. Otherwise they are two
// neighbours in memory, which fragments.cl can read together.
//
// Takes: ACC_RUN, ACC_RUNS, A_BITS, A_K_MAJOR, LANES, MMA_M
// Gives: fresh_t, PIECE_ROWS, first_row_of_warp(), acc_row(), acc_col(), acc_index()

typedef acc_t fresh_t;

// The rows of A in 16 bytes, if its rows are adjacent. Two warps share those of 4-bit weights.
enum { PIECE_ROWS = PIECE_BYTES * 8 / A_BITS };

INLINE uint first_row_of_warp(uint item, int block) {
    return warp_row(item) + block * MMA_M + item % LANES / WARP * BLOCK_ROWS;
}

INLINE int acc_row(uint item, int r) {
    uint first = first_row_of_warp(item, r / 2), quad = item % WARP / QUAD;
    if (A_K_MAJOR) return first + r % 2 * (BLOCK_ROWS / 2) + quad;
    uint within = first % PIECE_ROWS;
    return first - within + quad * (PIECE_ROWS / (WARP / QUAD)) + within / BLOCK_ROWS * 2 + r % 2;
}

INLINE int acc_col(uint item, int run) { return run * BLOCK_COLS + item % QUAD * ACC_RUN; }
INLINE int acc_index(int r, int run) {
    return (r / 2 * ACC_RUNS + run) * LANE_ACCUMULATORS + r % 2 * ACC_RUN;
}
