// Transposes tiles through local memory, so that both the reads and the writes are coalesced. Once
// a tile is filled, neighbours write the pieces of a line together.
//
// Takes: ITEMS, KERNEL_ARGUMENTS, KERNEL_PARAMETERS
//   TILE_PIECES  the pieces in a line of the tile
// Gives: nothing

INLINE void write_tile(const Call *call, int3 at, int item, const local uint4 *tile) {
    enum { LINES_AT_ONCE = ITEMS / TILE_PIECES };
    FOR_EACH (i, TILE_LINES / LINES_AT_ONCE) {
        int line = i * LINES_AT_ONCE + item / TILE_PIECES, piece = item % TILE_PIECES;
        store_piece(call, at.z, at.y + line, at.x + piece * PIECE,
                    tile[place_in_tile(line, piece)]);
    }
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void clgemm_main(KERNEL_PARAMETERS) {
    local uint4 tile[TILE_LINES * TILE_PIECES];
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    uint item = get_local_id(0) % ITEMS;
    for (long index = get_group_id(0); index < tile_count(&call); index += get_num_groups(0)) {
        int3 at = locate_tile(&call, index) * (int3)(TILE_PIECES * PIECE, TILE_LINES, 1);
        fill_tile(&call, at, item, tile);
        sync_group();
        write_tile(&call, at, item, tile);
        sync_group();
    }
    closing_barrier();
}
