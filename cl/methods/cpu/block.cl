// A stretch of k, with its part of B packed into panels that stay in the second cache.

enum { PATCH_VECTORS = STRIP_ROWS * PANEL_VECTORS }; // the sums of one strip and one panel

typedef struct {
    int k, depth;
    bool is_first, is_last; // of its tile
    int pitch;              // of the panels
    const Vector *panels;
    Tile next; // what the core will probably work on next, with the k and depth of one block
} Block;

INLINE const Vector *panel_of(const Block *block, int panel) {
    return block->panels + panel * round_up(block->depth, LANES) * block->pitch;
}

// Whether a vector is in the first `rows` rows and `vectors` columns of a patch. A loop with this
// test is sure to be unrolled, where one up to `vectors` may lose its pragma before it is inlined.
INLINE bool is_in_part(int i, int rows, int vectors) {
    return i / PANEL_VECTORS < rows && i % PANEL_VECTORS < vectors;
}

// `rows` and `vectors` are constants.
INLINE_RAW void keep_patch(const Block *block, Vector *acc, int rows, int vectors, Vector *patch) {
    if (!block->is_first) {
        FOR_EACH (i, PATCH_VECTORS) {
            if (is_in_part(i, rows, vectors)) acc[i] = vector_add(acc[i], patch[i]);
        }
    }
    FOR_EACH (i, PATCH_VECTORS) {
        if (is_in_part(i, rows, vectors)) patch[i] = acc[i];
    }
}
