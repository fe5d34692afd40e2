// A block is a stretch of k. Its part of B is packed into panels that stay in the L2 cache. A patch
// is the accumulators of one strip of rows and one panel.
//
// Takes: LANES
// Gives: PATCH_VECTORS, Block, panel_of(), keep_patch()

enum { PATCH_VECTORS = STRIP_ROWS * PANEL_VECTORS };

typedef struct {
    int k, depth;
    bool is_first, is_last; // of its tile
    int panel_count, pitch;
    Vector *panels;
    Tile next; // the block that the core will probably work on next, for prefetching
} Block;

INLINE Vector *panel_of(const Block *block, int panel) {
    return block->panels + panel * round_up(block->depth, LANES) * block->pitch;
}

// Whether vector `i` lies in the first `rows` rows and `vectors` columns of a patch. Loops run over
// the whole patch with this test, because a loop up to `vectors` may lose its unroll pragma before
// it is inlined.
INLINE bool is_in_part(int i, int rows, int vectors) {
    return i / PANEL_VECTORS < rows && i % PANEL_VECTORS < vectors;
}

// Adds the accumulators to the patch, or sets it in a tile's first block. `rows` and `vectors` are
// constants.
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
