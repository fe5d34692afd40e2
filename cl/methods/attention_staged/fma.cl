// Both products by plain multiply-adds, from tiles of f32. LANES work-items share a row. They need
// no sub-group functions, because they meet in local memory, through which the weights pass too.
// The contract is in parts/attention/operands.cl and in loop.cl.
//
// Takes: DEPTH, ITEMS, LANES, LOCAL_BYTES, OWN_COLS, OWN_KEYS, OWN_ROWS, TILE_M, TILE_N
//   EXCHANGE_START  where the work-items meet in local memory
//   UNROLLS_MORE    whether there are registers to load operands further ahead
// Gives: COL_RUN, SLICE_ITEMS, Queries, Weights, own_row(), own_key(), own_col(), leads_row(),
// across_rows(), holds_for_any(), hold_queries(), multiply_keys(), pass_weights(), add_values()

enum {
    COL_RUN = 4,
    SLICE_ITEMS = ITEMS,
    WEIGHTS_PITCH = TILE_N + COL_RUN,
    WEIGHTS_START = EXCHANGE_START + 4 * TILE_M * LANES,
};
STATIC_ASSERT(weights_fit, WEIGHTS_START + 4 * TILE_M * WEIGHTS_PITCH == LOCAL_BYTES);

#if UNROLLS_MORE
#define DEPTH_HINT "unroll 4"
#define KEYS_HINT "unroll 2"
#else
#define DEPTH_HINT "unroll 2"
#define KEYS_HINT "nounroll"
#endif

// Four neighbours take two rows by two keys. Each read is then shared by a pair of them, which
// halves its cost where local memory serves vectors in groups of work-items, as NVIDIA's does.
INLINE uint lane_of(uint item) { return item % 2 + item % (2 * LANES) / 4 * 2; }
INLINE uint team_of(uint item) { return item / 2 % 2 + item / (2 * LANES) * 2; }

// Neighbouring lines lie in different banks, thanks to padding. A line has the first halves of all
// its pieces, and then the second halves; see attention/feed.cl.
INLINE int own_row(uint item, int r) { return team_of(item) + r * (ITEMS / LANES); }
INLINE int own_key(uint item, int j) { return lane_of(item) + j * LANES; }
INLINE int place_of_col(uint item, int c) { return lane_of(item) * COL_RUN + c * LANES; }
INLINE int own_col(uint item, int c) {
    enum { HALF = OWN_COLS * LANES / 2 };
    uint place = place_of_col(item, c);
    return place % HALF * 2 + place / HALF * COL_RUN;
}
INLINE bool holds_for_any(bool condition) { return true; }
INLINE bool leads_row(uint item) { return lane_of(item) == 0; }

INLINE float4 run_at(const local uchar *tile, int offset) {
    return *(const local float4 *)(tile + offset);
}

// Its barrier also tells that every work-item is done with the keys.
INLINE void across_rows(float *values, bool wants_peak, local uchar *memory, uint item) {
    local float *table = (local float *)(memory + EXCHANGE_START);
    FOR_EACH (r, OWN_ROWS) table[own_row(item, r) * LANES + lane_of(item)] = values[r];
    sync_group();
    FOR_EACH (r, OWN_ROWS) {
        float4 all = wants_peak ? -INFINITY : 0;
        FOR_EVERY (lane, LANES, COL_RUN) {
            float4 run = *(local float4 *)(table + own_row(item, r) * LANES + lane);
            all = wants_peak ? (run > all ? run : all) : all + run;
        }
        values[r] = wants_peak ? fmax(fmax(all.x, all.y), fmax(all.z, all.w))
                               : all.x + all.y + all.z + all.w;
    }
}

typedef const local uchar *Queries;

INLINE void hold_queries(Queries *queries, const local uchar *tile, uint item) { *queries = tile; }

INLINE void multiply_keys(Scores scores, Queries *queries, const local uchar *tile, uint item) {
    FOR_EACH (r, OWN_ROWS)
        FOR_EACH (j, OWN_KEYS) scores[r][j] = 0;
    LOOP_HINT(DEPTH_HINT)
    for (int k = 0; k < DEPTH; k += COL_RUN) {
        float4 keys[OWN_KEYS];
        FOR_EACH (j, OWN_KEYS) keys[j] = run_at(tile, b_local_offset(own_key(item, j), k));
        FOR_EACH (r, OWN_ROWS) {
            float4 q = run_at(*queries, a_local_offset(own_row(item, r), k));
            FOR_EACH (j, OWN_KEYS)
                scores[r][j] = scores[r][j] + q.x * keys[j].x + q.y * keys[j].y + q.z * keys[j].z +
                               q.w * keys[j].w;
        }
    }
}

typedef local float *Weights;

INLINE void pass_weights(Weights *to, Scores weights, local uchar *memory, uint item) {
    *to = (local float *)(memory + WEIGHTS_START);
    FOR_EACH (r, OWN_ROWS)
        FOR_EACH (j, OWN_KEYS)
            (*to)[own_row(item, r) * WEIGHTS_PITCH + own_key(item, j)] = weights[r][j];
}

INLINE void add_run(float *sums, float weight, float4 values) {
    sums[0] += weight * values.x;
    sums[1] += weight * values.y;
    sums[2] += weight * values.z;
    sums[3] += weight * values.w;
}

INLINE void add_values(Sums sums, Weights *weights, const local uchar *tile, uint item) {
    LOOP_HINT(KEYS_HINT)
    for (int key = 0; key < TILE_N; key += COL_RUN) {
        Bits own[OWN_ROWS];
        FOR_EACH (r, OWN_ROWS)
            own[r] = load_local((local uchar *)(*weights + own_row(item, r) * WEIGHTS_PITCH + key),
                                PIECE_BYTES);
        FOR_EACH (i, COL_RUN)
            FOR_EVERY (c, OWN_COLS, COL_RUN) {
                float4 values = run_at(tile, v_local_offset(key + i, place_of_col(item, c)));
                FOR_EACH (r, OWN_ROWS) add_run(&sums[r][c], decode_f32(&own[r], i), values);
            }
    }
}
