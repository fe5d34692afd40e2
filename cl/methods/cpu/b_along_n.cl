// add_block(call, tile, k, depth, a_block, acc) adds `depth` of k to the accumulators of rows.cl,
// with A packed and B read where it lies. This variant is for a B that lies along n. It scales
// several lines of B at a time, and adds them to each row.
//
// Takes: A_PACKED_PITCH, B_BITS, B_READS_VECTORS, B_RUNS_ARE_EVEN, B_SHARING_LINES, LANES
//   LINES_FOR_A_RUN  how many lines that is, if B's runs are listed
// Gives: add_block()

// Memory is fastest with a few lines at once. But a listed run takes long to find, so more lines
// share it.
enum { LINES_AT_ONCE = B_RUNS_ARE_EVEN ? 8 : LINES_FOR_A_RUN };

#if B_RUNS_ARE_EVEN && B_READS_VECTORS && B_SHARING_LINES >= 8
// The whole vectors of LINES_AT_ONCE lines that share their quantisers. Gives how many it took.
INLINE int add_whole_vectors(const Call *call, const Tile *tile, const b_Part *lines,
                             offset_t onward, const wide_t *a, Vector acc[][STRIP_ROWS]) {
    if (lines[0].index % LINES_AT_ONCE) return 0;
    offset_t start = b_row_part(call, tile->batch, tile->col).offset;
    int vectors = tile->cols / LANES;
    ROLLED
    for (int v = 0; v < vectors; v++) {
        offset_t along = start + v * LANES;
        b_Quantisers quantisers =
            b_quantisers(call, tile->batch, tile->col + v * LANES, lines[0].index);
        if (v * LANES * B_BITS % (8 * CACHE_LINE_BYTES) == 0)
            FOR_EACH (j, LINES_AT_ONCE)
                fetch_ahead((size_t)b_address(call, lines[j].offset + along + onward));
        Vector column[STRIP_ROWS];
        FOR_EACH (r, STRIP_ROWS) column[r] = acc[v][r];
        FOR_EACH (j, LINES_AT_ONCE) {
            Vector b = b_dequantised(b_elements(call, lines[j].offset, along), &quantisers);
            FOR_EACH (r, STRIP_ROWS)
                column[r] = vector_multiply_add(a[r * A_PACKED_PITCH * LANES + j], b, column[r]);
        }
        FOR_EACH (r, STRIP_ROWS) acc[v][r] = column[r];
    }
    return vectors;
}
#else
INLINE int add_whole_vectors(const Call *call, const Tile *tile, const b_Part *lines,
                             offset_t onward, const wide_t *a, Vector acc[][STRIP_ROWS]) {
    return 0;
}
#endif

INLINE void add_lines(const Call *call, const Tile *tile, int k, int count, const wide_t *a,
                      Vector acc[][STRIP_ROWS]) {
    b_Part lines[LINES_AT_ONCE];
    ROLLED
    for (int j = 0; j < count; j++) lines[j] = b_k_part(call, k + j);
    offset_t onward = b_col_offset(call, k + LINES_AT_ONCE) - lines[0].offset;
    int done = count == LINES_AT_ONCE ? add_whole_vectors(call, tile, lines, onward, a, acc) : 0;
    ROLLED
    for (int v = done; v * LANES < tile->cols; v++) {
        b_Run run;
        b_find_run(call, tile->batch, tile->col + v * LANES, &run);
        b_Quantisers quantisers = b_no_quantisers();
        Vector column[STRIP_ROWS];
        FOR_EACH (r, STRIP_ROWS) column[r] = acc[v][r];
        ROLLED
        for (int j = 0; j < count; j++) {
#if B_RUNS_ARE_EVEN
            fetch_ahead((size_t)b_address(call, run.offset + lines[j].offset + onward));
#endif
            Vector b = b_read(call, tile->batch, &run, lines[j], &quantisers);
            FOR_EACH (r, STRIP_ROWS)
                column[r] = vector_multiply_add(a[r * A_PACKED_PITCH * LANES + j], b, column[r]);
        }
        FOR_EACH (r, STRIP_ROWS) acc[v][r] = column[r];
    }
}

INLINE_RAW void add_block(const Call *call, const Tile *tile, int k, int depth,
                          const Vector *a_block, Vector acc[][STRIP_ROWS]) {
    ROLLED
    for (int j = 0; j < depth; j += LINES_AT_ONCE) {
        add_lines(call, tile, k + j, min(depth - j, (int)LINES_AT_ONCE),
                  (const wide_t *)a_block + j, acc);
    }
}
