// Adds up the parts of split tiles in order of k. One work-item takes one row of a tile.

kernel void clgemm_join(KERNEL_PARAMETERS) {
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    Work work = whole_tile(&call, 0);
    Tile tile = tile_of(&call, &work);
    uint id = get_global_id(0);
    int split = id / tile.height, row = id % tile.height;
    if (split >= call.schedule.tiles - call.schedule.whole) return;
    work = whole_tile(&call, call.schedule.whole + split);
    tile = tile_of(&call, &work);
    Slots slots = slots_of(&call.schedule, split);
    if (slots.count == 1 || row >= tile.rows) return;
    ROLLED for (int col = 0; col < tile.cols; col += LANES) {
        Vector total = 0;
        ROLLED for (int slot = slots.first; slot < slots.first + slots.count; slot++) total =
            vector_add(total, LOAD_VECTOR(partial_sums(&call, &tile, slot, row, col)));
        finish_vector(&call, &tile, row, col, total);
    }
}
