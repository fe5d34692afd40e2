// Hands in a work-item's share of a tile, in the runs that it has.
//
// Takes: OWN_COLS, OWN_ROWS
// Gives: store_rows()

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
