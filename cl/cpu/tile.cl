// A work-group's tile, and the way from its sums to D. The host only counts the tiles: they share
// the rows and columns evenly, in whole register tiles, so one program serves every shape.

enum { STRIP_ROWS = WARPS_M, PANEL_VECTORS = WARPS_N, PANEL_COLS = PANEL_VECTORS * LANES };

typedef struct {
    int batch, row, col, k; // where it starts
    int rows, cols, depth;  // as far as it lies inside the problem
    int height, width;      // of a tile that is not at the edge
} Tile;

INLINE Tile tile_of(const Call *call, const Work *work) {
    const Schedule *schedule = &call->schedule;
    Tile tile;
    tile.height = round_up((call->m.length - 1) / schedule->tiles_m + 1, STRIP_ROWS);
    tile.width = round_up(quotient(call->n.length - 1, schedule->tiles_n) + 1, PANEL_COLS);
    tile.batch = work->batch;
    tile.row = work->row * tile.height;
    tile.col = work->col * tile.width;
    tile.k = work->step * TILE_K;
    tile.rows = min(tile.height, call->m.length - tile.row);
    tile.cols = min(tile.width, call->n.length - tile.col);
    tile.depth = min(work->end * TILE_K, call->k.length) - tile.k;
    return tile;
}

INLINE global acc_t *partial_sums(const Call *call, const Tile *tile, int slot, int row, int col) {
    return (global acc_t *)call->partials + ((long)slot * tile->height + row) * tile->width + col;
}

INLINE void finish_sums(const Call *call, Place place, Vector vector, real *values) {
    acc_t sums[LANES];
    STORE_VECTOR(vector, sums);
    finish_run(call, place, sums, values);
}

// `row` and `col` count from the tile's corner.
INLINE void finish_vector(const Call *call, const Tile *tile, int row, int col, Vector sums) {
    Place place = {tile->batch, tile->row + row, tile->col + col};
    real values[LANES];
    finish_sums(call, place, sums, values);
#if D_TAKES_VECTORS
    if (col + LANES <= tile->cols) {
        offset_t offset = d_offset(call, place.batch, place.row, place.col);
        STORE_VECTOR(LOAD_VECTOR(values), (global real *)d_address(call, offset));
        return;
    }
#endif
    write_run(call, place, values);
}

INLINE void store_sums(const Call *call, const Work *work, const Tile *tile, int row, int col,
                       Vector sums) {
    if (JOINS && work->split != WHOLE)
        STORE_VECTOR(sums, partial_sums(call, tile, work->slot, row, col));
    else
        finish_vector(call, tile, row, col, sums);
}
