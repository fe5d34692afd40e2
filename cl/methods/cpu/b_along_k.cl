// add_block() for a B that lies along k. Each column is multiplied lane by lane with the rows of A,
// and the lanes are added up at the end. The contract is in b_along_n.cl.
//
// Takes: A_PACKED_PITCH, BLOCK_DEPTH, B_BITS, B_READS_VECTORS, B_RUNS_ARE_EVEN, B_SHARING_LANES,
// LANES, WARPS_N
// Gives: add_block()

enum { LINES_AT_ONCE = WARPS_N < LANES ? WARPS_N : LANES };

// For each of LANES columns and each row, a vector of accumulators.
typedef Vector Products[LANES][STRIP_ROWS];

#if B_RUNS_ARE_EVEN && B_READS_VECTORS
INLINE int whole_runs(int depth) { return depth / LANES; }

// Multiplies the whole runs of LINES_AT_ONCE columns side by side, and prefetches the next columns.
INLINE void start_columns(const Call *call, int batch, int col, int k, int depth,
                          const Vector *a_block, Vector products[][STRIP_ROWS]) {
    b_Part lines[LINES_AT_ONCE];
    b_Quantisers quantisers[LINES_AT_ONCE];
    Vector acc[LINES_AT_ONCE][STRIP_ROWS];
    FOR_EACH (c, LINES_AT_ONCE) {
        lines[c] = b_row_part(call, batch, col + c);
        quantisers[c] = b_no_quantisers();
        FOR_EACH (r, STRIP_ROWS) acc[c][r] = 0;
    }
    long onward = b_row_part(call, batch, col + LINES_AT_ONCE).offset - lines[0].offset;
    ROLLED
    for (int i = 0; i < whole_runs(depth); i++) {
        int first = k + i * LANES;
        if (i == 0 || (uint)first % B_SHARING_LANES == 0)
            FOR_EACH (c, LINES_AT_ONCE)
                quantisers[c] = b_quantisers(call, batch, first, lines[c].index);
        if (i * LANES * B_BITS % (8 * CACHE_LINE_BYTES) == 0)
            FOR_EACH (c, LINES_AT_ONCE)
                fetch_ahead((size_t)b_address(call, lines[c].offset) +
                            (onward + first) * B_BITS / 8);
        FOR_EACH (c, LINES_AT_ONCE) {
            Vector b = b_dequantised(b_elements(call, lines[c].offset, first), &quantisers[c]);
            FOR_EACH (r, STRIP_ROWS)
                acc[c][r] = vector_multiply_add(a_block[r * A_PACKED_PITCH + i], b, acc[c][r]);
        }
    }
    FOR_EACH (c, LINES_AT_ONCE) {
        FOR_EACH (r, STRIP_ROWS) products[c][r] = acc[c][r];
    }
}
#else
INLINE int whole_runs(int depth) { return 0; }

INLINE void start_columns(const Call *call, int batch, int col, int k, int depth,
                          const Vector *a_block, Vector products[][STRIP_ROWS]) {
    FOR_EACH (c, LINES_AT_ONCE) {
        FOR_EACH (r, STRIP_ROWS) products[c][r] = 0;
    }
}
#endif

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
