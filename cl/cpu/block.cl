// A stretch of k, with its part of B packed into panels that stay in the second cache.

enum { PATCH_VECTORS = STRIP_ROWS * PANEL_VECTORS }; // the sums of one strip and one panel

typedef struct {
    int k, depth;
    bool is_first; // of its tile
    const Vector *panels;
} Block;

INLINE const Vector *panel_of(const Block *block, int panel) {
    return block->panels + panel * round_up(block->depth, LANES) * PANEL_VECTORS;
}

INLINE void keep_patch(const Block *block, Vector *sums, Vector *patch) {
    if (!block->is_first)
        FOR_EACH (i, PATCH_VECTORS) sums[i] = vector_add(sums[i], patch[i]);
    FOR_EACH (i, PATCH_VECTORS) patch[i] = sums[i];
}
