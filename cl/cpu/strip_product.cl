// A strip part multiplies STRIP_ROWS rows of a tile with the packed block of B:
//   DEEPEST_BLOCK                          the most of k that it takes at once
//   start_block(call, &block, &strips)
//   multiply_strip(call, tile, &block, &strips, row, patches)   in order of rows
// Each panel of B gives a patch of sums, row by row, which is added to unless the block is the
// first. This one is the ordinary product: a strip stays in the first cache while it meets every
// panel.

enum { DEEPEST_BLOCK = A_IN_PLACE ? B_BLOCK_VECTORS : BLOCK_DEPTH };

typedef struct {
    Vector packed[A_IN_PLACE ? 1 : A_BLOCK_ROWS * A_BLOCK_PITCH];
} Strips;

// Rows of factors, adjacent along k: in A itself, or in its packed block.
#if A_IN_PLACE
typedef const global wide_t *StripRow;
#else
typedef const wide_t *StripRow;
#endif

INLINE void start_block(const Call *call, const Block *block, Strips *strips) {}

INLINE void find_strip(const Call *call, const Tile *tile, const Block *block, Strips *strips,
                       int row, StripRow *strip) {
    int rows = tile->rows - row;
#if A_IN_PLACE
    FOR_EACH (r, STRIP_ROWS) {
        a_Part part = a_row_part(call, tile->batch, tile->row + row + min(r, rows - 1));
        strip[r] = (StripRow)a_address(call, part.offset + block->k);
    }
#else
    int within = row % A_BLOCK_ROWS;
    if (within == 0)
        a_pack(call, tile->batch, tile->row + row, min(rows, A_BLOCK_ROWS), block->k, block->depth,
               strips->packed);
    FOR_EACH (r, STRIP_ROWS)
        strip[r] = (StripRow)(strips->packed + (within + min(r, rows - 1)) * A_BLOCK_PITCH);
#endif
}

// The first `rows` rows and `vectors` columns of a patch; both are constants.
INLINE void multiply_patch(const StripRow *strip, const Block *block, const Vector *panel, int rows,
                           int vectors, Vector *patch) {
    Vector sums[PATCH_VECTORS];
    FOR_EACH (i, PATCH_VECTORS) sums[i] = 0;
    FOR_EVERY (byte, sizeof sums, LINE_BYTES) fetch_ahead((size_t)patch + byte);
    _Pragma("unroll 4") for (long k = 0; k < block->depth; k++) {
        FOR_EACH (r, rows) {
            Vector a = strip[r][k], *row = &sums[r * PANEL_VECTORS];
            FOR_EACH (v, vectors)
                row[v] = vector_multiply_add(a, panel[k * PANEL_VECTORS + v], row[v]);
        }
    }
    keep_patch(block, sums, patch);
}

// Inlined, these lose vector registers to the code around them, and half their speed.
#define PATCH_FUNCTION(name, rows, vectors)                                                        \
    APART void name(const StripRow *strip, const Block *block, const Vector *panel,                \
                    Vector *patch) {                                                               \
        multiply_patch(strip, block, panel, rows, vectors, patch);                                 \
    }
enum { FEW_ROWS = (STRIP_ROWS + 1) / 2, FEW_VECTORS = (PANEL_VECTORS + 1) / 2 };
PATCH_FUNCTION(multiply_whole_patch, STRIP_ROWS, PANEL_VECTORS)
PATCH_FUNCTION(multiply_low_patch, FEW_ROWS, PANEL_VECTORS)
PATCH_FUNCTION(multiply_narrow_patch, STRIP_ROWS, FEW_VECTORS)

// A block's piece of a row is too short for the processor to see it coming.
INLINE void fetch_row_ahead(const Call *call, const Tile *tile, const Block *block, int row) {
    size_t start = (size_t)a_address(call, a_row_part(call, tile->batch, row).offset + block->k);
    FOR_EVERY (byte, BLOCK_DEPTH * FACTOR_BYTES, LINE_BYTES) fetch_ahead(start + byte);
}

INLINE void multiply_strip(const Call *call, const Tile *tile, const Block *block, Strips *strips,
                           int row, Vector *patches) {
    StripRow strip[STRIP_ROWS];
    find_strip(call, tile, block, strips, row, strip);
    ROLLED for (int p = 0; p * PANEL_COLS < tile->cols; p++) {
        const Vector *panel = panel_of(block, p);
        Vector *patch = patches + p * PATCH_VECTORS;
        if (A_IN_PLACE && p < STRIP_ROWS)
            fetch_row_ahead(call, tile, block, tile->row + row + STRIP_ROWS + p);
        if (tile->cols - p * PANEL_COLS <= FEW_VECTORS * LANES)
            multiply_narrow_patch(strip, block, panel, patch);
        else if (tile->rows - row <= FEW_ROWS)
            multiply_low_patch(strip, block, panel, patch);
        else
            multiply_whole_patch(strip, block, panel, patch);
    }
}
