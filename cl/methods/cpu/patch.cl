// The register tile: STRIP_ROWS rows of A times a panel of B, or a smaller one at an edge.

// Rows of factors, adjacent along k: in A itself, or in its packed block.
#if A_IN_PLACE
typedef const global wide_t *StripRow;
#else
typedef const wide_t *StripRow;
#endif

enum { TURN_STEPS = PANEL_VECTORS >= 4 ? 2 : 4 }; // of k, in one turn of the loop

INLINE_RAW void multiply_step(const StripRow *strip, long k, const Vector *line, int rows,
                              int vectors, Vector *sums) {
    Vector b[PANEL_VECTORS];
    FOR_EACH (v, PANEL_VECTORS) {
        if (v < vectors) b[v] = line[v];
    }
    FOR_EACH (r, STRIP_ROWS) {
        if (r >= rows) continue;
        Vector a = strip[r][k], *row = sums + r * PANEL_VECTORS;
        FOR_EACH (v, PANEL_VECTORS) {
            if (v < vectors) row[v] = vector_multiply_add(a, b[v], row[v]);
        }
    }
}

// `rows` and `vectors` are constants.
INLINE_RAW void multiply_part(const StripRow *strip, const Block *block, const Vector *panel,
                              int rows, int vectors, Lookahead *ahead, Vector *patch) {
    Vector sums[PATCH_VECTORS];
    FOR_EACH (i, PATCH_VECTORS) sums[i] = 0;
    long pitch = vectors == PANEL_VECTORS && PANEL_VECTORS <= 4 ? PANEL_VECTORS : block->pitch;
    long k = 0, depth = block->depth;
    // Only the whole tile repays the time that it takes to compile an unrolled loop.
    const int steps = rows * vectors == PATCH_VECTORS ? TURN_STEPS : 1;
    const size_t *piece = ahead->pieces + ahead->next, *end = ahead->pieces + ahead->count;
    int gap = ahead->gap * TURN_STEPS / steps, wait = 1;
    ROLLED for (; k + steps <= depth; k += steps) {
        if (--wait == 0 && piece < end) {
            fetch_piece(*piece++);
            wait = gap;
        }
        FOR_EACH (s, steps) multiply_step(strip, k + s, panel + s * pitch, rows, vectors, sums);
        panel += steps * pitch;
    }
    ROLLED for (; steps > 1 && k < depth; k++, panel += pitch) {
        multiply_step(strip, k, panel, rows, vectors, sums);
    }
    ahead->next = piece - ahead->pieces;
    keep_patch(block, sums, rows, vectors, patch);
}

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
        FOR_EVERY (byte, PATCH_VECTORS * sizeof(Vector), LINE_BYTES)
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
