// Split-K's reduction kernel for CPUs. It adds up the parts in order of k, and a work-item takes
// one vector of a tile at a time.
//
// Takes: KERNEL_ARGUMENTS, KERNEL_PARAMETERS, LANES
// Gives: clgemm_reduce()

INLINE void reduce_vector(const Call *call, int split, int row, int col) {
    Work work = whole_tile(call, call->schedule.whole + split);
    Tile tile = tile_of(call, &work);
    Slots slots = slots_of(&call->schedule, split);
    if (slots.count == 1 || row >= tile.rows || col >= tile.cols) return;
    SumVector total = 0;
    ROLLED
    for (int slot = slots.first; slot < slots.first + slots.count; slot++) {
        global sum_t *part = partial_sums(call, &tile, slot, row, col);
        total += LANES_AT(global, sum_t, part);
    }
    finish_column(call, &tile, row, 1, col, &total, 1);
}

kernel void clgemm_reduce(KERNEL_PARAMETERS) {
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    Work first = whole_tile(&call, 0);
    Tile tile = tile_of(&call, &first);
    uint across = tile.width / LANES;
    uint vectors = (call.schedule.tiles - call.schedule.whole) * tile.height * across;
    ROLLED
    for (uint id = get_global_id(0); id < vectors; id += get_global_size(0)) {
        uint line = id / across;
        reduce_vector(&call, line / tile.height, line % tile.height, id % across * LANES);
    }
}
