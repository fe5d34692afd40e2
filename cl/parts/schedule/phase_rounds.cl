// The grid or persistent schedule, for stride phases whose results share sectors of D, as in NCHW.
// A round of tiles goes through all the phases before the next starts, so a sector is filled while
// it is still in the cache. The contract is in work.cl.
//
// Takes: PHASES
//   IS_PERSISTENT  whether a work-group takes several tiles
// Gives: Cursor, first_cursor(), next_work()

enum { LONGEST_ROUND = 264 }; // in tiles: about one wave of a large GPU

// The tile that comes at `position`, numbered as take_tile() wants it: phase after phase.
INLINE int tile_in_rounds(const Call *call, uint position) {
    uint per_phase = call->schedule.per_phase.value;
    uint round = min((uint)group_count(call), (uint)LONGEST_ROUND);
    uint first = position / (round * PHASES) * round, within = position - first * PHASES;
    uint width = min(round, per_phase - first), phase = within / width;
    return phase * per_phase + first + within - phase * width;
}

typedef int Cursor; // the tiles that this work-group has taken

INLINE Cursor first_cursor(const Call *call) { return 0; }

INLINE bool next_work(Call *call, Cursor *taken, Work *work) {
    int position = group_index(call) + *taken * group_count(call);
    if (IS_PERSISTENT ? position >= call->schedule.tiles : *taken > 0) return false;
    ++*taken;
    *work = take_tile(call, tile_in_rounds(call, position));
    return true;
}
