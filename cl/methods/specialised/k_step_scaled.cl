// In the place of k_step.cl, for narrow inputs whose scales change along k. The tensor cores
// multiply the stored elements, one group of k at a time. Each group's sums are scaled as they are
// promoted.
//
// Takes: ACC_RUN, ACC_RUNS, A_SCALES_ELEMENTS, B_IN_STAGE, B_SCALES_ELEMENTS, MMA_K, MMA_M,
// QUANTISER_GROUPS, TILE_K
// Gives: mma_k_step()

enum { GROUP_K = TILE_K / QUANTISER_GROUPS };

INLINE float row_scale(const local uchar *stage, int group, int row) {
    return A_SCALES_ELEMENTS ? as_float(a_scale_staged(stage, group, row)) : 1;
}

INLINE float col_scale(const local uchar *stage, int group, int col) {
    return B_SCALES_ELEMENTS ? as_float(b_scale_staged(stage, group, col)) : 1;
}

// The two scales are multiplied together first. If that overflows, epilogue/mend.cl takes over.
INLINE void promote_scaled(acc_t *acc, const fresh_t *fresh, const float *row_scales,
                           const local uchar *stage, int group, int item) {
    FOR_EACH (run, ACC_RUNS) {
        FOR_EACH (e, ACC_RUN) {
            float of_col = col_scale(stage, group, acc_col(item, run) + e);
            FOR_EACH (r, 2) {
                int i = acc_index(r, run) + e;
                acc[i] += (float)fresh[i] * (row_scales[r] * of_col);
            }
        }
    }
}

INLINE void mma_k_step(acc_t *acc, const local uchar *stage, int depth, int item) {
    fresh_t fresh[BLOCK_ACCUMULATORS];
    FOR_EACH (turn, BLOCKS_M * QUANTISER_GROUPS) {
        int block = turn % BLOCKS_M, group = turn / BLOCKS_M;
        wgmma_begin();
        FOR_EVERY (k, GROUP_K, MMA_K)
            wgmma(fresh,
                  a_descriptor(shared_address(stage), warp_row(item) + block * MMA_M,
                               group * GROUP_K + k),
                  b_descriptor(shared_address(stage + B_IN_STAGE), 0, group * GROUP_K + k), k > 0);
        wgmma_commit();
        float row_scales[2];
        FOR_EACH (r, 2) row_scales[r] = row_scale(stage, group, acc_row(item, 2 * block + r));
        wgmma_await(fresh);
        acc_t *sums = &acc[block * BLOCK_ACCUMULATORS];
        promote_scaled(sums, fresh, row_scales, stage, group, item);
        if (turn + 1 < BLOCKS_M * QUANTISER_GROUPS) finish_adding(sums, item);
    }
    sync_warp(); // one lane releases the stage, whose scales all lanes have read
}
