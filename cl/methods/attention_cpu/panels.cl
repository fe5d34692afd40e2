// For many rows. Each lane of a vector is a row, so the softmax needs no sums across lanes, and
// both products broadcast single elements of K or V against a panel of rows:
//   scores[key][row] = K[key][dim] * Q[dim][row]      sums[col][row] += V[key][col] * P[key][row]
//
// Takes: A_LENGTH, D_LENGTH, HAS_MASK, LANES, LINE_PIECE, TILE_M, TILE_N
//   ACROSS_VECTORS  of rows in a panel
// Gives: attend()

// With the panel's vectors and one broadcast, a block's accumulators fill AVX2's 16 registers.
enum { BLOCK = 4, PANEL = ACROSS_VECTORS * LANES, PANELS = TILE_M / PANEL };
STATIC_ASSERT(panels_fill_the_tile, TILE_M % PANEL == 0 && TILE_N % LANES == 0);

typedef Vector Across[ACROSS_VECTORS]; // a value for each row of a panel

typedef struct {
    Across queries[A_LENGTH], sums[V_PADDED], peaks, totals;
    Indices begins[ACROSS_VECTORS], ends[ACROSS_VECTORS]; // of the keys that each row sees
    Place rows[PANEL];
    Span any, all; // the keys that some of its rows see, and that all do
} Panel;

INLINE void multiply_block(const float *elements, int apart, int step, const Across *panel,
                           int depth, Across *block) {
    FOR_EACH (i, BLOCK)
        FOR_EACH (v, ACROSS_VECTORS) block[i][v] = 0;
    LOOP_HINT("unroll 4")
    for (int k = 0; k < depth; k++, elements += step)
        FOR_EACH (i, BLOCK)
            FOR_EACH (v, ACROSS_VECTORS) block[i][v] += elements[i * apart] * panel[k][v];
}

APART void multiply_keys(const Keys *tile, Span keys, const Panel *panel, Across *scores) {
    ROLLED
    for (int key = keys.begin; key < keys.end; key += BLOCK) {
        Across block[BLOCK];
        multiply_block((const float *)tile->keys[key], KEY_PITCH, 1, panel->queries, A_LENGTH,
                       block);
        FOR_EACH (i, BLOCK)
            FOR_EACH (v, ACROSS_VECTORS) scores[key + i][v] = block[i][v];
    }
}

APART void add_values(const Keys *tile, Span keys, const Across *weights, const Vector *shrinks,
                      Panel *panel) {
    ROLLED
    for (int col = 0; col < D_LENGTH; col += BLOCK) {
        Across block[BLOCK], *sums = panel->sums + col;
        multiply_block((const float *)tile->values[keys.begin] + col, 1, VALUE_PITCH,
                       weights + keys.begin, keys.end - keys.begin, block);
        FOR_EACH (i, BLOCK)
            FOR_EACH (v, ACROSS_VECTORS) sums[i][v] = sums[i][v] * shrinks[v] + block[i][v];
    }
}

// Gives false if the mask hides all of the keys from all of the rows.
INLINE bool read_masks(const Call *call, const Panel *panel, const Keys *tile, Across *masks) {
    Mask is_seen = 0;
    ROLLED
    for (int square = 0; square < ACROSS_VECTORS * vectors_in(tile->count); square++) {
        int v = square % ACROSS_VECTORS, key = square / ACROSS_VECTORS * LANES;
        Vector lines[LANES];
        Mask is_used = 0;
        ROLLED
        for (int i = 0; i < LANES; i++) {
            lines[i] = mask_vector(call, &panel->rows[v * LANES + i], tile->first + key,
                                   tile->first + tile->count);
            is_seen |= lines[i] != -INFINITY;
            is_used |= REINTERPRET(int, lines[i]) ^ as_int(lines[0].s0);
        }
        if (largest_lane(CONVERT(float, -(is_used != 0))) > 0) transpose(lines); // or all are equal
        FOR_EACH (i, LANES) masks[key + i][v] = lines[i];
    }
    return largest_lane(CONVERT(float, -is_seen)) > 0;
}

INLINE void finish_scores(const Call *call, float factor, const Panel *panel, int first, Span keys,
                          const Across *masks, Across *scores, Vector *peaks) {
    bool is_clear = first + keys.begin >= panel->all.begin && first + keys.end <= panel->all.end;
    ROLLED
    for (int key = keys.begin; key < keys.end; key++) {
        FOR_EACH (v, ACROSS_VECTORS) {
            Vector score = capped_scores(call, factor, scores[key][v]);
            if (HAS_MASK) score += masks[key][v];
            if (!is_clear)
                score = (first + key >= panel->begins[v]) & (first + key < panel->ends[v])
                            ? score
                            : (Vector)-INFINITY;
            scores[key][v] = score;
            peaks[v] = larger(peaks[v], score);
        }
    }
}

