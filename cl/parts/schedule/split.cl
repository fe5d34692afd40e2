// The schedule for split-K and stream-K. The first `whole` tiles are not split. The k-steps of the
// others lie end to end, `span` for each tile, and each worker takes `share` of them. In split-K
// the span is a multiple of the share; in stream-K a worker's share may lie in two tiles. The
// contract is in work.cl.
//
// Takes: nothing
// Gives: Cursor, Slots, slots_of(), first_cursor(), next_work()

typedef struct {
    int tile, worker, at, end;
} Cursor;

// The slots of the workspace that hold a split tile's partial sums, in order of k.
typedef struct {
    int first, count;
} Slots;

INLINE Slots slots_of(const Schedule *schedule, int split) {
    int start = split * schedule->span.value;
    int first = quotient(start, schedule->share);
    int last = quotient(start + schedule->span.value - 1, schedule->share);
    return (Slots){first + split * schedule->slot_skew, last - first + 1};
}

INLINE Cursor first_cursor(const Call *call) {
    return (Cursor){group_index(call), (int)group_index(call) - (int)group_count(call), 0, 0};
}

INLINE bool next_work(const Call *call, Cursor *cursor, Work *work) {
    const Schedule *schedule = &call->schedule;
    int span = schedule->span.value;
    if (cursor->tile < schedule->whole) {
        *work = whole_tile(call, cursor->tile);
        cursor->tile += group_count(call);
        return true;
    }
    if (cursor->at == cursor->end) {
        cursor->worker += group_count(call);
        if (cursor->worker >= schedule->workers) return false;
        cursor->at = cursor->worker * schedule->share.value;
        cursor->end = cursor->at + schedule->share.value;
    }
    int split = quotient(cursor->at, schedule->span);
    // The last share may reach past the last tile. Testing here is cheaper than clamping its end,
    // which would hold one more register throughout.
    if (schedule->whole + split >= schedule->tiles) return false;
    int first = cursor->at - split * span;
    int taken = min(cursor->end - cursor->at, span - first);
    cursor->at += taken;
    *work = whole_tile(call, schedule->whole + split);
    work->k_step = first;
    work->end = min(first + taken, schedule->k_steps);
    work->split = taken == span ? WHOLE : split;
    work->slot = cursor->worker + split * schedule->slot_skew;
    return true;
}
