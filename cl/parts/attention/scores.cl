// The softmax of a tile, on the shares that operands.cl describes. A work-item's `total` counts
// only its own keys until the end.
//
// Takes: OWN_COLS, OWN_KEYS, OWN_ROWS, SCALES_SCORES, TILE_N
// Gives: begin_rows(), weigh_tile(), shrink_sums(), add_up_totals(), store_rows()

INLINE void begin_rows(Softmax *softmax, Sums sums) {
    FOR_EACH (r, OWN_ROWS) {
        softmax[r] = no_keys();
        FOR_EACH (c, OWN_COLS) sums[r][c] = 0;
    }
}

// Keys outside the piece take the mask of one inside, and are then hidden.
INLINE void scale_scores(const Call *call, const Work *work, float factor, int first, Scores scores,
                         uint item) {
    FOR_EACH (r, OWN_ROWS) {
        Place row = row_place(call, work, work->row + own_row(item, r));
        FOR_EACH (j, OWN_KEYS) {
            int key = clamp(first + own_key(item, j), work->keys.begin, work->keys.end - 1);
            scores[r][j] = score_of(call, &row, key, factor, scores[r][j]);
        }
    }
}

INLINE void hide_scores(const Call *call, const Work *work, int first, Scores scores, uint item) {
    FOR_EACH (r, OWN_ROWS) {
        Place row = row_place(call, work, work->row + own_row(item, r));
        Span keys = visible_keys(call, work, &row);
        uint start = first + own_key(item, 0) - keys.begin, count = max(keys.end - keys.begin, 0);
        FOR_EACH (j, OWN_KEYS) {
            if (start + own_key(0, j) >= count) scores[r][j] = -INFINITY;
        }
    }
}

// Turns the products of the keys from `first` on into weights, and gives each row's shrink.
INLINE void weigh_tile(const Call *call, const Work *work, float factor, int first, Scores scores,
                       Softmax *softmax, float *shrinks, local uchar *memory, uint item) {
    if (SCALES_SCORES) scale_scores(call, work, factor, first, scores, item);
    if (!is_all_visible(work, first, TILE_N)) hide_scores(call, work, first, scores, item);
    float peaks[OWN_ROWS];
    FOR_EACH (r, OWN_ROWS) {
        peaks[r] = scores[r][0];
        FOR_EACH (j, OWN_KEYS - 1) peaks[r] = fmax(peaks[r], scores[r][j + 1]);
    }
    across_rows(peaks, true, memory, item);
    FOR_EACH (r, OWN_ROWS) {
        shrinks[r] = raise_peak(call, &softmax[r], peaks[r]);
        FOR_EACH (j, OWN_KEYS)
            softmax[r].total += scores[r][j] = weight_of(call, scores[r][j], softmax[r].peak);
    }
}

INLINE void shrink_sums(Sums sums, const float *shrinks) {
    FOR_EACH (r, OWN_ROWS)
        FOR_EACH (c, OWN_COLS) sums[r][c] *= shrinks[r];
}

INLINE void add_up_totals(Softmax *softmax, local uchar *memory, uint item) {
    float totals[OWN_ROWS];
    FOR_EACH (r, OWN_ROWS) totals[r] = softmax[r].total;
    across_rows(totals, false, memory, item);
    FOR_EACH (r, OWN_ROWS) softmax[r].total = totals[r];
}

INLINE void store_rows(const Call *call, const Work *work, const Softmax *softmax, Sums sums,
                       uint item) {
    FOR_EACH (r, OWN_ROWS) {
        int row = work->row + own_row(item, r);
        if (row >= call->rows) continue;
        Ending ending = end_row(call, work, row, softmax[r], leads_row(item));
        FOR_EVERY (c, OWN_COLS, COL_RUN)
            store_sums(call, &ending, own_col(item, c), &sums[r][c], COL_RUN);
    }
}
