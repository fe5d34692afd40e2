// The fast part of b_along_k.cl:
//   whole_runs(depth)   how many runs of each column it takes
//   start_columns(call, batch, col, k, depth, a_block, products)   sets the products of
//                       LINES_AT_ONCE columns
//
// Takes: A_PACKED_PITCH, B_BITS, B_READS_VECTORS, B_RUNS_ARE_EVEN, B_SHARING_LANES, LANES, WARPS_N
// Gives: LINES_AT_ONCE, whole_runs(), start_columns()

enum { LINES_AT_ONCE = WARPS_N < LANES ? WARPS_N : LANES };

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
