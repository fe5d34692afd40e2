// Multiplies a stage of f64 with mma.sync, since wgmma has no such type. The contract is in
// parts/loop/warpgroups.cl.
//
// Takes: ACC_ROWS, ACC_RUNS, B_IN_STAGE, MMA_K, TILE_K
// Gives: mma_k_step(), MMA_K_STEPS_IN_FLIGHT, mma_drain()

enum { MMA_K_STEPS_IN_FLIGHT = 0, BLOCKS_M = ACC_ROWS / 2 };

INLINE void mma_drain(acc_t *acc) {}

// An instruction takes two values of k from each lane of a quad, and any will do if A and B agree.
// This is the first, and the other is its neighbour in an aligned pair. Under TMA's swizzle these
// meet in no bank, whichever way the tiles lie.
INLINE int k_of_lane(uint lane, int turn) {
    return ((lane ^ turn) & 1) * MMA_K + lane % QUAD * 2 + lane / 2 % 2;
}

// The swizzle is an exclusive or, so `flip` moves an address to the neighbouring k. Flipping it in
// each k-step takes fewer registers than keeping both.
INLINE double operand_at(const local uchar *tile, int offset, int flip) {
    return *(const local double *)(ulong)((shared_address(tile) + offset) ^ flip);
}

INLINE void mma_k_step(acc_t *acc, const local uchar *stage, int depth, uint item) {
    uint lane = item % WARP;
    FOR_EACH (turn, TILE_K / MMA_K) {
        int k = k_of_lane(lane, turn);
        fragment_t b[ACC_RUNS][2];
        FOR_EACH (run, ACC_RUNS)
            FOR_EACH (i, 2) {
                int col = warp_col(item) + run * BLOCK_COLS + lane / QUAD;
                b[run][i] =
                    operand_at(stage + B_IN_STAGE, b_local_offset(col, k), b_local_offset(0, i));
            }
        FOR_EACH (block, BLOCKS_M) {
            fragment_t a[4];
            FOR_EACH (i, 4) {
                int row = acc_row(item, 2 * block + i % 2);
                a[i] = operand_at(stage, a_local_offset(row, k), a_local_offset(0, i / 2));
            }
            FOR_EACH (run, ACC_RUNS) mma_sync(&acc[acc_index(2 * block, run)], a, b[run]);
        }
    }
}
