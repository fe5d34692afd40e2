// add_block() for a B that lies along k. Each column is multiplied lane by lane with the rows of A,
// and the lanes are added up at the end. columns.cl or columns_in_groups.cl does most of each
// column, and this file the rest. The contract is in b_along_n.cl.
//
// Takes: A_PACKED_PITCH, BLOCK_DEPTH, LANES
// Gives: add_block()

// For each of LANES columns and each row, a vector of accumulators.
typedef Vector Products[LANES][STRIP_ROWS];

// Adds the runs from `first` up to `end` of one column.
INLINE void complete_column(const Call *call, int batch, int col, const b_Run *runs, int first,
                            int end, const Vector *a_block, Vector *products) {
    b_Part line = b_row_part(call, batch, col);
    b_Quantisers quantisers = b_no_quantisers();
    Vector acc[STRIP_ROWS];
    FOR_EACH (r, STRIP_ROWS) acc[r] = products[r];
    ROLLED
    for (int i = first; i < end; i++) {
        Vector b = b_read(call, batch, &runs[i], line, &quantisers);
        FOR_EACH (r, STRIP_ROWS)
            acc[r] = vector_multiply_add(a_block[r * A_PACKED_PITCH + i], b, acc[r]);
    }
    FOR_EACH (r, STRIP_ROWS) products[r] = acc[r];
}

// Lane c of the result is the sum of the lanes of column c.
INLINE Vector add_lanes(Products products, int row) {
    Vector level[LANES];
    FOR_EACH (c, LANES) level[c] = products[c][row];
    UNROLL for (int count = LANES / 2; count > 0; count /= 2) {
        FOR_EACH (i, count) level[i] = add_pairs(level[2 * i], level[2 * i + 1]);
    }
    return level[0];
}

INLINE_RAW void add_block(const Call *call, const Tile *tile, int k, int depth,
                          const Vector *a_block, Vector acc[][STRIP_ROWS]) {
    b_Run runs[BLOCK_DEPTH / LANES];
    int first = whole_runs(depth), end = vectors_in(depth);
    ROLLED
    for (int i = first; i < end; i++) b_find_run(call, tile->batch, k + i * LANES, &runs[i]);
    ROLLED
    for (int v = 0; v * LANES < tile->cols; v++) {
        Products products;
        int col = tile->col + v * LANES, cols = min(tile->cols - v * LANES, LANES);
        ROLLED
        for (int c = 0; c < LANES; c += LINES_AT_ONCE) {
            start_columns(call, tile->batch, col + c, k, c < cols ? depth : 0, a_block,
                          products + c);
        }
        ROLLED
        for (int c = 0; c < cols && first < end; c++) {
            complete_column(call, tile->batch, col + c, runs, first, end, a_block, products[c]);
        }
        ROLLED
        for (int r = 0; r < tile->rows; r++) {
            acc[v][r] = vector_add(acc[v][r], add_lanes(products, r));
        }
    }
}
