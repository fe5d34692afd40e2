// Multiplies a stage of stored weights by one of 16-bit operands. The contract is in
// parts/loop/warpgroups.cl.
//
// Takes: B_IN_STAGE, MMA_K
// Gives: mma_k_step()

// A warp waits at a wgmma until the tensor cores take it. So each is committed alone, and the next
// fragments are expanded while it runs.
INLINE void multiply_box(acc_t *acc, Weights *weights, const local uchar *stage, int first) {
    FOR_EVERY (k, BOX_K, MMA_K) {
        Fragments fragments[BLOCKS_M];
        FOR_EACH (block, BLOCKS_M) fragments[block] = expand(&weights[block], first + k);
        wgmma_begin();
        FOR_EACH (block, BLOCKS_M)
            wgmma(&acc[block * BLOCK_ACCUMULATORS], fragments[block],
                  shared_address(stage + B_IN_STAGE), first + k, 1);
        wgmma_commit();
        WGMMA_AWAIT_ALL_BUT(BOX_K / MMA_K - 1); // so a box's fragments have registers of their own
    }
}

INLINE void mma_k_step(acc_t *acc, const local uchar *stage, int depth, uint item) {
    Weights weights[BLOCKS_M];
    FOR_EACH (block, BLOCKS_M) read_weights(&weights[block], stage, block, item);
    multiply_box(acc, weights, stage, 0);
    if (depth > BOX_K)
        multiply_box(acc, weights, stage, BOX_K);
    else
        mma_drain(acc); // or ptxas would see fragments rewritten in flight, and serialise wgmma
}
