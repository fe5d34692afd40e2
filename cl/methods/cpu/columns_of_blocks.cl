// In the place of columns.cl, where B has a block format. It takes one column after another, and a
// whole block in each turn, so that every field lies at a constant place.
//
// Takes: A_PACKED_PITCH, B_BLOCK_BYTES, B_BLOCK_GROUP, B_BLOCK_GROUPS, B_BLOCK_LENGTH, B_MIN_SIGN,
// B_SCALE_IS_POWER, B_SUB_SCALE, LANES
// Gives: LINES_AT_ONCE, whole_runs(), start_columns()

enum {
    LINES_AT_ONCE = LANES,
    BLOCK_RUNS = B_BLOCK_LENGTH / LANES,
    GROUP_RUNS = B_BLOCK_GROUP / LANES,
    CHAINS = STRIP_ROWS == 1 ? 4 : 2, // of multiply-adds, each of which waits for the one before
    // The scales of this many blocks are decoded before their codes, which then find them in
    // memory.
    BLOCKS_AT_ONCE = 1024 / B_BLOCK_LENGTH,
};

typedef struct {
    float scales[B_BLOCK_GROUPS], addends[B_BLOCK_GROUPS];
} BlockScales;

INLINE int whole_runs(int depth) { return depth / LANES; }

// The sub-scales or the sub-mins of eight groups, whose heads hold four each.
INLINE float8 eight_sub_scales(const b_Head *heads, int group, bool are_mins) {
    uint early = b_sub_scales(&heads[0], group, are_mins),
         late = b_sub_scales(&heads[1], group + 4, are_mins);
    uchar8 bytes = as_uchar8((ulong)late << 32 | early);
    return (float8)(bytes.s0, bytes.s1, bytes.s2, bytes.s3, bytes.s4, bytes.s5, bytes.s6, bytes.s7);
}

// PoCL converts a single f16 with branches, but a vector with one instruction.
INLINE float2 scale_and_min(const b_Head *head) {
    if (B_SCALE_IS_POWER) return b_block_scales(head);
    Codes halves = (Codes)head->start.x;
    halves.s1 >>= 16;
    float2 stored = halves_to_floats(halves).s01;
    return (float2)(stored.x, B_MIN_SIGN ? B_MIN_SIGN * stored.y : 0);
}

INLINE void decode_scales(const global uchar *block, BlockScales *to) {
#if B_BLOCK_GROUPS == 1
    b_Head head;
    b_load_head(&head, block, 0, 1);
    float2 scales = scale_and_min(&head);
    to->scales[0] = scales.x;
    to->addends[0] = scales.y - B_RUN_ZERO * scales.x;
#else
    FOR_EVERY (group, B_BLOCK_GROUPS, 8) {
        b_Head heads[2];
        FOR_EACH (i, 2) b_load_head(&heads[i], block, group + 4 * i, 4);
        float2 scales = scale_and_min(heads);
        float8 eight = (eight_sub_scales(heads, group, false) - B_SUB_SCALE.zero) * scales.x;
        UNALIGNED(private, float8, to->scales + group) = eight;
        UNALIGNED(private, float8, to->addends + group) =
            B_MIN_SIGN ? eight_sub_scales(heads, group, true) * scales.y : eight * -B_RUN_ZERO;
    }
#endif
}

INLINE void add_block_of_b(const global uchar *block, const BlockScales *scales, const Vector *a,
                           Vector acc[][STRIP_ROWS]) {
    FOR_EACH (run, BLOCK_RUNS) {
        b_Quantisers quantisers = {scales->scales[run / GROUP_RUNS],
                                   scales->addends[run / GROUP_RUNS]};
        Vector b = b_dequantised(b_codes(block, run * LANES), &quantisers);
        Vector *chain = acc[run % CHAINS];
        FOR_EACH (r, STRIP_ROWS)
            chain[r] = vector_multiply_add(a[r * A_PACKED_PITCH + run], b, chain[r]);
    }
}

// The blocks at `onward` are prefetched.
INLINE void start_column(const global uchar *column, size_t onward, int blocks,
                         const Vector *a_block, Vector *products) {
    Vector acc[CHAINS][STRIP_ROWS];
    FOR_EACH (i, CHAINS * STRIP_ROWS) acc[i / STRIP_ROWS][i % STRIP_ROWS] = 0;
    ROLLED
    for (long first = 0; first < blocks; first += BLOCKS_AT_ONCE) {
        BlockScales scales[BLOCKS_AT_ONCE];
        long end = min(first + BLOCKS_AT_ONCE, (long)blocks);
        ROLLED
        for (long i = first; i < end; i++)
            decode_scales(column + i * B_BLOCK_BYTES, &scales[i - first]);
        ROLLED
        for (long i = first; i < end; i++) {
            FOR_EVERY (byte, B_BLOCK_BYTES, CACHE_LINE_BYTES)
                fetch_ahead(onward + i * B_BLOCK_BYTES + byte);
            add_block_of_b(column + i * B_BLOCK_BYTES, &scales[i - first], a_block + i * BLOCK_RUNS,
                           acc);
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
    ROLLED
    for (int c = 0; c < LANES; c++) {
        offset_t line = b_row_part(call, batch, col + c).offset + k;
        offset_t onward = b_row_part(call, batch, col + c + COLUMNS_AHEAD).offset + k;
        start_column(b_address(call, line), (size_t)b_address(call, onward),
                     col + c < call->n.length ? depth / B_BLOCK_LENGTH : 0, a_block, products[c]);
    }
}
