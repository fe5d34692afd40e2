// add_block(call, tile, k, depth, a_block, sums) adds the products of `depth` of k to the tile's
// sums, with A packed and B read where it lies. This one is for a B that lies along n: several of
// its lines at a time are scaled and added to the rows of sums.

enum { STREAMS = WARPS_N };

// `count` is a constant.
INLINE void add_lines(const Call *call, const Tile *tile, const b_Run *runs, int k, int count,
                      const wide_t *a, Vector sums[][ROW_VECTORS]) {
    b_Part lines[STREAMS];
    Vector factors[STRIP_ROWS][STREAMS];
    FOR_EACH (j, count) {
        lines[j] = b_k_part(call, k + j);
        FOR_EACH (r, STRIP_ROWS) factors[r][j] = a[r * A_BLOCK_PITCH * LANES + j];
    }
    ROLLED for (int i = 0; i * LANES < tile->cols; i++) {
        Vector b[STREAMS];
        b_read_lines(call, tile->batch, &runs[i], lines, count, b);
        FOR_EACH (r, STRIP_ROWS) {
            Vector sum = sums[r][i];
            FOR_EACH (j, count) sum = vector_multiply_add(factors[r][j], b[j], sum);
            sums[r][i] = sum;
        }
    }
}

INLINE void add_block(const Call *call, const Tile *tile, int k, int depth, const Vector *a_block,
                      Vector sums[][ROW_VECTORS]) {
    b_Run runs[ROW_VECTORS];
    ROLLED for (int i = 0; i * LANES < tile->cols; i++) {
        runs[i] = b_run(call, tile->batch, tile->col + i * LANES);
    }
    const wide_t *a = (const wide_t *)a_block;
    int j = 0;
    for (; j + STREAMS <= depth; j += STREAMS)
        add_lines(call, tile, runs, k + j, STREAMS, a + j, sums);
    ROLLED for (; j < depth; j++) add_lines(call, tile, runs, k + j, 1, a + j, sums);
}
