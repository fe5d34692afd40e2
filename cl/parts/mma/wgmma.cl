// Hopper's wgmma, which reads swizzled local tiles by itself while the work-items go on. When
// mma_k_step() returns, the last MMA_K_STEPS_IN_FLIGHT k-steps may still be reading their tiles.
// mma_drain() waits for them.
//
// Takes: ACC_ROWS, ACC_RUNS, A_TILE_BYTES, B_TILE_BYTES, MMA_INSTRUCTION, MMA_K, MMA_M, PLANES,
// PROMOTE, TILE_K
//   PTX_BLOCK  PTX_BLOCK(acc) passes all of one instruction's accumulators to inline PTX
// Gives: BLOCKS_M, MMA_K_STEPS_IN_FLIGHT, mma_k_step(), mma_drain()

enum {
    BLOCKS_M = ACC_ROWS / 2,
    BLOCK_ACCUMULATORS = LANE_ACCUMULATORS * ACC_RUNS,
    MMA_K_STEPS_IN_FLIGHT = !PROMOTE
};

INLINE void wgmma(fresh_t *acc, ulong a, ulong b, int accumulates) {
    PTX(SM90A(MMA_INSTRUCTION) : PTX_BLOCK(acc) : "l"(a), "l"(b), "r"(accumulates));
}

INLINE void wgmma_begin(void) { PTX(SM90A("wgmma.fence.sync.aligned;")::: "memory"); }
INLINE void wgmma_commit(void) { PTX(SM90A("wgmma.commit_group.sync.aligned;")::: "memory"); }

// Passing the accumulators keeps the compiler from reading them before the wait.
INLINE void wgmma_await(fresh_t *acc) {
    PTX(SM90A("wgmma.wait_group.sync.aligned 0;") : PTX_BLOCK(acc)::"memory");
}

#if PROMOTE
// The loop never runs. Its branch keeps ptxas from starting the next block's wgmma before this
// block's additions, which would need a second set of registers.
INLINE void finish_adding(acc_t *acc, int item) {
    PTX("" : PTX_BLOCK((fresh_t *)acc));
    while (item < 0) PTX("nanosleep.u32 0;");
}

// The tensor cores accumulate with fewer bits than f32. So their accumulators last for one k-step,
// and are then added in full f32. tf32x3 adds its two small products first, as in sync.cl.
INLINE void mma_k_step(acc_t *acc, const local uchar *a_tile, const local uchar *b_tile, int item) {
    enum { PRODUCTS = PLANES > 1 ? 3 : 1 };
    fresh_t fresh[BLOCK_ACCUMULATORS];
    FOR_EACH (block, BLOCKS_M) {
        wgmma_begin();
        FOR_EACH (turn, PRODUCTS) {
            int product = PRODUCTS - 1 - turn;
            uint a = shared_address(a_tile) + (product == 1) * A_TILE_BYTES;
            uint b = shared_address(b_tile) + (product == 2) * B_TILE_BYTES;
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

INLINE void mma_drain(acc_t *acc) {}
#else
INLINE void mma_k_step(acc_t *acc, const local uchar *a_tile, const local uchar *b_tile, int item) {
    wgmma_begin();
    FOR_EVERY (k, TILE_K, MMA_K) {
        FOR_EACH (block, BLOCKS_M)
            wgmma(&acc[block * BLOCK_ACCUMULATORS],
                  a_descriptor(shared_address(a_tile), warp_row(item) + block * MMA_M, k),
                  b_descriptor(shared_address(b_tile), 0, k), 1);
    }
    wgmma_commit();
    PTX(SM90A("wgmma.wait_group.sync.aligned 1;")::: "memory");
}

INLINE void mma_drain(acc_t *acc) {
    FOR_EACH (block, BLOCKS_M) wgmma_await(&acc[block * BLOCK_ACCUMULATORS]);
}
#endif
