// Multiplies local tiles on NVIDIA's tensor cores, with mma.sync. The contract is in tile.cl.
//
// Takes: ACC_ROWS, ACC_RUNS, A_TILE_BYTES, B_TILE_BYTES, LANES, PLANES, PROMOTE
// Gives: Fragments, mma_read(), mma_multiply()

enum { BLOCKS_M = ACC_ROWS / 2, BLOCKS_N = ACC_RUNS * RUN_BLOCKS };

typedef struct {
    fragment_t a[BLOCKS_M][PLANES][4], b[PLANES][2 * BLOCKS_N];
} Fragments;

// tf32x3 has three products, and adds the two small ones first. The fourth, low times low, is below
// f32's precision.
INLINE void multiply_block(acc_t *acc, const Fragments *from, int block, int run) {
#if PROMOTE
    fresh_t into[LANE_ACCUMULATORS] = {0, 0, 0, 0};
#else
    acc_t *into = acc;
#endif
    if (PLANES > 1) {
        mma_sync(into, from->a[block][PLANES - 1], &from->b[0][2 * run]);
        mma_sync(into, from->a[block][0], &from->b[PLANES - 1][2 * run]);
    }
    mma_sync(into, from->a[block][0], &from->b[0][2 * run]);
    FOR_EACH (i, LANE_ACCUMULATORS) {
        if (PROMOTE) acc[i] = promoted(acc[i], into[i]);
    }
}

INLINE void mma_read(Fragments *to, const local uchar *a_tile, const local uchar *b_tile, uint item,
                     int slice, int k) {
    int a_start = a_moved_offset(a_lane_offset(item % LANES), warp_row(item), slice * SLICE_K);
    int b_start = b_moved_offset(b_lane_offset(item % LANES), warp_col(item), slice * SLICE_K);
    // Unless these are hidden from it, the compiler keeps the address of every load in a register.
    if (USES_F64_MMA) PTX("" : "+r"(a_start), "+r"(b_start));
    FOR_EACH (plane, PLANES) {
        FOR_EVERY (run, BLOCKS_N, 2)
            b_read_fragments(&to->b[plane][2 * run], b_tile + plane * B_TILE_BYTES, b_start,
                             BLOCK_COLS * run, k);
        FOR_EACH (block, BLOCKS_M)
            a_read_fragments(to->a[block][plane], a_tile + plane * A_TILE_BYTES, a_start,
                             BLOCK_ROWS * block, k);
    }
}

INLINE void mma_multiply(acc_t *acc, Fragments *from) {
    FOR_EACH (block, BLOCKS_M)
        FOR_EACH (run, BLOCKS_N)
            multiply_block(&acc[(block * BLOCKS_N + run) * LANE_ACCUMULATORS], from, block, run);
}
