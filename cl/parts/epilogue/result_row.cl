// The row of D that takes a work-item's row `r` of sums. A method that defines PLACES_ROWS has its
// own.
//
// Takes: nothing
// Gives: result_row()

#ifndef PLACES_ROWS
INLINE int result_row(const Call *call, const Work *work, int item, int r) {
    return work->row + acc_row(item, r);
}
#endif
