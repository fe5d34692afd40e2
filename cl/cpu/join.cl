// Adds up the parts of split tiles in order of k. One work-item takes one vector of a tile.

kernel void clgemm_join(KERNEL_PARAMETERS) {
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    Work work = whole_tile(&call, 0);
    Tile tile = tile_of(&call, &work);
    uint id = get_global_id(0), across = tile.width / LANES, line = id / across;
    int split = line / tile.height, row = line % tile.height, col = id % across * LANES;
    if (split >= call.schedule.tiles - call.schedule.whole) return;
    work = whole_tile(&call, call.schedule.whole + split);
    tile = tile_of(&call, &work);
    Slots slots = slots_of(&call.schedule, split);
    if (slots.count == 1 || row >= tile.rows || col >= tile.cols) return;
    Vector total = 0;
    ROLLED for (int slot = slots.first; slot < slots.first + slots.count; slot++) {
        global acc_t *part = partial_sums(&call, &tile, slot, row, col);
        total = vector_add(total, LANES_AT(global, acc_t, part));
    }
    finish_column(&call, &tile, row, 1, col, &total, 1);
}
