// Where a lane's accumulators lie. A consumer has one of wgmma's blocks, a warp 16 rows of it, and
// a lane two of those. They are the rows that the instruction says, or else two neighbours, which
// fragments.cl can read together if they are adjacent in A, and store_pairs.cl write together.
//
// Takes: ACC_ROWS, ACC_RUN, A_BITS, A_K_MAJOR
//   STORES_PAIRS  whether store_pairs.cl is the store
// Gives: fresh_t, OWN_PRODUCTS, PIECE_ROWS, first_row_of_warp(), acc_row(), acc_col(), acc_index()

#define OWN_PRODUCTS

typedef acc_t fresh_t;
STATIC_ASSERT(a_consumer_has_one_block, ACC_ROWS == 2);

enum {
    QUADS = WARP / QUAD,
    // The rows of A in 16 bytes, if its rows are adjacent. Two warps share those of 4-bit weights.
    PIECE_ROWS = PIECE_BYTES * 8 / A_BITS,
};

INLINE uint first_row_of_warp(uint item) { return item / WARP * BLOCK_ROWS; }

INLINE int acc_row(uint item, int r) {
    uint first = first_row_of_warp(item), quad = item % WARP / QUAD, within = first % PIECE_ROWS;
    if (!A_K_MAJOR) return first - within + quad * (PIECE_ROWS / QUADS) + within / QUADS + r;
    if (!STORES_PAIRS) return first + r * QUADS + quad;
    // Long rows that are eight apart lie in the same banks, so half the quads take theirs in turn.
    return first + 2 * quad + (A_BITS == 8 ? r ^ quad / (QUADS / 2) : r);
}

INLINE int acc_col(uint item, int run) { return run * BLOCK_COLS + item % QUAD * ACC_RUN; }
INLINE int acc_index(int r, int run) { return run * LANE_ACCUMULATORS + r * ACC_RUN; }
