// The persistent schedule: only as many work-groups as run at once, which take the tiles in turn.
// The contract is in work.cl.
//
// Takes: nothing
// Gives: Cursor, first_cursor(), next_work()

typedef int Cursor;

INLINE Cursor first_cursor(void) { return get_group_id(0); }

INLINE bool next_work(Call *call, Cursor *tile, Work *work) {
    if (*tile >= call->schedule.tiles) return false;
    *work = take_tile(call, *tile);
    *tile += get_num_groups(0);
    return true;
}
