// Where a warp's part of a k-step starts.
//
// Takes: TILE_K
// Gives: Corner, corner_of()

typedef struct {
    int batch, row, col, k;
} Corner;

INLINE Corner corner_of(const Work *work, int k_step, uint warp) {
    return (Corner){work->batch, work->row, work->col, k_step * TILE_K + warp * WARP_K};
}
