// A strip part multiplies STRIP_ROWS rows of a tile by the packed block of B:
//   DEEPEST_BLOCK                          the most of k that it takes at once
//   start_block(call, &block, &strips)
//   multiply_strip(call, tile, &block, &strips, row, patches)   called in order of rows
// Each panel of B gives one patch, stored row by row. A tile's first block sets the patches, and
// later blocks add to them. This variant is the ordinary product: a strip stays in the L1 cache
// while it meets every panel.
//
// Takes: A_IN_PLACE, A_PACKED_PITCH, A_PACKED_ROWS, D_BITS, D_COL_DIMS
//   BLOCK_DEPTH         the values of k in a block of packed A
//   IN_PLACE_DEEPENING  how many times deeper a block may be if A is not packed
// Gives: DEEPEST_BLOCK, Strips, start_block(), multiply_strip()

enum { DEEPEST_BLOCK = A_IN_PLACE ? IN_PLACE_DEEPENING * BLOCK_DEPTH : BLOCK_DEPTH };
enum { A_ROWS_AT_ONCE = A_IN_PLACE ? STRIP_ROWS : A_PACKED_ROWS };

typedef struct {
    Vector packed[A_IN_PLACE ? 1 : A_PACKED_ROWS * A_PACKED_PITCH];
    Lookahead ahead;
} Strips;

INLINE void start_block(const Call *call, const Block *block, Strips *strips) {
    pair_up_panels(block);
}

INLINE_RAW void find_strip(const Call *call, const Tile *tile, const Block *block, Strips *strips,
                           int row, StripRow *strip) {
    int rows = tile->rows - row;
#if A_IN_PLACE
    FOR_EACH (r, STRIP_ROWS) {
        a_Part part = a_row_part(call, tile->batch, tile->row + row + min(r, rows - 1));
        strip[r] = (StripRow)a_address(call, part.offset + block->k);
    }
#else
    int within = row % A_PACKED_ROWS;
    if (within == 0) {
        Area area = a_area(tile, row, A_PACKED_ROWS, block->k, block->depth);
        a_pack(call, area, strips->packed);
        pair_up_rows(strips->packed, area);
    }
    FOR_EACH (r, STRIP_ROWS)
        strip[r] = (StripRow)(strips->packed + (within + min(r, rows - 1)) * A_PACKED_PITCH);
#endif
}

// Lists for prefetching this strip's share of what comes next: its own rows of D, more rows of A,
// and B's next block.
INLINE void look_ahead(const Call *call, const Tile *tile, const Block *block, int row,
                       Lookahead *ahead) {
    enum { STRIPS_BEFORE_B = 16 }; // any earlier, B's next block would evict the present one
    const Tile *next = &block->next;
    int rows = min(tile->rows - row, (int)STRIP_ROWS);
    if (block->is_last && D_COL_DIMS && call->d_tensor.col[0] == 1) {
        ROLLED
        for (int r = 0; r < rows; r++) {
            offset_t offset = d_offset(call, tile->batch, tile->row + row + r, tile->col);
            look_at(ahead, d_address(call, offset), tile->cols * D_BITS / 8);
        }
    }

    int first = row - row % A_ROWS_AT_ONCE, following = first + A_ROWS_AT_ONCE;
    Area a = following < tile->rows
                 ? a_area(tile, following, A_ROWS_AT_ONCE, block->k, block->depth)
                 : a_area(next, 0, A_ROWS_AT_ONCE, next->k, next->depth);
    a_look_at(call, a, (row - first) / STRIP_ROWS,
              (min(following, tile->rows) - first + STRIP_ROWS - 1) / STRIP_ROWS, ahead);

    int shares = min((tile->rows + STRIP_ROWS - 1) / STRIP_ROWS, (int)STRIPS_BEFORE_B);
    int share = shares - 1 - (tile->rows - 1 - row) / STRIP_ROWS;
    if (share >= 0) b_look_at(call, b_area(next, next->k, next->depth), share, shares, ahead);
}

INLINE_RAW void multiply_strip(const Call *call, const Tile *tile, const Block *block,
                               Strips *strips, int row, Vector *patches) {
    enum { FEWEST_TURNS = 32 }; // that take long enough to hide a cache miss
    StripRow strip[STRIP_ROWS];
    find_strip(call, tile, block, strips, row, strip);
    int turns = block->panel_count * block->depth / (TURN_DEPTH * K_IN_A_LANE);
    strips->ahead.count = 0;
    if (turns >= FEWEST_TURNS) look_ahead(call, tile, block, row, &strips->ahead);
    pace(&strips->ahead, turns);
    ROLLED
    for (int p = 0; p < block->panel_count; p++) {
        multiply_patch(strip, block, panel_of(block, p), min(tile->rows - row, (int)STRIP_ROWS),
                       panel_pitch(tile->cols - p * PANEL_COLS), &strips->ahead,
                       patches + p * PATCH_VECTORS);
    }
}
