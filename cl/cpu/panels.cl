// One work-item multiplies a whole tile. A block of B is packed into panels that stay in the second
// cache; each strip of A stays in the first while it meets them all. The sums of one strip and one
// panel fill the vector registers.

enum { PATCH_VECTORS = STRIP_ROWS * PANEL_VECTORS }; // the sums of one strip and one panel

// Rows of factors, adjacent along k: in A itself, or in its packed block.
#if A_IN_PLACE
typedef const global wide_t *StripRow;
#else
typedef const wide_t *StripRow;
#endif

// Sets or adds to the first `rows` rows and `vectors` columns of a patch; both are constants.
INLINE void multiply_patch(const StripRow *strip, const Vector *panel, int depth, int rows,
                           int vectors, bool adds, Vector *patch) {
    Vector sums[STRIP_ROWS][PANEL_VECTORS];
    FOR_EACH (r, rows)
        FOR_EACH (v, vectors) sums[r][v] = 0;
    _Pragma("unroll 4") for (long k = 0; k < depth; k++) {
        FOR_EACH (r, rows) {
            Vector a = strip[r][k];
            FOR_EACH (v, vectors)
                sums[r][v] = vector_multiply_add(a, panel[k * PANEL_VECTORS + v], sums[r][v]);
        }
    }
    if (adds) {
        FOR_EACH (r, rows)
            FOR_EACH (v, vectors) sums[r][v] = vector_add(sums[r][v], patch[r * PANEL_VECTORS + v]);
    }
    FOR_EACH (r, rows)
        FOR_EACH (v, vectors) patch[r * PANEL_VECTORS + v] = sums[r][v];
}

INLINE void multiply_strip(const StripRow *strip, int rows, const Vector *panel, int cols,
                           int depth, bool adds, Vector *patch) {
    enum { FEW_ROWS = (STRIP_ROWS + 1) / 2, FEW_VECTORS = (PANEL_VECTORS + 1) / 2 };
    for (int col = 0; col < cols; col += PANEL_COLS) {
        if (cols - col <= FEW_VECTORS * LANES)
            multiply_patch(strip, panel, depth, STRIP_ROWS, FEW_VECTORS, adds, patch);
        else if (rows <= FEW_ROWS)
            multiply_patch(strip, panel, depth, FEW_ROWS, PANEL_VECTORS, adds, patch);
        else
            multiply_patch(strip, panel, depth, STRIP_ROWS, PANEL_VECTORS, adds, patch);
        panel += round_up(depth, LANES) * PANEL_VECTORS;
        patch += PATCH_VECTORS;
    }
}

// Finds the strip at `row` of the tile, and packs a block of A where one starts.
INLINE void find_strip(const Call *call, const Tile *tile, int row, int k, int depth,
                       Vector *a_block, StripRow *strip) {
    int rows = tile->rows - row;
#if A_IN_PLACE
    FOR_EACH (r, STRIP_ROWS) {
        a_Part part = a_row_part(call, tile->batch, tile->row + row + min(r, rows - 1));
        strip[r] = (StripRow)a_address(call, part.offset + k);
    }
#else
    int within = row % A_BLOCK_ROWS;
    if (within == 0)
        a_pack(call, tile->batch, tile->row + row, min(rows, A_BLOCK_ROWS), k, depth, a_block);
    FOR_EACH (r, STRIP_ROWS)
        strip[r] = (StripRow)(a_block + (within + min(r, rows - 1)) * A_BLOCK_PITCH);
#endif
}

INLINE void store_strip(const Call *call, const Work *work, const Tile *tile, int row, int rows,
                        const Vector *patches) {
    ROLLED for (int r = 0; r < rows; r++) {
        ROLLED for (uint v = 0; v * LANES < tile->cols; v++) {
            uint at = v / PANEL_VECTORS * PATCH_VECTORS + r * PANEL_VECTORS + v % PANEL_VECTORS;
            store_sums(call, work, tile, row + r, v * LANES, patches[at]);
        }
    }
}

INLINE void multiply_tile(const Call *call, const Work *work) {
    Vector sums[SUM_VECTORS], b_block[B_BLOCK_VECTORS];
    Vector a_block[A_IN_PLACE ? 1 : A_BLOCK_ROWS * A_BLOCK_PITCH];
    Tile tile = tile_of(call, work);
    int line_vectors = round_up(tile.cols, PANEL_COLS) / LANES;
    // A narrow tile leaves room for deeper blocks, which read A in longer pieces.
    int deepest = A_IN_PLACE ? B_BLOCK_VECTORS / line_vectors / TILE_K * TILE_K : TILE_K;
    int done = 0;
    do {
        int k = tile.k + done, depth = min(tile.depth - done, deepest);
        b_pack(call, tile.batch, tile.col, tile.cols, k, depth, b_block);
        for (int row = 0; row < tile.rows; row += STRIP_ROWS) {
            StripRow strip[STRIP_ROWS];
            int rows = min(tile.rows - row, (int)STRIP_ROWS);
            Vector *patches = sums + (depth < tile.depth ? row * line_vectors : 0);
            find_strip(call, &tile, row, k, depth, a_block, strip);
            multiply_strip(strip, rows, b_block, tile.cols, depth, done > 0, patches);
            if (done + depth == tile.depth) store_strip(call, work, &tile, row, rows, patches);
        }
        done += depth;
    } while (done < tile.depth);
}
