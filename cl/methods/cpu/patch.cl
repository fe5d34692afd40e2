// The microkernel, which multiplies STRIP_ROWS rows of A by a panel of B in registers. Smaller
// copies of it serve the edges.
//
// Takes:
//   A_IN_PLACE  whether A's rows are multiplied where they lie, and not packed
//   PATCH_WIDTHS, PATCH_HEIGHTS  how many sizes the host expects, since the self-check must reach
//               each
// Gives: StripRow, TURN_DEPTH, multiply_patch()

// Rows of operands, adjacent along k: in A itself, or in its packed block.
#if A_IN_PLACE
typedef const global wide_t *StripRow;
#else
typedef const wide_t *StripRow;
#endif

// The values of k, or the pairs, in one turn of the loop. With several pairs, the compiler would
// add their products to each other first, and run out of registers.
enum { TURN_DEPTH = K_IN_A_LANE > 1 ? 1 : PANEL_VECTORS >= 4 ? 2 : 4 };

INLINE_RAW void multiply_one_k(const StripRow *strip, long k, const Vector *line, int rows,
                               int vectors, Vector *acc) {
    Vector b[PANEL_VECTORS];
    FOR_EACH (v, PANEL_VECTORS) {
        if (v < vectors) b[v] = line[v];
    }
    FOR_EACH (r, STRIP_ROWS) {
        if (r >= rows) continue;
        Vector a = strip[r][k], *row = acc + r * PANEL_VECTORS;
        FOR_EACH (v, PANEL_VECTORS) {
            if (v < vectors) row[v] = lane_multiply_add(a, b[v], row[v]);
        }
    }
}

// `rows` and `vectors` are constants.
INLINE_RAW void multiply_part(const StripRow *strip, const Block *block, const Vector *panel,
                              int rows, int vectors, Lookahead *ahead, Vector *patch) {
    Vector acc[PATCH_VECTORS];
    FOR_EACH (i, PATCH_VECTORS) acc[i] = 0;
    long pitch = vectors == PANEL_VECTORS && PANEL_VECTORS <= 4 ? PANEL_VECTORS : block->pitch;
    long k = 0, depth = (block->depth + K_IN_A_LANE - 1) / K_IN_A_LANE;
    // Only the full-sized microkernel repays the time that it takes to compile an unrolled loop.
    const int unrolled = rows * vectors == PATCH_VECTORS ? TURN_DEPTH : 1;
    const size_t *stretch = ahead->stretches + ahead->next, *end = ahead->stretches + ahead->count;
    int gap = ahead->gap * TURN_DEPTH / unrolled, wait = 1;
    ROLLED
    for (; k + unrolled <= depth; k += unrolled) {
        if (--wait == 0 && stretch < end) {
            fetch_stretch(*stretch++);
            wait = gap;
        }
        FOR_EACH (s, unrolled) multiply_one_k(strip, k + s, panel + s * pitch, rows, vectors, acc);
        panel += unrolled * pitch;
    }
    ROLLED
    for (; unrolled > 1 && k < depth; k++, panel += pitch) {
        multiply_one_k(strip, k, panel, rows, vectors, acc);
    }
    ahead->next = stretch - ahead->stretches;
    keep_patch(block, acc, rows, vectors, patch);
}

STATIC_ASSERT(the_host_knows_each_part, PATCH_WIDTHS == 4 && PATCH_HEIGHTS == 3);

// Inlined, these would lose vector registers to the code around them, and half their speed.
#define DEFINE_PART(name, rows, vectors)                                                           \
    APART void name(const StripRow *strip, const Block *block, const Vector *panel,                \
                    Lookahead *ahead, Vector *patch) {                                             \
        multiply_part(strip, block, panel, rows, vectors, ahead, patch);                           \
    }
DEFINE_PART(multiply_quarter, STRIP_ROWS, PANEL_VECTORS / 4)
DEFINE_PART(multiply_half, STRIP_ROWS, PANEL_VECTORS / 2)
DEFINE_PART(multiply_three_quarters, STRIP_ROWS, PANEL_VECTORS * 3 / 4)
DEFINE_PART(multiply_third, STRIP_ROWS / 3, PANEL_VECTORS)
DEFINE_PART(multiply_two_thirds, STRIP_ROWS * 2 / 3, PANEL_VECTORS)
DEFINE_PART(multiply_whole, STRIP_ROWS, PANEL_VECTORS)

INLINE_RAW void multiply_patch(const StripRow *strip, const Block *block, const Vector *panel,
                               int rows, int vectors, Lookahead *ahead, Vector *patch) {
    if (!block->is_first)
        FOR_EVERY (byte, PATCH_VECTORS * sizeof(Vector), CACHE_LINE_BYTES)
            fetch_ahead((size_t)patch + byte);
    if (PANEL_VECTORS >= 4 && vectors <= PANEL_VECTORS / 4)
        multiply_quarter(strip, block, panel, ahead, patch);
    else if (PANEL_VECTORS >= 2 && vectors <= PANEL_VECTORS / 2)
        multiply_half(strip, block, panel, ahead, patch);
    else if (PANEL_VECTORS >= 3 && vectors <= PANEL_VECTORS * 3 / 4)
        multiply_three_quarters(strip, block, panel, ahead, patch);
    else if (rows <= STRIP_ROWS / 3)
        multiply_third(strip, block, panel, ahead, patch);
    else if (rows <= STRIP_ROWS * 2 / 3)
        multiply_two_thirds(strip, block, panel, ahead, patch);
    else
        multiply_whole(strip, block, panel, ahead, patch);
}
