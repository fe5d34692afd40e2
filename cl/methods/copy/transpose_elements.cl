// Transposes tiles of COPY_LINES lines, whose source allows no vectors. Neighbours gather the same
// piece of neighbouring lines, so that their reads are coalesced. Then they write the pieces of a
// line together.
//
// Takes: COPY_LINES, ITEMS, KERNEL_ARGUMENTS, KERNEL_PARAMETERS, TILE_PIECES
// Gives: nothing

enum { OWN_PIECES = COPY_LINES * TILE_PIECES / ITEMS };

// Swizzled, so that neither the lines nor the pieces meet in a bank.
INLINE int place_in_tile(uint line, uint piece) {
    return line * TILE_PIECES + (piece ^ line % TILE_PIECES);
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void clgemm_main(KERNEL_PARAMETERS) {
    local uint4 tile[COPY_LINES * TILE_PIECES];
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    uint item = get_local_id(0) % ITEMS;
    for (long index = get_group_id(0); index < tile_count(&call); index += get_num_groups(0)) {
        int3 at = locate_tile(&call, index) * (int3)(TILE_PIECES * PIECE, COPY_LINES, 1);
        uint own_line = item % COPY_LINES, first = item / COPY_LINES * OWN_PIECES;
        uint4 pieces[OWN_PIECES];
        FOR_EACH (i, OWN_PIECES)
            pieces[i] = gather_piece(&call, at.z, at.y + own_line, at.x + (first + i) * PIECE);
        FOR_EACH (i, OWN_PIECES) tile[place_in_tile(own_line, first + i)] = pieces[i];
        sync_group();
        FOR_EACH (i, OWN_PIECES) {
            uint line = (i * ITEMS + item) / TILE_PIECES, piece = item % TILE_PIECES;
            store_piece(&call, at.z, at.y + line, at.x + piece * PIECE,
                        tile[place_in_tile(line, piece)]);
        }
        sync_group();
    }
    closing_barrier();
}
