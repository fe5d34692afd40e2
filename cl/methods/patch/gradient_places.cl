// The results of a weights pass (wgrad) go to the shared epilogue one at a time. In the place of a
// work-item, it is given the result's number within the tile.
//
// Takes: TILE_N
// Gives: ACCUMULATORS, acc_row(), acc_col(), acc_index()

enum { ACCUMULATORS = 1 };

INLINE int acc_row(uint result, int r) { return result / TILE_N; }
INLINE int acc_col(uint result, int run) { return result % TILE_N; }
INLINE int acc_index(int r, int run) { return 0; }
