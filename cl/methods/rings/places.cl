// How the rings loop cuts up a step, and who gets the results. Each warp takes WARP_K of the step's
// k for the whole tile, which is one line of the cache from each row of A. It takes the rows a
// block at a time. In each turn, a lane has one vector from each of two rows of the block.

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
