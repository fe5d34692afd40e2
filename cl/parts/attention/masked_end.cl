// Ends a piece of work after the last key that the mask shows to any of its rows. So a mask that is
// causal, or that hides the unused end of a cache, saves as much as `causal` or the lengths would.
//
// Takes: HAS_MASK, ITEMS, MASK_BITS, MASK_TYPE, TILE_M
// Gives: drop_masked_end()

#if HAS_MASK
enum {
    MASK_RUN = PIECE_BYTES * 8 / MASK_BITS, // keys that are tested together
    MASK_ACROSS = ITEMS < 32 ? ITEMS : 32,
    MASK_DOWN = ITEMS / MASK_ACROSS
};

// Whether any of this work-item's rows may see one of a run of keys. Where the mask does not vary,
// one row stands for all.
INLINE bool shows_run(const Call *call, const Work *work, int key, uint item) {
    const Tensor *mask = &call->mask_tensor;
    int rows = mask->member || mask->query ? min(TILE_M, call->rows - work->row) : 1;
    int step = mask->member ? 1 : call->members.value;
    bool is_shown = false;
    if (call->is_mask_aligned && key + MASK_RUN <= call->keys) {
        LOOP_HINT("unroll 4")
        for (int r = item / MASK_ACROSS * step; r < rows + step - 1; r += MASK_DOWN * step) {
            Place at = row_place(call, work, work->row + min(r, rows - 1));
            Bits run = load_global(mask_address(call, mask_offset(call, &at) + key), PIECE_BYTES);
            FOR_EACH (i, MASK_RUN) is_shown |= CONCAT(decode_, MASK_TYPE)(&run, i) != -INFINITY;
        }
        return is_shown;
    }
    for (int r = item / MASK_ACROSS * step; r < rows + step - 1; r += MASK_DOWN * step) {
        Place at = row_place(call, work, work->row + min(r, rows - 1));
        FOR_EACH (i, MASK_RUN)
            is_shown |= mask_at(call, &at, min(key + i, call->keys - 1)) != -INFINITY;
    }
    return is_shown;
}

// All work-items call it. `end` is room for an int.
INLINE void drop_masked_end(const Call *call, Work *work, local int *end, uint item) {
    if (item == 0) *end = work->keys.begin;
    sync_group();
    int run = (work->keys.end + MASK_RUN - 1) / MASK_RUN - 1 - (int)(item % MASK_ACROSS);
    int first = work->keys.begin < work->keys.end ? work->keys.begin / MASK_RUN : INT_MAX;
    while (run >= first && !shows_run(call, work, run * MASK_RUN, item)) run -= MASK_ACROSS;
    if (run >= first) atomic_max(end, (run + 1) * MASK_RUN);
    sync_group();
    work->keys.end = min(work->keys.end, *end);
    work->clear.end = min(work->clear.end, work->keys.end);
    sync_group();
}
#else
INLINE void drop_masked_end(const Call *call, Work *work, local int *end, uint item) {}
#endif
