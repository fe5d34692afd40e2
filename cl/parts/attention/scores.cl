// The softmax of a tile, on the shares that operands.cl describes. A work-item's `total` counts
// only its own keys until the end.
//
// Takes: MULTIPLY_F32, OWN_COLS, OWN_KEYS, OWN_ROWS, SCALES_SCORES, TILE_N
// Gives: Shrinks, begin_rows(), weigh_tile(), shrink_sums(), add_up_totals()

// In powers of two. A row's peak may lag this far behind its scores, so that most tiles leave it
// alone; and up to the second, one multiply-add makes an exponent with little error.
#define MOST_LAG 8.0f
#define LARGE_EXPONENT 256.0f

typedef struct {
    bool are_needed;
    float of[OWN_ROWS];
} Shrinks;

INLINE void begin_rows(Softmax *softmax, Sums sums) {
    FOR_EACH (r, OWN_ROWS) {
        softmax[r] = no_keys();
        FOR_EACH (c, OWN_COLS) sums[r][c] = 0;
    }
}

INLINE void scale_scores(const Call *call, const Work *work, Scores scores) {
    float factor = score_factor(call, work);
    FOR_EACH (r, OWN_ROWS)
        FOR_EACH (j, OWN_KEYS) scores[r][j] = unmasked_score(call, factor, scores[r][j]);
}

// Hides the keys before those that each row sees, or else the keys after them.
INLINE void hide_scores(const Call *call, const Work *work, int first, bool before, Scores scores,
                        uint item) {
    FOR_EACH (r, OWN_ROWS) {
        Place row = row_place(call, work, work->row + own_row(item, r));
        Span keys = visible_keys(call, work, &row);
        int edge = (before ? keys.begin : keys.end) - first - own_key(item, 0);
        FOR_EACH (j, OWN_KEYS) {
            if (own_key(0, j) < edge == before) scores[r][j] = -INFINITY;
        }
    }
}

INLINE bool is_large(float exponent) { return MULTIPLY_F32 || fabs(exponent) > LARGE_EXPONENT; }

// A weight will be 2 to the power of score * rate - offset. Where that would round too much, the
// peak is taken from the scores first, which is exact.
INLINE void raise_peaks(const Call *call, Scores scores, Softmax *softmax, const float *peaks,
                        float *offsets, Shrinks *shrinks) {
    bool has_large = false;
    FOR_EACH (r, OWN_ROWS) {
        shrinks->of[r] = raise_peak(call, &softmax[r], peaks[r]);
        offsets[r] = softmax[r].peak * call->rate;
        has_large |= is_large(offsets[r]);
    }
    if (!has_large) return;
    FOR_EACH (r, OWN_ROWS) {
        offsets[r] = 0;
        FOR_EACH (j, OWN_KEYS) scores[r][j] -= softmax[r].peak;
    }
}

// Turns the products of the keys from `first` on into weights.
INLINE void weigh_tile(const Call *call, const Work *work, int first, Scores scores,
                       const Masks *masks, Softmax *softmax, Shrinks *shrinks, local uchar *memory,
                       uint item) {
    if (SCALES_SCORES) scale_scores(call, work, scores);
    add_masks(masks, call, work, first, scores, item);
    if (first < work->clear.begin) hide_scores(call, work, first, true, scores, item);
    if (first > work->clear.end - TILE_N) hide_scores(call, work, first, false, scores, item);
    float peaks[OWN_ROWS], offsets[OWN_ROWS];
    bool lags = false;
    FOR_EACH (r, OWN_ROWS) {
        peaks[r] = scores[r][0];
        FOR_EACH (j, OWN_KEYS - 1) peaks[r] = fmax(peaks[r], scores[r][j + 1]);
        offsets[r] = softmax[r].peak * call->rate;
        lags |= peaks[r] * call->rate - offsets[r] > MOST_LAG | is_large(offsets[r]);
        shrinks->of[r] = 1;
    }
    shrinks->are_needed = holds_for_any(lags);
    if (shrinks->are_needed) {
        across_rows(peaks, true, memory, item);
        raise_peaks(call, scores, softmax, peaks, offsets, shrinks);
    }
    FOR_EACH (r, OWN_ROWS)
        FOR_EACH (j, OWN_KEYS)
            softmax[r].total += scores[r][j] = power_of_two(scores[r][j] * call->rate - offsets[r]);
}

INLINE void shrink_sums(Sums sums, const Shrinks *shrinks) {
    if (!shrinks->are_needed) return;
    FOR_EACH (r, OWN_ROWS)
        FOR_EACH (c, OWN_COLS) sums[r][c] *= shrinks->of[r];
}

INLINE void add_up_totals(Softmax *softmax, local uchar *memory, uint item) {
    float totals[OWN_ROWS];
    FOR_EACH (r, OWN_ROWS) totals[r] = softmax[r].total;
    across_rows(totals, false, memory, item);
    FOR_EACH (r, OWN_ROWS) softmax[r].total = totals[r];
}
