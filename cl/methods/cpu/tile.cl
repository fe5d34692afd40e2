// A work-group's tile. The host gives only the number of tiles. They share the rows and columns
// evenly, in whole strips and vectors, so one program serves every shape. Along a grouped
// product's ragged axis, the tile is the host's, and the schedule has already placed it.
//
// Takes: LANES, RAGGED_M, RAGGED_N, TILE_K, WARPS_M, WARPS_N
// Gives: STRIP_ROWS, PANEL_VECTORS, PANEL_COLS, Tile, Area, RUNS_AT_ONCE, tile_of(), a_area(),
// b_area(), panel_pitch()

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
    tile.width = round_up(quotient(call->n.length - 1, schedule->tiles_n) + 1, LANES);
    if (RAGGED_M) tile.height = schedule->ragged_tile.value;
    if (RAGGED_N) tile.width = schedule->ragged_tile.value;
    tile.batch = work->batch;
    tile.row = RAGGED_M ? work->row : work->row * tile.height;
    tile.col = RAGGED_N ? work->col : work->col * tile.width;
    tile.k = work->k_step * TILE_K;
    tile.rows = min(tile.height, call->m.length - tile.row);
    tile.cols = min(tile.width, call->n.length - tile.col);
    tile.depth = min(work->end * TILE_K, call->k.length) - tile.k;
    return tile;
}

// The part of an input that a block of k takes from a tile.
typedef struct {
    int batch, row, rows, k, depth;
} Area;

INLINE Area a_area(const Tile *tile, int row, int most_rows, int k, int depth) {
    return (Area){tile->batch, tile->row + row, min(tile->rows - row, most_rows), k, depth};
}

INLINE Area b_area(const Tile *tile, int k, int depth) {
    return (Area){tile->batch, tile->col, tile->cols, k, depth};
}

// Packing takes this much of each line at a time, so that a square of each run fits in the L1
// cache.
enum { PACKED_LINE_BYTES = 1024, RUNS_AT_ONCE = PACKED_LINE_BYTES / sizeof(Vector) };

// The vectors in a line of a packed panel. A tile narrower than a panel gets shorter lines, and so
// wastes no cache.
INLINE int panel_pitch(int cols) { return min(vectors_in(cols), (int)PANEL_VECTORS); }
