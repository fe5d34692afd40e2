// In the place of k_step.cl, for f32 activations. B lies in three planes of bf16, which add up to
// it exactly. The weights less their zero points are exact in bf16 too, so no product is rounded.
// Their scales are applied as the sums are promoted.
//
// Takes: ACC_RUN, A_SCALES_ELEMENTS, A_SCALE_TYPE, B_IN_STAGE, B_PLANES, B_TILE_BYTES, MMA_K,
// TILE_K
// Gives: mma_k_step()

enum { SUM_K = GROUP_K < BOX_K ? GROUP_K : BOX_K };

INLINE float scale_of_row(const Weights *weights, int k, int r) {
#if A_SCALES_ELEMENTS
    return CONCAT(decode_, A_SCALE_TYPE)(&weights->scales[k / GROUP_K][r], 0);
#else
    return 1;
#endif
}

// Adds the SUM_K from `first`.
INLINE void add_group(acc_t *acc, Weights *weights, const local uchar *stage, int first,
                      uint item) {
    fresh_t fresh[BLOCK_ACCUMULATORS];
    FOR_EVERY (k, SUM_K, MMA_K) {
        Fragments fragments = expand(weights, first + k);
        wgmma_begin();
        FOR_EACH (turn, B_PLANES) { // the smallest first
            uint b = shared_address(stage + B_IN_STAGE) + (B_PLANES - 1 - turn) * B_TILE_BYTES;
            wgmma(fresh, fragments, b, first + k, turn > 0 || k > 0);
        }
        wgmma_commit();
    }
    wgmma_await(fresh);
    FOR_EACH (i, BLOCK_ACCUMULATORS)
        acc[i] += fresh[i] * scale_of_row(weights, first, i / ACC_RUN % 2);
    if (BLOCKS_M > 1) finish_adding(acc, item);
}

INLINE void mma_k_step(acc_t *acc, const local uchar *stage, int depth, uint item) {
    FOR_EACH (block, BLOCKS_M) {
        Weights weights;
        read_weights(&weights, stage, block, item);
        FOR_EVERY (k, TILE_K, SUM_K) {
            if (k < BOX_K || depth > BOX_K)
                add_group(&acc[block * BLOCK_ACCUMULATORS], &weights, stage, k, item);
        }
    }
    sync_warp(); // one lane releases the stage, which all lanes have read
}
