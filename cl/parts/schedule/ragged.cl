// The schedule for grouped products and for gates, in a grid or persistent. The contract is in
// work.cl. A gated tile is two pieces of work: the gate, and then the up projection.
//
// The host does not know where the groups end. So it counts length / tile + groups tiles along the
// ragged axis, and group g takes them from start / tile + g on. That leaves each group enough,
// wherever it starts, and at most one to spare.
//
// Takes: PASSES, RAGGED_M, RAGGED_N, TILE_M, TILE_N
// Gives: Cursor, first_cursor(), next_work()

typedef struct {
    int tile, pass;
} Cursor;

INLINE Cursor first_cursor(const Call *call) { return (Cursor){group_index(call), 0}; }

#if RAGGED_M || RAGGED_N
// Moves the work into its group, and ends the axis where that group ends. False for a spare tile.
INLINE bool enter_group(Call *call, Work *work) {
    Divisor tile = call->schedule.ragged_tile;
    int position = RAGGED_M ? work->row / TILE_M : work->col / TILE_N;
    int group = last_group_from(call, tile, 1, position);
    int start = group_start(call, group), end = group_start(call, group + 1);
    int first = start + (position - group - quotient(start, tile)) * (int)tile.value;
    if (first < start || first >= end) return false;
    work->batch = group;
    if (RAGGED_M) work->row = first, call->m.length = end;
    if (RAGGED_N) work->col = first, call->n.length = end;
    return true;
}
#else
INLINE bool enter_group(Call *call, Work *work) { return true; }
#endif

INLINE bool next_work(Call *call, Cursor *cursor, Work *work) {
    for (; cursor->tile < call->schedule.tiles; cursor->tile += group_count(call)) {
        *work = whole_tile(call, cursor->tile);
        if (enter_group(call, work)) break;
    }
    if (cursor->tile >= call->schedule.tiles) return false;
    work->batch = work->batch * PASSES + cursor->pass;
    cursor->pass = (cursor->pass + 1) % PASSES;
    if (cursor->pass == 0) cursor->tile += group_count(call);
    return true;
}
