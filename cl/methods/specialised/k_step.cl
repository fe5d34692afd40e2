// Multiplies a stage whose tiles hold operands. The contract is in parts/loop/warpgroups.cl.
//
// Takes: A_TILE_BYTES, B_IN_STAGE, B_TILE_BYTES, MMA_K, MMA_M, PLANES, PROMOTE, TILE_K
// Gives: mma_k_step()

#if PROMOTE
// The tensor cores accumulate with fewer bits than f32. So their accumulators last for one k-step,
// and are then added in full f32. tf32x3 adds its two small products first, as in sync.cl.
INLINE void mma_k_step(acc_t *acc, const local uchar *stage, int depth, int item) {
    enum { PRODUCTS = PLANES > 1 ? 3 : 1 };
    fresh_t fresh[BLOCK_ACCUMULATORS];
    FOR_EACH (block, BLOCKS_M) {
        wgmma_begin();
        FOR_EACH (turn, PRODUCTS) {
            int product = PRODUCTS - 1 - turn;
            uint a = shared_address(stage) + (product == 1) * A_TILE_BYTES;
            uint b = shared_address(stage + B_IN_STAGE) + (product == 2) * B_TILE_BYTES;
            FOR_EVERY (k, TILE_K, MMA_K)
                wgmma(fresh, a_descriptor(a, warp_row(item) + block * MMA_M, k),
                      b_descriptor(b, 0, k), k > 0 || turn > 0);
        }
        wgmma_commit();
        wgmma_await(fresh);
        FOR_EACH (i, BLOCK_ACCUMULATORS)
            acc[block * BLOCK_ACCUMULATORS + i] =
                promoted(acc[block * BLOCK_ACCUMULATORS + i], fresh[i]);
        if (block + 1 < BLOCKS_M) finish_adding(&acc[block * BLOCK_ACCUMULATORS], item);
    }
}
#else
INLINE void mma_k_step(acc_t *acc, const local uchar *stage, int depth, int item) {
    wgmma_begin();
    FOR_EVERY (k, TILE_K, MMA_K) {
        FOR_EACH (block, BLOCKS_M)
            wgmma(&acc[block * BLOCK_ACCUMULATORS],
                  a_descriptor(shared_address(stage), warp_row(item) + block * MMA_M, k),
                  b_descriptor(shared_address(stage + B_IN_STAGE), 0, k), 1);
    }
    wgmma_commit();
    WGMMA_AWAIT_ALL_BUT(MMA_K_STEPS_IN_FLIGHT);
}
#endif
