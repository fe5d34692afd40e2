// Ends a piece of work after the last key that the mask shows to any of its rows. So a mask that is
// causal, or that hides the unused end of a cache, saves as much as `causal` or the lengths would.
//
// Takes: ITEMS, TILE_M
// Gives: drop_masked_end()

// All work-items call it. `ends` has room for an int from each.
INLINE void drop_masked_end(const Call *call, Work *work, local int *ends, uint item) {
    enum { ACROSS = ITEMS < 32 ? ITEMS : 32, DOWN = ITEMS / ACROSS };
    int key = work->keys.end - 1 - (int)(item % ACROSS);
    for (bool is_seen = false; key >= work->keys.begin && !is_seen;) {
        LOOP_HINT("unroll 4")
        for (int r = item / ACROSS; r < TILE_M; r += DOWN) {
            Place row = row_place(call, work, work->row + r);
            is_seen |= mask_at(call, &row, key) != -INFINITY;
        }
        if (!is_seen) key -= ACROSS;
    }
    ends[item] = key + 1;
    sync_group();
    work->keys.end = work->keys.begin;
    LOOP_HINT("unroll 4")
    for (int i = 0; i < ITEMS; i++) work->keys.end = max(work->keys.end, ends[i]);
    work->clear.end = min(work->clear.end, work->keys.end);
    sync_group();
}
