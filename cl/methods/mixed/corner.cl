// Where a warp's slot of weights in a block format starts, and how much of k it holds.
//
// Takes: nothing
// Gives: WARP_K, Corner

enum { WARP_K = 256 };

typedef struct {
    int batch, row, col, k;
} Corner;