APART void weigh_scores(float rate, Span keys, const Vector *peaks, Across *scores, Panel *panel,
                        Vector *shrinks) {
    ROLLED
    for (int v = 0; v < ACROSS_VECTORS; v++) {
        Vector peak = peaks[v], total = 0;
        LOOP_HINT("unroll 2")
        for (int key = keys.begin; key < keys.end; key++)
            total += scores[key][v] = weights_of(rate, scores[key][v], peak);
        shrinks[v] = weights_of(rate, panel->peaks[v], peak);
        panel->totals[v] = panel->totals[v] * shrinks[v] + total;
        panel->peaks[v] = peak;
    }
}

INLINE_RAW void add_tile(const Call *call, const Work *work, float factor, Keys *tile,
                         Panel *panel) {
    Span keys = {max(panel->any.begin - tile->first, 0) / BLOCK * BLOCK,
                 min(panel->any.end - tile->first, tile->count)};
    Across masks[HAS_MASK ? TILE_N : 1], scores[TILE_N], peaks, shrinks;
    if (keys.begin >= keys.end || (HAS_MASK && !read_masks(call, panel, tile, masks))) return;
    need_keys(call, work, tile);
    multiply_keys(tile, keys, panel, scores);
    FOR_EACH (v, ACROSS_VECTORS) peaks[v] = panel->peaks[v];
    finish_scores(call, factor, panel, tile->first, keys, masks, scores, peaks);
    weigh_scores(call->rate, keys, peaks, scores, panel, shrinks);
    add_values(tile, keys, scores, shrinks, panel);
}

INLINE void begin_panel(const Call *call, const Work *work, int first, Panel *panel) {
    ROLLED
    for (int r = 0; r < PANEL; r++) {
        Vector line[A_VECTORS];
        panel->rows[r] = row_place(call, work, first + r);
        Span keys = visible_keys(call, work, &panel->rows[r]);
        ((int *)panel->begins)[r] = keys.begin;
        ((int *)panel->ends)[r] = keys.end;
        a_read_line(call, &panel->rows[r], line);
        ROLLED
        for (int k = 0; k < A_LENGTH; k++) ((float *)panel->queries[k])[r] = ((float *)line)[k];
    }
    const int *begins = (int *)panel->begins, *ends = (int *)panel->ends;
    panel->any = (Span){begins[0], ends[PANEL - 1]};
    panel->all = (Span){begins[PANEL - 1], ends[0]};
    FOR_EACH (v, ACROSS_VECTORS) {
        panel->peaks[v] = no_keys().peak;
        panel->totals[v] = 0;
        for (int col = 0; col < V_PADDED; col++) panel->sums[col][v] = 0;
    }
}

INLINE void end_panel(const Call *call, const Work *work, int first, const Panel *panel) {
    ROLLED
    for (int r = 0; r < min(call->rows - first, (int)PANEL); r++) {
        Softmax softmax = {((const float *)panel->peaks)[r], ((const float *)panel->totals)[r]};
        Ending ending = end_row(call, work, first + r, softmax, true);
        ROLLED
        for (int col = 0; col < D_LENGTH; col += LINE_PIECE) {
            float sums[LINE_PIECE];
            FOR_EACH (i, LINE_PIECE) sums[i] = ((const float *)panel->sums[col + i])[r];
            store_sums(call, &ending, col, sums, LINE_PIECE);
        }
    }
}

INLINE_RAW void attend(const Call *call, const Work *work) {
    Panel panels[PANELS];
    Keys tile;
    int count = (min(call->rows - work->row, TILE_M) + PANEL - 1) / PANEL;
    float factor = score_factor(call, work);
    ROLLED
    for (int p = 0; p < count; p++) begin_panel(call, work, work->row + p * PANEL, &panels[p]);
    for (int key = work->keys.begin; key < work->keys.end; key += TILE_N) {
        begin_keys(work, key, &tile);
        ROLLED
        for (int p = 0; p < count; p++) add_tile(call, work, factor, &tile, &panels[p]);
    }
    ROLLED
    for (int p = 0; p < count; p++) end_panel(call, work, work->row + p * PANEL, &panels[p]);
}
