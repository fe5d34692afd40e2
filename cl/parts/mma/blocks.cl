// Where NVIDIA's tensor cores keep their accumulators. In each 16 x 8 block, lane l holds columns 2
// * (l % 4) and the next, of rows l / 4 and l / 4 + 8. The warps of a warpgroup lie one below
// another. With an ACC_RUN of more than 2, this describes them after long_runs.cl.
//
// Takes: ACC_RUN, ACC_RUNS, LANES, MMA_M, MULTIPLY_INT8, PROMOTES_TO_INTEGERS
// Gives: RUN_BLOCKS, fresh_t, acc_row(), acc_col(), acc_index(), promoted()

enum { RUN_BLOCKS = ACC_RUN / 2 };

INLINE int acc_row(uint item, int r) {
    return warp_row(item) + r / 2 * MMA_M + item % LANES / WARP * BLOCK_ROWS +
           r % 2 * (BLOCK_ROWS / 2) + item % WARP / QUAD;
}

INLINE int acc_col(uint item, int run) {
    return warp_col(item) + (run * RUN_BLOCKS + item % RUN_BLOCKS) * BLOCK_COLS +
           item % QUAD / RUN_BLOCKS * ACC_RUN;
}
INLINE int acc_index(int r, int run) {
    return (r / 2 * ACC_RUNS + run) * RUN_BLOCKS * LANE_ACCUMULATORS + r % 2 * ACC_RUN;
}

// With PROMOTE, an instruction starts from zero in accumulators of type fresh_t, and promoted()
// adds its result to the lasting ones.
#if PROMOTES_TO_INTEGERS
typedef float fresh_t;
#define INTEGER_SHIFTER 0x1.8p23f

// The sum of up to 64 products stays below 2^22. Adding the shifter leaves it as an integer in the
// fraction's bits, which is cheaper than a conversion.
INLINE acc_t promoted(acc_t sum, fresh_t fresh) {
    return as_int((uint)sum + as_uint(fresh + INTEGER_SHIFTER) - as_uint(INTEGER_SHIFTER));
}
#else
#if MULTIPLY_INT8
typedef int fresh_t; // even where scales make the lasting ones floats
#else
typedef acc_t fresh_t;
#endif

INLINE acc_t promoted(acc_t sum, fresh_t fresh) { return sum + fresh; }
#endif
