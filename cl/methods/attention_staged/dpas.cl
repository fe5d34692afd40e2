// Both products on Intel's XMX, transposed, so that each lane has one whole row and the softmax
// needs no exchange. The sums leave no registers for the queries, which stay in local memory. The
// contract is in parts/attention/operands.cl and in loop.cl.
//
// Takes: DEPTH, LANES, MMA_K, OWN_COLS, OWN_KEYS, TILE_M
// Gives: COL_RUN, SLICE_ITEMS, Queries, Weights, own_row(), own_key(), own_col(), leads_row(),
// across_rows(), holds_for_any(), hold_queries(), multiply_keys(), pass_weights(), add_values()

enum { COL_RUN = BLOCK, SLICE_ITEMS = TILE_M };

// It goes by the sub-group's number, so that the compiler knows that all lanes agree.
INLINE int first_key(uint item) { return get_sub_group_id() * LANES / SLICE_ITEMS * OWN_KEYS; }
INLINE int own_row(uint item, int r) { return item % SLICE_ITEMS; }
INLINE int own_key(uint item, int j) { return item / SLICE_ITEMS * OWN_KEYS + j; }
INLINE int own_col(uint item, int c) { return c; }
INLINE bool holds_for_any(bool condition) { return true; }
INLINE bool leads_row(uint item) { return true; }

INLINE void across_rows(float *values, bool wants_peak, local uchar *memory, uint item) {}

typedef const local uchar *Queries;

INLINE void hold_queries(Queries *queries, const local uchar *tile, uint item) {
    *queries = tile + a_local_offset(own_row(item, 0), 0);
}

INLINE void multiply_keys(Scores scores, Queries *queries, const local uchar *tile, uint item) {
    tile += b_local_offset(first_key(item), 0);
    FOR_EACH (j, OWN_KEYS) scores[0][j] = 0;
    FOR_EVERY (k, DEPTH, MMA_K) {
        b_Fragment query;
        fragment_words(query.unit, BLOCK, *queries + a_local_offset(0, k));
        FOR_EVERY (j, OWN_KEYS, BLOCK) {
            a_Fragment keys = read_block(tile + b_local_offset(j, k));
            multiply_block(&scores[0][j], &keys, &query);
        }
    }
}

typedef struct {
    b_Fragment of[OWN_KEYS / MMA_K];
} Weights;

INLINE void pass_weights(Weights *to, Scores weights, local uchar *memory, uint item) {
    FOR_EVERY (j, OWN_KEYS, 2)
        to->of[j / MMA_K].unit[j % MMA_K / 2] = weight_pair(weights[0][j], weights[0][j + 1]);
}

INLINE void add_values(Sums sums, Weights *weights, const local uchar *tile, uint item) {
    tile += v_local_offset(0, first_key(item));
    FOR_EVERY (key, OWN_KEYS, MMA_K)
        FOR_EVERY (c, OWN_COLS, BLOCK) {
            a_Fragment values = read_block(tile + v_local_offset(c, key));
            multiply_block(&sums[0][c], &values, &weights->of[key / MMA_K]);
        }
}
