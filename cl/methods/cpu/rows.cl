// The product for a few rows, where each element of B is used too seldom to be worth packing. The
// tile is one strip, and its accumulators stay in the L1 cache.
//
// Takes: A_PACKED_PITCH, A_PACKED_ROWS, BLOCK_DEPTH, LANES
//   ROW_VECTORS  the most vectors of accumulators in a row
// Gives: multiply_tile()

INLINE_RAW void multiply_tile(const Call *call, const Chunk *chunk, int group) {
    Vector acc[ROW_VECTORS][STRIP_ROWS], a_block[A_PACKED_ROWS * A_PACKED_PITCH];
    Tile tile = tile_of(call, &chunk->work);
    ROLLED
    for (int v = 0; v * LANES < tile.cols; v++)
        FOR_EACH (r, STRIP_ROWS) acc[v][r] = 0;
    ROLLED
    for (int r = tile.rows; r < STRIP_ROWS; r++) {
        ROLLED
        for (int v = 0; v * LANES < min(tile.depth, BLOCK_DEPTH); v++) {
            a_block[r * A_PACKED_PITCH + v] = 0;
        }
    }
    ROLLED
    for (int done = 0; done < tile.depth; done += BLOCK_DEPTH) {
        int depth = min(tile.depth - done, BLOCK_DEPTH);
        a_pack(call, a_area(&tile, 0, STRIP_ROWS, tile.k + done, depth), a_block);
        add_block(call, &tile, tile.k + done, depth, a_block, acc);
    }
    ROLLED
    for (int v = 0; v * LANES < tile.cols; v++) {
        store_column(call, chunk, &tile, 0, v * LANES, acc[v], 1);
    }
}
