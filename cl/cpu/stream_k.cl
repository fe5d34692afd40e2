// add_block() for a B that lies along k: several columns at a time are multiplied lane by lane with
// the rows of A, and the lanes are added up at the end. The contract is in stream_n.cl.

enum { STREAMS = WARPS_N };

INLINE void add_block(const Call *call, const Tile *tile, int k, int depth, const Vector *a_block,
                      Vector sums[][ROW_VECTORS]) {
    b_Run runs[BLOCK_DEPTH / LANES];
    int run_count = (depth + LANES - 1) / LANES;
    ROLLED for (int i = 0; i < run_count; i++) runs[i] = b_run(call, tile->batch, k + i * LANES);
    for (int col = 0; col < tile->cols; col += STREAMS) {
        b_Part lines[STREAMS];
        Vector products[STRIP_ROWS][STREAMS];
        FOR_EACH (c, STREAMS) {
            lines[c] = b_row_part(call, tile->batch, tile->col + col + c);
            FOR_EACH (r, STRIP_ROWS) products[r][c] = 0;
        }
        ROLLED for (int i = 0; i < run_count; i++) {
            Vector b[STREAMS];
            b_read_lines(call, tile->batch, &runs[i], lines, STREAMS, b);
            FOR_EACH (r, STRIP_ROWS) {
                Vector a = a_block[r * A_BLOCK_PITCH + i];
                FOR_EACH (c, STREAMS) products[r][c] = vector_multiply_add(a, b[c], products[r][c]);
            }
        }
        FOR_EACH (r, STRIP_ROWS) {
            wide_t *row = (wide_t *)sums[r] + col;
            FOR_EACH (c, STREAMS) row[c] = multiply_add(sum_of_lanes(products[r][c]), 1, row[c]);
        }
    }
}
