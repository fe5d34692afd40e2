// Takes a tile's sums to D, a column of vectors at a time. A column has `rows` vectors, at most a
// strip's, which lie `pitch` vectors apart. `row` and `col` count from the tile's corner.
//
// Takes: D_COL_DIMS, D_ROW_DIMS, LANES
//   D_TAKES_VALUES     whether D's type is `real`, so that finished values are stored as they are
//   D_TAKES_NARROW     whether write_narrow.cl can store them
//   D_TAKES_SQUARES    whether a square may be transposed and stored along m
//   HAS_REDUCE_KERNEL  whether split tiles go to the workspace, for reduce.cl
// Gives: partial_sums(), finish_column(), store_sums()

INLINE global sum_t *partial_sums(const Call *call, const Tile *tile, int slot, int row, int col) {
    return (global sum_t *)call->partials + ((long)slot * tile->height + row) * tile->width + col;
}

// The epilogue works on an array of its own. In `values`, which becomes a vector, each lane must be
// written only once: LLVM 15's vectoriser can loop forever on a lane that is written again.
INLINE void finish_sums(const Call *call, Place place, SumVector vector, real *values) {
    sum_t sums[LANES];
    LANES_AT(private, sum_t, sums) = vector;
    real finished[LANES];
    finish_run(call, place, sums, finished);
    FOR_EACH (i, LANES) values[i] = finished[i];
}

// Whether LANES indices of an axis, from `first`, are inside it and adjacent in D.
INLINE bool are_adjacent_in_d(const Axis *axis, const offset_t *strides, int dims, int first) {
    if (dims == 0 || strides[0] != 1 || first + LANES > axis->length) return false;
    if (dims == 1 || axis_digits(axis, dims, first).of[0] + LANES <= axis->size[0].value)
        return true;
    offset_t start = axis_offset(axis, strides, dims, first);
    ROLLED
    for (int i = 1; i < LANES; i++) {
        if (axis_offset(axis, strides, dims, first + i) - start != i) return false;
    }
    return true;
}

#if D_TAKES_VALUES
// For a D that does not lie along n, and for its edge.
INLINE void write_by_columns(const Call *call, Place corner, int rows, real values[][LANES]) {
    global real *d = (global real *)d_address(call, d_batch_offset(call, corner.batch));
    int cols = min(call->n.length - corner.col, LANES);
#if D_TAKES_SQUARES
    if (rows == LANES && are_adjacent_in_d(&call->m, call->d_tensor.row, D_ROW_DIMS, corner.row)) {
        Vector square[LANES];
        FOR_EACH (r, LANES) square[r] = LANES_AT(private, real, values[r]);
        transpose(square);
        FOR_EACH (c, LANES) LANES_AT(private, real, values[c]) = square[c];
        d += d_row_offset(call, corner.row);
        ROLLED
        for (int c = 0; c < cols; c++) {
            LANES_AT(global, real, d + d_col_offset(call, corner.col + c)) =
                LANES_AT(private, real, values[c]);
        }
        return;
    }
#endif
    offset_t down[STRIP_ROWS];
    ROLLED
    for (int r = 0; r < rows; r++) down[r] = d_row_offset(call, corner.row + r);
    ROLLED
    for (int c = 0; c < cols; c++) {
        global real *column = d + d_col_offset(call, corner.col + c);
        FOR_EACH (r, STRIP_ROWS) {
            if (r < rows) column[down[r]] = values[r][c];
        }
    }
}
#endif

INLINE void finish_column(const Call *call, const Tile *tile, int row, int rows, int col,
                          const SumVector *sums, int pitch) {
    Place corner = {tile->batch, tile->row + row, tile->col + col};
#if D_TAKES_VALUES
    real kept[STRIP_ROWS][LANES] __attribute__((aligned(CACHE_LINE_BYTES)));
#endif
    bool adjacent = are_adjacent_in_d(&call->n, call->d_tensor.col, D_COL_DIMS, corner.col);
    ROLLED
    for (int r = 0; r < rows; r++) {
        Place place = {corner.batch, corner.row + r, corner.col};
        real values[LANES];
        finish_sums(call, place, sums[r * pitch], values);
        global uchar *to = d_address(call, d_offset(call, place.batch, place.row, place.col));
#if D_TAKES_VALUES
        if (adjacent)
            LANES_AT(global, real, to) = LANES_AT(private, real, values);
        else
            LANES_AT(private, real, kept[r]) = LANES_AT(private, real, values);
#elif D_TAKES_NARROW
        if (adjacent)
            write_narrow(to, values);
        else
            write_run(call, place, values);
#else
        write_run(call, place, values);
#endif
    }
#if D_TAKES_VALUES
    if (!adjacent) write_by_columns(call, corner, rows, kept);
#endif
}

INLINE_RAW void store_sums(const Call *call, const Work *work, const Tile *tile, int row, int col,
                           const SumVector *sums, int pitch) {
    int rows = min(tile->rows - row, (int)STRIP_ROWS);
    if (!HAS_REDUCE_KERNEL || work->split == WHOLE) {
        finish_column(call, tile, row, rows, col, sums, pitch);
        return;
    }
    ROLLED
    for (int r = 0; r < rows; r++) {
        global sum_t *part = partial_sums(call, tile, work->slot, row + r, col);
        LANES_AT(global, sum_t, part) = sums[r * pitch];
    }
}
