// One work-item multiplies a whole tile, a block of k at a time, and within that a strip of rows at
// a time. Each strip is stored as soon as its last block is done, while its sums are in the cache.

#if D_TAKES_SQUARES
// Stores a square patch as one vector for each column, if D's rows are adjacent there.
INLINE bool store_square(const Call *call, Place place, Vector *patch) {
    bool adjacent = place.row + LANES <= call->m.length && place.col + LANES <= call->n.length;
    offset_t first = d_row_offset(call, place.row);
    FOR_EACH (r, LANES) adjacent &= d_row_offset(call, place.row + r) - first == r;
    if (!adjacent) return false;
    ROLLED for (int r = 0; r < LANES; r++) {
        real values[LANES];
        finish_sums(call, (Place){place.batch, place.row + r, place.col}, patch[r], values);
        patch[r] = LOAD_VECTOR(values);
    }
    Vector square[LANES];
    FOR_EACH (r, LANES) square[r] = patch[r];
    transpose(square);
    FOR_EACH (c, LANES) {
        offset_t offset = d_offset(call, place.batch, place.row, place.col + c);
        STORE_VECTOR(square[c], (global real *)d_address(call, offset));
    }
    return true;
}
#endif

INLINE void store_strip(const Call *call, const Work *work, const Tile *tile, int row,
                        Vector *patches) {
    int rows = min(tile->rows - row, (int)STRIP_ROWS);
    ROLLED for (uint v = 0; v * LANES < tile->cols; v++) {
        Vector *column = patches + v / PANEL_VECTORS * PATCH_VECTORS + v % PANEL_VECTORS;
#if D_TAKES_SQUARES
        Place place = {tile->batch, tile->row + row, tile->col + v * LANES};
        if (work->split == WHOLE && store_square(call, place, column)) continue;
#endif
        ROLLED for (int r = 0; r < rows; r++) {
            store_sums(call, work, tile, row + r, v * LANES, column[r * PANEL_VECTORS]);
        }
    }
}

INLINE void multiply_tile(const Call *call, const Work *work) {
    Vector sums[SUM_VECTORS], panels[B_BLOCK_VECTORS];
    Strips strips;
    Tile tile = tile_of(call, work);
    int line_vectors = round_up(tile.cols, PANEL_COLS) / LANES;
    // A narrow tile leaves room for deeper blocks, which read A in longer pieces.
    int deepest = min(B_BLOCK_VECTORS / line_vectors / LANES * LANES, (int)DEEPEST_BLOCK);
    int done = 0;
    do {
        Block block = {tile.k + done, min(tile.depth - done, deepest), done == 0, panels};
        b_pack(call, tile.batch, tile.col, tile.cols, block.k, block.depth, panels);
        start_block(call, &block, &strips);
        done += block.depth;
        for (int row = 0; row < tile.rows; row += STRIP_ROWS) {
            Vector *patches = sums + (block.depth < tile.depth ? row * line_vectors : 0);
            multiply_strip(call, &tile, &block, &strips, row, patches);
            if (done == tile.depth) store_strip(call, work, &tile, row, patches);
        }
    } while (done < tile.depth);
}
