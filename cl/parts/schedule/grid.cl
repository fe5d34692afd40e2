// The schedule with one tile for each work-group. The contract is in work.cl.
//
// Takes: nothing
// Gives: Cursor, first_cursor(), next_work()

typedef bool Cursor;

INLINE Cursor first_cursor(const Call *call) { return false; }

INLINE bool next_work(Call *call, Cursor *done, Work *work) {
    if (*done) return false;
    *done = true;
    *work = take_tile(call, group_index(call));
    return true;
}
