// The persistent schedule: only as many work-groups as run at once, which take the tiles in turn.
// The contract is in work.cl.
//
// Takes: nothing
// Gives: Cursor, first_cursor(), next_work()

typedef int Cursor;

INLINE Cursor first_cursor(const Call *call) { return group_index(call); }

INLINE bool next_work(Call *call, Cursor *tile, Work *work) {
    if (*tile >= call->schedule.tiles) return false;
    *work = take_tile(call, *tile);
    *tile += group_count(call);
    return true;
}
