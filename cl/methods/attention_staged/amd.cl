// Both products on AMD's matrix cores. As in parts/mma/amd.cl, a block of 16 by 16 comes out with
// a run of one row in each lane, which is also how the next instruction takes its weights. V lies
// transposed in local memory. The contract is in parts/attention/operands.cl and in loop.cl.
//
// Takes: DEPTH, LANES, OWN_COLS, OWN_KEYS, OWN_ROWS, TILE_M
// Gives: COL_RUN, SLICE_ITEMS, Queries, Weights, own_row(), own_key(), own_col(), leads_row(),
// across_rows(), holds_for_any(), hold_queries(), multiply_keys(), pass_weights(), add_values()

enum {
    BLOCK = 16,
    LANE_GROUPS = LANES / BLOCK,
    COL_RUN = BLOCK / LANE_GROUPS,
    SLICE_ITEMS = TILE_M / (OWN_ROWS * BLOCK) * LANES,
    NEEDS_ALL_OF_K = 2 * FRAGMENT_WORDS == BLOCK, // in each lane, as on gfx11
};
STATIC_ASSERT(an_instruction_takes_a_block, INSTRUCTION_K == BLOCK);

INLINE int lane_group(uint item) { return item / BLOCK % LANE_GROUPS; }
INLINE int first_key(uint item) { return item / SLICE_ITEMS * (OWN_KEYS * LANE_GROUPS); }
INLINE int own_row(uint item, int r) {
    return (item % SLICE_ITEMS / LANES * OWN_ROWS + r) * BLOCK + item % BLOCK;
}
INLINE int own_col(uint item, int c) {
    return c / COL_RUN * BLOCK + lane_group(item) * COL_RUN + c % COL_RUN;
}
INLINE int own_key(uint item, int j) { return first_key(item) + own_col(item, j); }
INLINE bool holds_for_any(bool condition) { return true; }
INLINE bool leads_row(uint item) { return lane_group(item) == 0; }

// Where in a block a lane reads. Lines go in permuted if the instruction interleaves its results.
INLINE int lane_k(uint item) { return NEEDS_ALL_OF_K ? 0 : lane_group(item) * COL_RUN; }
INLINE int lane_line(uint item) {
    uint lane = item % BLOCK;
    return ACC_INTERLEAVES ? lane % LANE_GROUPS * COL_RUN + lane / LANE_GROUPS : lane;
}

INLINE uint from_lane_apart(uint word, int apart, uint item) {
    return __builtin_amdgcn_ds_bpermute(4 * (item % LANES ^ apart), word);
}

INLINE void across_rows(float *values, bool wants_peak, local uchar *memory, uint item) {
    FOR_EACH (round, LANE_GROUPS / 2)
        FOR_EACH (r, OWN_ROWS) {
            float other = as_float(from_lane_apart(as_uint(values[r]), BLOCK << round, item));
            values[r] = wants_peak ? fmax(values[r], other) : values[r] + other;
        }
}

INLINE void add_block(float *run, const uint *rows, const uint *cols) {
    acc_vector_t block;
    FOR_EACH (i, COL_RUN) block[i] = run[i];
    block = multiply_block(rows, cols, block);
    FOR_EACH (i, COL_RUN) run[i] = block[i];
}

typedef struct {
    uint of[OWN_ROWS][DEPTH / BLOCK][FRAGMENT_WORDS];
} Queries;

INLINE void hold_queries(Queries *queries, const local uchar *tile, uint item) {
    FOR_EACH (r, OWN_ROWS)
        FOR_EVERY (k, DEPTH, BLOCK)
            fragment_words(queries->of[r][k / BLOCK], FRAGMENT_WORDS,
                           tile + a_local_offset(own_row(item, r), lane_k(item) + k));
}

INLINE void multiply_keys(Scores scores, Queries *queries, const local uchar *tile, uint item) {
    tile += b_local_offset(first_key(item) + lane_line(item), lane_k(item));
    FOR_EACH (r, OWN_ROWS)
        FOR_EACH (j, OWN_KEYS) scores[r][j] = 0;
    FOR_EVERY (k, DEPTH, BLOCK)
        FOR_EVERY (j, OWN_KEYS, COL_RUN) {
            uint keys[FRAGMENT_WORDS];
            fragment_words(keys, FRAGMENT_WORDS, tile + b_local_offset(j * LANE_GROUPS, k));
            FOR_EACH (r, OWN_ROWS) add_block(&scores[r][j], queries->of[r][k / BLOCK], keys);
        }
}

typedef struct {
    uint of[OWN_ROWS][OWN_KEYS / COL_RUN][FRAGMENT_WORDS];
} Weights;

INLINE void pass_weights(Weights *to, Scores weights, local uchar *memory, uint item) {
    FOR_EACH (r, OWN_ROWS)
        FOR_EVERY (j, OWN_KEYS, 2) {
            uint *word = &to->of[r][j / COL_RUN][j % COL_RUN / 2];
            uint own = *word = weight_pair(weights[r][j], weights[r][j + 1]);
            if (!NEEDS_ALL_OF_K) continue;
            uint other = from_lane_apart(own, BLOCK, item);
            word[0] = lane_group(item) ? other : own;
            word[COL_RUN / 2] = lane_group(item) ? own : other;
        }
}

INLINE void add_values(Sums sums, Weights *weights, const local uchar *tile, uint item) {
    tile += v_local_offset(lane_line(item), first_key(item) + lane_k(item));
    FOR_EACH (step, OWN_KEYS / COL_RUN)
        FOR_EVERY (c, OWN_COLS, COL_RUN) {
            uint values[FRAGMENT_WORDS];
            fragment_words(values, FRAGMENT_WORDS,
                           tile + v_local_offset(c * LANE_GROUPS, step * BLOCK));
            FOR_EACH (r, OWN_ROWS) add_block(&sums[r][c], weights->of[r][step], values);
        }
}
