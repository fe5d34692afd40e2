// The schedule for grouped products and for gates, in a grid or persistent. The contract is in
// work.cl. A gated tile is two pieces of work: the gate, and then the up projection.
//
// The host does not know where the groups end. So it counts length / tile + groups tiles along the
// ragged axis, which is always enough. The others are spare.
//
// Takes: IS_PERSISTENT, PASSES, RAGGED_M, RAGGED_N, TILE_M, TILE_N
// Gives: Cursor, first_cursor(), next_work()

typedef struct {
    int tile, pass;
    int group, tiles_before; // how far a persistent work-group has walked through the groups
} Cursor;

INLINE Cursor first_cursor(const Call *call) { return (Cursor){group_index(call), 0, 0, 0}; }

// Moves the work into its group, and ends the axis where that group ends.
INLINE void enter_group(Call *call, int group, int first, int end, Work *work) {
    work->batch = group;
    if (RAGGED_M) work->row = first, call->m.length = end;
    if (RAGGED_N) work->col = first, call->n.length = end;
}

// Each find_tile() gives the cursor's tile, or false if that is spare.
#if !RAGGED_M && !RAGGED_N
INLINE bool find_tile(Call *call, Cursor *cursor, Work *work) {
    *work = whole_tile(call, cursor->tile);
    return true;
}
#elif IS_PERSISTENT
// The tiles in use come first, group after group, so that all work-groups get equally many. Within
// a group they come in bands along the ragged axis, whose tiles share their weights in the cache.
INLINE bool find_tile(Call *call, Cursor *cursor, Work *work) {
    enum { BAND = 16 };
    const Schedule *schedule = &call->schedule;
    Divisor tile = schedule->ragged_tile;
    int across = RAGGED_M ? schedule->tiles_n.value : schedule->tiles_m;
    int start, end = group_start(call, cursor->group), along;
    for (;; cursor->group++) {
        if (cursor->group == call->row_ends_tensor.count) return false;
        start = end;
        end = group_start(call, cursor->group + 1);
        along = end > start ? quotient(end - start - 1, tile) + 1 : 0;
        if (cursor->tile - cursor->tiles_before < along * across) break;
        cursor->tiles_before += along * across;
    }
    uint index = cursor->tile - cursor->tiles_before;
    uint band_start = index / across / BAND * BAND, within = index - band_start * across;
    uint band = min(along - (int)band_start, (int)BAND), other = within / band;
    *work = (Work){0, other * TILE_M, other * TILE_N, 0, schedule->k_steps, WHOLE, 0};
    enter_group(call, cursor->group, start + (band_start + within % band) * tile.value, end, work);
    return true;
}
#else
// Group g takes its tiles from start / tile + g on. That leaves it enough, wherever it starts, and
// at most one to spare. So a search finds a tile's group.
INLINE bool find_tile(Call *call, Cursor *cursor, Work *work) {
    *work = whole_tile(call, cursor->tile);
    Divisor tile = call->schedule.ragged_tile;
    int position = RAGGED_M ? work->row / TILE_M : work->col / TILE_N;
    int group = last_group_from(call, tile, 1, position);
    int start = group_start(call, group), end = group_start(call, group + 1);
    int first = start + (position - group - quotient(start, tile)) * (int)tile.value;
    if (first < start || first >= end) return false;
    enter_group(call, group, first, end, work);
    return true;
}
#endif

INLINE bool next_work(Call *call, Cursor *cursor, Work *work) {
    if (cursor->tile >= call->schedule.tiles || !find_tile(call, cursor, work)) return false;
    work->batch = work->batch * PASSES + cursor->pass;
    cursor->pass = (cursor->pass + 1) % PASSES;
    if (cursor->pass == 0) cursor->tile += group_count(call);
    return true;
}
