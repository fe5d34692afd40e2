// Hopper's wgmma, which reads swizzled local tiles by itself while the work-items go on. A method
// issues it between wgmma_begin() and wgmma_commit(), and later waits for its results.
//
// Takes: ACC_ROWS, ACC_RUNS, PROMOTE
//   PTX_BLOCK  PTX_BLOCK(acc) passes all of one instruction's accumulators to inline PTX
// Gives: BLOCKS_M, BLOCK_ACCUMULATORS, wgmma_begin(), wgmma_commit(), wgmma_await(),
// WGMMA_AWAIT_ALL_BUT, MMA_K_STEPS_IN_FLIGHT, mma_drain(), finish_adding()

enum { BLOCKS_M = ACC_ROWS / 2, BLOCK_ACCUMULATORS = LANE_ACCUMULATORS * ACC_RUNS };

INLINE void wgmma_begin(void) { PTX(SM90A("wgmma.fence.sync.aligned;")::: "memory"); }
INLINE void wgmma_commit(void) { PTX(SM90A("wgmma.commit_group.sync.aligned;")::: "memory"); }

// Passing the accumulators keeps the compiler from reading them before the wait.
INLINE void wgmma_await(fresh_t *acc) {
    PTX(SM90A("wgmma.wait_group.sync.aligned 0;") : PTX_BLOCK(acc)::"memory");
}

#define WGMMA_AWAIT_ALL_BUT(n) PTX(SM90A("wgmma.wait_group.sync.aligned %0;")::"n"(n) : "memory")

// A k-step that promotes has waited for its own results.
enum { MMA_K_STEPS_IN_FLIGHT = !PROMOTE };

INLINE void mma_drain(acc_t *acc) {
#if !PROMOTE
    FOR_EACH (block, BLOCKS_M) wgmma_await(&acc[block * BLOCK_ACCUMULATORS]);
#endif
}

// The loop never runs. Its branch keeps ptxas from starting the next wgmma before these
// accumulators are promoted, which would need a second set of registers.
INLINE void finish_adding(acc_t *acc, int item) {
    PTX("" : PTX_BLOCK((fresh_t *)acc));
    while (item < 0) PTX("nanosleep.u32 0;");
}
