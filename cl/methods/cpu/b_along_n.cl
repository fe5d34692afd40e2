// add_block(call, tile, k, depth, a_block, acc) adds `depth` of k to the accumulators of rows.cl,
// with A packed and B read where it lies. This variant is for a B that lies along n. It scales
// several lines of B at a time, and adds them to each row.
//
// Takes: A_PACKED_PITCH, B_RUNS_ARE_EVEN, LANES
//   LINES_FOR_A_RUN  how many lines that is, if B's runs are listed
// Gives: add_block()

// Memory is fastest with a few lines at once. But a listed run takes long to find, so more lines
// share it.
enum { LINES_AT_ONCE = B_RUNS_ARE_EVEN ? 8 : LINES_FOR_A_RUN };

INLINE void add_lines(const Call *call, const Tile *tile, int k, int count, const wide_t *a,
                      Vector acc[][STRIP_ROWS]) {
    b_Part lines[LINES_AT_ONCE];
    ROLLED
    for (int j = 0; j < count; j++) lines[j] = b_k_part(call, k + j);
    offset_t onward = b_col_offset(call, k + LINES_AT_ONCE) - lines[0].offset;
    ROLLED
    for (int v = 0; v * LANES < tile->cols; v++) {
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
