// Both products by wgmma, which runs on while the work-items go ahead. It reads Q, K and V from
// local memory, and the weights from registers.
//
// Takes: DEPTH, TILE_N
//   SCORES_INSTRUCTION, SUMS_INSTRUCTION  the PTX text of each product's wgmma
//   PTX_SCORES, PTX_SUMS                  pass all of those accumulators to inline PTX
// Gives: begin_scores(), begin_sums(), await_scores(), finish_weighing(), await_sums()

enum { STEP = 16 }; // the k of one instruction

INLINE void fence_registers(void) { PTX(SM90A("wgmma.fence.sync.aligned;")::: "memory"); }
INLINE void commit_products(void) { PTX(SM90A("wgmma.commit_group.sync.aligned;")::: "memory"); }

INLINE void begin_scores(Scores scores, uint queries, int row, uint keys) {
    fence_registers();
    FOR_EVERY (k, DEPTH, STEP)
        PTX(SM90A(SCORES_INSTRUCTION)
            : PTX_SCORES(scores)
            : "l"(a_descriptor(queries, row, k)), "l"(b_descriptor(keys, 0, k)), "r"((int)(k > 0)));
    commit_products();
}

INLINE void begin_sums(Sums sums, const Weights *weights, uint values) {
    fence_registers();
    FOR_EACH (step, TILE_N / STEP) {
        const uint *words = weights->of[0][step];
        PTX(SM90A(SUMS_INSTRUCTION)
            : PTX_SUMS(sums)
            : "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]),
              "l"(v_descriptor(values, 0, step * STEP)), "r"(1));
    }
    commit_products();
}

// Passing the accumulators keeps the compiler from reading them before the wait.
INLINE void await_scores(Scores scores, bool sums_follow) {
    if (sums_follow)
        PTX(SM90A("wgmma.wait_group.sync.aligned 1;") : PTX_SCORES(scores)::"memory");
    else
        PTX(SM90A("wgmma.wait_group.sync.aligned 0;") : PTX_SCORES(scores)::"memory");
}

// No total is negative, so the loop never runs. But it needs every weight, which keeps ptxas from
// moving the next wait ahead of the softmax, where the two would not overlap.
INLINE void finish_weighing(const Softmax *softmax) {
    while (softmax[0].total + softmax[1].total < 0) PTX("nanosleep.u32 0;");
}

INLINE void await_sums(Sums sums) {
    PTX(SM90A("wgmma.wait_group.sync.aligned 0;") : PTX_SUMS(sums)::"memory");
}
