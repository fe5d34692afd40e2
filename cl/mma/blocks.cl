// Where NVIDIA's matrix instructions keep their sums. In each 16 x 8 block, lane l holds columns
// 2 * (l % 4) and the next, of rows l / 4 and 8 further. The warps of a warpgroup lie one below
// another.

INLINE int acc_row(uint item, int r) {
    return warp_row(item) + r / 2 * MMA_M + item % LANES / 32 * 16 + r % 2 * 8 + item % 32 / 4;
}

INLINE int acc_col(uint item, int run) { return warp_col(item) + run * 8 + item % 4 * 2; }
INLINE int acc_index(int r, int run) { return (r / 2 * ACC_RUNS + run) * 4 + r % 2 * 2; }
