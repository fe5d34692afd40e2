// For a few rows, where each element of B is used too seldom to be worth packing. The tile is one
// strip, and its sums stay in the first cache.

INLINE void multiply_tile(const Call *call, const Work *work) {
    Vector sums[STRIP_ROWS][ROW_VECTORS], a_block[A_BLOCK_ROWS * A_BLOCK_PITCH];
    Tile tile = tile_of(call, work);
    FOR_EACH (r, STRIP_ROWS) {
        ROLLED for (int v = 0; v < tile.width / LANES; v++) sums[r][v] = 0;
    }
    for (int done = 0; done < tile.depth; done += BLOCK_DEPTH) {
        int depth = min(tile.depth - done, BLOCK_DEPTH);
        a_pack(call, tile.batch, tile.row, tile.rows, tile.k + done, depth, a_block);
        add_block(call, &tile, tile.k + done, depth, a_block, sums);
    }
    ROLLED for (int r = 0; r < tile.rows; r++) {
        ROLLED for (int v = 0; v * LANES < tile.cols; v++) {
            store_sums(call, work, &tile, r, v * LANES, sums[r][v]);
        }
    }
}
