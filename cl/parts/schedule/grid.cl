// The schedule with one tile for each work-group. The contract is in work.cl.
//
// Takes: nothing
// Gives: Cursor, first_cursor(), next_work()

typedef bool Cursor;

INLINE Cursor first_cursor(void) { return false; }

INLINE bool next_work(Call *call, Cursor *done, Work *work) {
    if (*done) return false;
    *done = true;
    *work = take_tile(call, get_group_id(0));
    return true;
}
