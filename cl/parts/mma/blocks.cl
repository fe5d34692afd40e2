// Where NVIDIA's matrix instructions keep their sums. In each 16 x 8 block, lane l holds columns
// 2 * (l % 4) and the next, of rows l / 4 and 8 further. The warps of a warpgroup lie one below
// another.

INLINE int acc_row(uint item, int r) {
    return warp_row(item) + r / 2 * MMA_M + item % LANES / WARP * BLOCK_ROWS +
           r % 2 * (BLOCK_ROWS / 2) + item % WARP / QUAD;
}

INLINE int acc_col(uint item, int run) {
    return warp_col(item) + run * BLOCK_COLS + item % QUAD * ACC_RUN;
}
INLINE int acc_index(int r, int run) {
    return (r / 2 * ACC_RUNS + run) * LANE_ACCUMULATORS + r % 2 * ACC_RUN;
}

// The instruction's own sums, and how they join the lasting ones under PROMOTE.
#if PROMOTES_TO_INTEGERS
typedef float fresh_t;
#define INTEGER_SHIFTER 0x1.8p23f

// Up to 64 products stay below 2^22, so this addition leaves their sum in the fraction's bits.
INLINE acc_t promoted(acc_t sum, fresh_t fresh) {
    return as_int((uint)sum + as_uint(fresh + INTEGER_SHIFTER) - as_uint(INTEGER_SHIFTER));
}
#else
typedef acc_t fresh_t;

INLINE acc_t promoted(acc_t sum, fresh_t fresh) { return sum + fresh; }
#endif
