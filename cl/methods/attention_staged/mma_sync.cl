// Both products by NVIDIA's mma.sync. ldmatrix transposes V as it reads it. The contract is in
// loop.cl.
//
// Takes: DEPTH, OWN_COLS, OWN_KEYS, OWN_ROWS
//   HOLDS_QUERIES  whether they stay in registers, or are read again for each tile of keys
// Gives: Queries, hold_queries(), multiply_keys(), add_values()

enum { STEP = 16, BLOCKS = OWN_ROWS / 2 }; // each ldmatrix reads STEP by STEP operands

typedef struct {
    uint of[BLOCKS][HOLDS_QUERIES ? DEPTH / STEP : 1][4];
    const local uchar *tile;
} Queries;

INLINE int slot_of(int k) { return HOLDS_QUERIES ? k / STEP : 0; }

INLINE void read_queries(Queries *queries, int k, uint item) {
    int start = a_local_offset(first_row(item) + item % STEP, item % WARP / STEP * 8);
    FOR_EACH (block, BLOCKS)
        load_matrices(queries->of[block][slot_of(k)], queries->tile,
                      a_moved_offset(start, block * BLOCK_ROWS, k), false);
}

INLINE void hold_queries(Queries *queries, const local uchar *tile, uint item) {
    queries->tile = tile;
    FOR_EVERY (k, HOLDS_QUERIES * DEPTH, STEP) read_queries(queries, k, item);
}

// `upper` and `lower` are a lane's four columns in each of its two rows.
INLINE void multiply_step(float *upper, float *lower, const uint *a, const uint *b) {
    FOR_EVERY (c, 4, 2) {
        float block[] = {upper[c], upper[c + 1], lower[c], lower[c + 1]};
        mma_sync(block, a, b + c);
        FOR_EACH (i, 2) {
            upper[c + i] = block[i];
            lower[c + i] = block[2 + i];
        }
    }
}

INLINE void multiply_keys(Scores scores, Queries *queries, const local uchar *tile, uint item) {
    int start =
        b_local_offset(first_key(item) + item % WARP / STEP * 8 + item % 8, item / 8 % 2 * 8);
    FOR_EACH (r, OWN_ROWS)
        FOR_EACH (j, OWN_KEYS) scores[r][j] = 0;
    FOR_EVERY (k, DEPTH, STEP)
        FOR_EVERY (j, OWN_KEYS, 4) {
            uint keys[4];
            if (!HOLDS_QUERIES && j == 0) read_queries(queries, k, item);
            load_matrices(keys, tile, b_moved_offset(start, j * QUAD, k), false);
            FOR_EACH (block, BLOCKS)
                multiply_step(&scores[2 * block][j], &scores[2 * block + 1][j],
                              queries->of[block][slot_of(k)], keys);
        }
}

INLINE void add_values(Sums sums, Weights *weights, const local uchar *tile, uint item) {
    int start = v_local_offset(first_key(item) + item % STEP, item % WARP / STEP * 8);
    FOR_EACH (step, OWN_KEYS / 4)
        FOR_EVERY (c, OWN_COLS, 4) {
            uint values[4];
            load_matrices(values, tile, v_moved_offset(start, step * STEP, c * QUAD), true);
            FOR_EACH (block, BLOCKS)
                multiply_step(&sums[2 * block][c], &sums[2 * block + 1][c],
                              weights->of[block][step], values);
        }
}
