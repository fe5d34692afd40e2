// For few rows, as in decoding. Vectors run along the head size in both products, and along the
// keys in the softmax. The contract is in loop.cl.
//
// Takes: D_LENGTH, HAS_MASK, LANES, LINE_PIECE, TILE_M, TILE_N
// Gives: attend()

enum { SCORE_VECTORS = TILE_N / LANES, SUMS_AT_ONCE = 8 };
STATIC_ASSERT(vectors_fill_the_tile, TILE_N % LANES == 0);

typedef struct {
    Vector query[A_VECTORS], sums[V_VECTORS];
    Softmax softmax;
    Place place;
    Span keys;
} Row;

// LANES dot products are added up side by side, and then folded into one vector.
APART void multiply_keys(const Keys *tile, const Vector *query, Vector *scores) {
    ROLLED
    for (int v = 0; v < vectors_in(tile->count); v++) {
        Vector dots[LANES];
        FOR_EACH (i, LANES) dots[i] = 0;
        ROLLED
        for (int k = 0; k < A_VECTORS; k++)
            FOR_EACH (i, LANES) dots[i] += tile->keys[v * LANES + i][k] * query[k];
        UNROLL
        for (int left = LANES / 2; left > 0; left /= 2)
            FOR_EACH (i, LANES / 2) {
                if (i < left) dots[i] = add_pairs(dots[2 * i], dots[2 * i + 1]);
            }
        scores[v] = dots[0];
    }
}

INLINE void add_columns(const Keys *tile, const float *weights, float shrink, int first, int count,
                        Vector *sums) {
    Vector fresh[SUMS_AT_ONCE];
    FOR_EACH (i, SUMS_AT_ONCE) fresh[i] = 0;
    ROLLED
    for (int key = 0; key < tile->count; key++)
        FOR_EACH (i, SUMS_AT_ONCE) {
            if (i < count) fresh[i] += weights[key] * tile->values[key][first + i];
        }
    FOR_EACH (i, SUMS_AT_ONCE) {
        if (i < count) sums[first + i] = sums[first + i] * shrink + fresh[i];
    }
}

APART void add_values(const Keys *tile, const float *weights, float shrink, Vector *sums) {
    enum { REST = V_VECTORS % SUMS_AT_ONCE };
    ROLLED
    for (int first = 0; first < V_VECTORS - REST; first += SUMS_AT_ONCE)
        add_columns(tile, weights, shrink, first, SUMS_AT_ONCE, sums);
    if (REST) add_columns(tile, weights, shrink, V_VECTORS - REST, REST, sums);
}

// Gives false if the mask hides all of the keys.
INLINE bool read_masks(const Call *call, const Row *row, const Keys *tile, Vector *masks) {
    Mask is_seen = 0;
    ROLLED
    for (int v = 0; v < vectors_in(tile->count); v++) {
        masks[v] =
            mask_vector(call, &row->place, tile->first + v * LANES, tile->first + tile->count);
        is_seen |= masks[v] != -INFINITY;
    }
    return largest_lane(CONVERT(float, -is_seen)) > 0;
}

// Turns products into weights, and gives the factor by which the row's sums shrink.
INLINE float weigh(const Call *call, float factor, const Keys *tile, const Vector *masks, Row *row,
                   Vector *scores) {
    Vector peaks = -INFINITY, total = 0;
    ROLLED
    for (int v = 0; v < vectors_in(tile->count); v++) {
        Indices keys = tile->first + v * LANES + lane_numbers();
        Vector score = capped_scores(call, factor, scores[v]);
        if (HAS_MASK) score += masks[v];
        scores[v] = (keys >= row->keys.begin) & (keys < row->keys.end) ? score : (Vector)-INFINITY;
        peaks = larger(peaks, scores[v]);
    }
    float shrink = raise_peak(call, &row->softmax, largest_lane(peaks));
    ROLLED
    for (int v = 0; v < vectors_in(tile->count); v++)
        total += scores[v] = weights_of(call->rate, scores[v], row->softmax.peak);
    row->softmax.total += sum_of_lanes(total);
    return shrink;
}

INLINE_RAW void add_tile(const Call *call, const Work *work, float factor, Keys *tile, Row *row) {
    Vector masks[SCORE_VECTORS], scores[SCORE_VECTORS];
    if (row->keys.end <= tile->first || row->keys.begin >= tile->first + tile->count) return;
    if (HAS_MASK && !read_masks(call, row, tile, masks)) return;
    need_keys(call, work, tile);
    multiply_keys(tile, row->query, scores);
    add_values(tile, (float *)scores, weigh(call, factor, tile, masks, row, scores), row->sums);
}

INLINE void begin_row(const Call *call, const Work *work, int number, Row *row) {
    row->place = row_place(call, work, number);
    row->keys = visible_keys(call, work, &row->place);
    row->softmax = no_keys();
    a_read_line(call, &row->place, row->query);
    for (int v = 0; v < V_VECTORS; v++) row->sums[v] = 0;
}

INLINE void store_row(const Call *call, const Work *work, int number, const Row *row) {
    Ending ending = end_row(call, work, number, row->softmax, true);
    ROLLED
    for (int col = 0; col < D_LENGTH; col += LINE_PIECE)
        store_sums(call, &ending, col, (const float *)row->sums + col, LINE_PIECE);
}

INLINE_RAW void attend(const Call *call, const Work *work) {
    Row rows[TILE_M];
    Keys tile;
    int count = min(call->rows - work->row, TILE_M);
    float factor = score_factor(call, work);
    ROLLED
    for (int r = 0; r < count; r++) begin_row(call, work, work->row + r, &rows[r]);
    for (int key = work->keys.begin; key < work->keys.end; key += TILE_N) {
        begin_keys(work, key, &tile);
        ROLLED
        for (int r = 0; r < count; r++) add_tile(call, work, factor, &tile, &rows[r]);
    }
    ROLLED
    for (int r = 0; r < count; r++) store_row(call, work, work->row + r, &rows[r]);
}
