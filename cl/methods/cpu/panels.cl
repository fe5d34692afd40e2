// The blocked product. One work-item multiplies a whole tile, a block of k at a time, and within
// that a strip of rows at a time. Each strip is stored as soon as its last block is done, while its
// accumulators are in the cache.
//
// Takes: ACC_VECTORS, LANES, PASSES, RAGGED_M, RAGGED_N
//   B_PACKED_VECTORS  the room for B's panels
// Gives: multiply_tile()

// The tile that this core will probably take next: drivers hand each thread several work-groups in
// a row.
INLINE Tile next_tile(const Call *call, const Work *work, int group) {
    int number = group + 1;
    if (RAGGED_M || RAGGED_N || PASSES > 1 || work->split != WHOLE ||
        number >= call->schedule.tiles)
        return (Tile){0};
    Work next = whole_tile(call, number);
    return tile_of(call, &next);
}

// A narrow tile leaves room for deeper blocks, which read A in longer pieces. The depth is shared
// evenly, since a short last block would not repay loading and storing the accumulators.
INLINE int block_depth(const Tile *tile) {
    int vectors = tile->cols < PANEL_COLS ? panel_pitch(tile->cols)
                                          : round_up(tile->cols, PANEL_COLS) / LANES;
    int deepest = min(B_PACKED_VECTORS / vectors / LANES * LANES, (int)DEEPEST_BLOCK);
    if (tile->depth <= deepest) return deepest;
    return round_up((tile->depth - 1) / ((tile->depth - 1) / deepest + 1) + 1, LANES);
}

INLINE_RAW void multiply_tile(const Call *call, const Chunk *chunk, int group) {
    const Work *work = &chunk->work;
    // A patch may be wider than the lines of a narrow panel, and read past the last.
    Vector acc[ACC_VECTORS], panels[B_PACKED_VECTORS + PANEL_VECTORS];
    Strips strips;
    Tile tile = tile_of(call, work);
    int line_vectors = round_up(tile.cols, PANEL_COLS) / LANES;
    int deepest = block_depth(&tile), done = 0;
    Block block = {.panel_count = line_vectors / PANEL_VECTORS,
                   .pitch = panel_pitch(tile.cols),
                   .panels = panels};
    do {
        block.k = tile.k + done;
        block.depth = min(tile.depth - done, deepest);
        block.is_first = done == 0;
        done += block.depth;
        block.is_last = done == tile.depth;
        block.next = tile;
        block.next.k += done;
        block.next.depth -= done;
        if (block.is_last) block.next = next_tile(call, work, group);
        block.next.depth = min(block.next.depth, deepest);

        b_pack(call, b_area(&tile, block.k, block.depth), panels);
        start_block(call, &block, &strips);
        for (int row = 0; row < tile.rows; row += STRIP_ROWS) {
            Vector *patches = acc + (block.depth < tile.depth ? row * line_vectors : 0);
            multiply_strip(call, &tile, &block, &strips, row, patches);
            ROLLED
            for (uint v = 0; block.is_last && v * LANES < tile.cols; v++) {
                Vector *column = patches + v / PANEL_VECTORS * PATCH_VECTORS + v % PANEL_VECTORS;
                store_column(call, chunk, &tile, row, v * LANES, column, PANEL_VECTORS);
            }
        }
    } while (!block.is_last);
}
