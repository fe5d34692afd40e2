// Where NVIDIA's tensor cores keep scores and sums: in each block of 16 rows by 8 columns, a lane
// has two columns of two rows, and a quad shares those rows. The contract is in operands.cl.
//
// Takes: OWN_KEYS, OWN_ROWS, TILE_M
// Gives: COL_RUN, SLICE_ITEMS, Weights, first_key(), first_row(), own_row(), own_key(), own_col(),
// leads_row(), from_lane_apart(), across_rows(), holds_for_any(), pass_weights()

enum {
    COL_RUN = 2,
    WARP_ROWS = OWN_ROWS / 2 * BLOCK_ROWS,
    SLICE_ITEMS = TILE_M / WARP_ROWS * WARP
};

INLINE int first_row(uint item) { return item % SLICE_ITEMS / WARP * WARP_ROWS; }
INLINE int first_key(uint item) { return item / SLICE_ITEMS * (OWN_KEYS * QUAD); }

INLINE int own_row(uint item, int r) {
    return first_row(item) + r * (BLOCK_ROWS / 2) + item % WARP / QUAD;
}
INLINE int own_col(uint item, int c) { return c / 2 * BLOCK_COLS + item % QUAD * 2 + c % 2; }
INLINE int own_key(uint item, int j) { return first_key(item) + own_col(item, j); }
INLINE bool leads_row(uint item) { return item % QUAD == 0; }

INLINE float from_lane_apart(float value, int apart) {
    uint word = as_uint(value);
    PTX("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(apart));
    return as_float(word);
}

INLINE void across_rows(float *values, bool wants_peak, local uchar *memory, uint item) {
    FOR_EACH (round, 2)
        FOR_EACH (r, OWN_ROWS) {
            float other = from_lane_apart(values[r], 1 << round);
            values[r] = wants_peak ? fmax(values[r], other) : values[r] + other;
        }
}

INLINE bool holds_for_any(bool condition) {
    uint holds = condition;
    PTX("{.reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.any.pred p, p, 0xffffffff;"
        " selp.u32 %0, 1, 0, p;}"
        : "+r"(holds));
    return holds;
}

// Two blocks of scores lie just as the next instruction wants a block of its first operand.
typedef struct {
    uint of[OWN_ROWS / 2][OWN_KEYS / 4][4];
} Weights;

INLINE void pass_weights(Weights *to, Scores weights, local uchar *memory, uint item) {
    FOR_EACH (block, OWN_ROWS / 2)
        FOR_EACH (step, OWN_KEYS / 4)
            FOR_EACH (i, 4) {
                const float *pair = &weights[2 * block + i % 2][4 * step + i / 2 * 2];
                to->of[block][step][i] = weight_pair(pair[0], pair[1]);
            }
}
