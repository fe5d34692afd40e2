// In the place of columns.cl, where B's scales or zero points change along k. Columns side by side
// would keep too many of those in registers. So it decodes them all first, and then takes one
// column after another.
//
// Takes: A_PACKED_PITCH, B_BITS, B_SCALES_ELEMENTS, B_SHARING_LANES, B_TYPE, HAS_B_ZERO, LANES
//   RUNS_TOGETHER  in one turn of the loop. They share their quantisers, and k starts at a turn
// Gives: LINES_AT_ONCE, whole_runs(), start_columns()

enum {
    LINES_AT_ONCE = LANES,
    CHAINS = STRIP_ROWS == 1 ? 4 : 2, // of multiply-adds, each of which waits for the one before
};

typedef struct {
    uint first_group;
#if B_SCALES_ELEMENTS
    b_scale_List scales;
#endif
#if HAS_B_ZERO
    b_zero_List zeros;
#endif
} Lists;

INLINE int whole_runs(int depth) { return depth / (RUNS_TOGETHER * LANES) * RUNS_TOGETHER; }

INLINE b_Quantisers listed_quantisers(Lists *lists, int column, uint k) {
    int group = k / B_SHARING_LANES - lists->first_group;
    b_Quantisers quantisers = b_no_quantisers();
#if B_SCALES_ELEMENTS
    quantisers.scale = *b_scale_listed(&lists->scales, column, group);
#endif
#if HAS_B_ZERO
    quantisers.zero = *b_zero_listed(&lists->zeros, column, group);
#endif
    return quantisers;
}

// `elements` start at `k`, and so do those at `onward`, which are prefetched.
INLINE void start_column(const global uchar *elements, size_t onward, Lists *lists, int column,
                         int k, int runs, const Vector *a_block, Vector *products) {
    enum { RUN_BYTES = LANES * B_BITS / 8 };
    Vector acc[CHAINS][STRIP_ROWS];
    FOR_EACH (i, CHAINS * STRIP_ROWS) acc[i / STRIP_ROWS][i % STRIP_ROWS] = 0;
    ROLLED
    for (long run = 0; run < runs; run += RUNS_TOGETHER) {
        b_Quantisers quantisers = listed_quantisers(lists, column, k + run * LANES);
        FOR_EVERY (byte, RUNS_TOGETHER * RUN_BYTES, CACHE_LINE_BYTES)
            fetch_ahead(onward + run * RUN_BYTES + byte);
        FOR_EACH (i, RUNS_TOGETHER) {
            Vector b = DECODE_VECTOR(B_TYPE, elements + run * RUN_BYTES, i * LANES);
            b = b_dequantised(b, &quantisers);
            Vector *chain = acc[i % CHAINS];
            FOR_EACH (r, STRIP_ROWS)
                chain[r] = vector_multiply_add(a_block[r * A_PACKED_PITCH + run + i], b, chain[r]);
        }
    }
    FOR_EACH (r, STRIP_ROWS) {
        products[r] = acc[0][r];
        FOR_EACH (c, CHAINS - 1) products[r] = vector_add(products[r], acc[c + 1][r]);
    }
}

INLINE void start_columns(const Call *call, int batch, int col, int k, int depth,
                          const Vector *a_block, Vector products[][STRIP_ROWS]) {
    enum { COLUMNS_AHEAD = 2 };
    Lists lists;
    lists.first_group = (uint)k / B_SHARING_LANES;
    int runs = whole_runs(depth);
    int groups = runs ? (uint)(k + runs * LANES - 1) / B_SHARING_LANES + 1 - lists.first_group : 0;
#if B_SCALES_ELEMENTS
    b_scale_list(call, batch, col, lists.first_group, groups, &lists.scales);
#endif
#if HAS_B_ZERO
    b_zero_list(call, batch, col, lists.first_group, groups, &lists.zeros);
#endif
    ROLLED
    for (int c = 0; c < LANES; c++) {
        offset_t line = b_row_part(call, batch, col + c).offset + k;
        offset_t onward = b_row_part(call, batch, col + c + COLUMNS_AHEAD).offset + k;
        start_column(b_address(call, line), (size_t)b_address(call, onward), &lists, c, k,
                     col + c < call->n.length ? runs : 0, a_block, products[c]);
    }
}
