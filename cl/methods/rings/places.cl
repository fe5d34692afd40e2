// How the rings method divides a k-step, and which work-item stores which result. Each warp takes
// WARP_K of the k-step for the whole tile, which is one cache line from each row of A. It takes the
// rows a block at a time, and each block in turns along k. In a turn, a lane has one vector from
// each of two rows.
//
// Takes: ACC_RUNS, A_VECTOR, ITEMS, LANES, MMA_M, TILE_K, TILE_M, TILE_N
// Gives: WARPS, WARP_K, HALF_ROWS, ROW_BLOCKS, COL_BLOCKS, TURNS, LANE_VECTORS, fresh_t,
// vector_row(), vector_k(), acc_row(), acc_col(), acc_index(), acc_offset()

enum {
    WARPS = ITEMS / LANES,
    WARP_K = TILE_K / WARPS,
    HALF_ROWS = BLOCK_ROWS / 2,
    ROW_BLOCKS = TILE_M / MMA_M,
    COL_BLOCKS = TILE_N / BLOCK_COLS,
    TURN_K = QUAD * A_VECTOR,
    TURNS = WARP_K / TURN_K,
    LANE_VECTORS = 2 * TURNS,
};

typedef acc_t fresh_t;

// Where a lane's vector `v` lies in a block.
INLINE int vector_row(uint lane, uint v) { return lane / QUAD + v % 2 * HALF_ROWS; }
INLINE int vector_k(uint lane, uint v) { return v / 2 * TURN_K + lane % QUAD * A_VECTOR; }

// Neighbouring work-items hold the results of neighbouring rows, which is how D usually lies here.
INLINE int acc_row(uint item, int r) { return r * MMA_M + item % MMA_M; }
INLINE int acc_col(uint item, int run) { return run * (SLICE_ITEMS / MMA_M) + item / MMA_M; }
INLINE int acc_index(int r, int run) { return r * ACC_RUNS + run; }

// Where a lane's four accumulators of a 16 x 8 block lie. The swizzle avoids bank conflicts, both
// when two rows are written at once and when two columns are read.
INLINE int acc_offset(uint block, uint lane) {
    return (block * LANES + lane % QUAD * (LANES / QUAD) + (lane / QUAD ^ lane % QUAD * 2)) *
           LANE_ACCUMULATORS;
}
