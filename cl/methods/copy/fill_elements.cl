// Fills a tile of COPY_LINES lines, whose source allows no vectors. Neighbours gather the same
// piece of neighbouring lines. The contract is in fill_blocks.cl.
//
// Takes: COPY_LINES, ITEMS, TILE_PIECES
// Gives: TILE_LINES, place_in_tile(), fill_tile()

enum { TILE_LINES = COPY_LINES, OWN_PIECES = TILE_LINES * TILE_PIECES / ITEMS };

// Swizzled, so that neither the lines nor the pieces meet in a bank.
INLINE int place_in_tile(uint line, uint piece) {
    return line * TILE_PIECES + (piece ^ line % TILE_PIECES);
}

INLINE void fill_tile(const Call *call, int3 at, uint item, local uint4 *tile) {
    uint line = item % TILE_LINES, first = item / TILE_LINES * OWN_PIECES;
    uint4 pieces[OWN_PIECES];
    FOR_EACH (i, OWN_PIECES)
        pieces[i] = gather_piece(call, at.z, at.y + line, at.x + (first + i) * PIECE);
    FOR_EACH (i, OWN_PIECES) tile[place_in_tile(line, first + i)] = pieces[i];
}
