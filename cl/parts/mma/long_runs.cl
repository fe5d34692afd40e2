// mma.sync leaves a lane with two adjacent results, and each store of so few takes a request to the
// cache for every row. So the lanes of a quad trade results among RUN_BLOCKS neighbouring blocks,
// until each has one run of ACC_RUN.
//
// Takes: ACC_RUN
// Gives: HELPER_ACCUMULATORS, STORED_TOGETHER, mma_finish()

#define HELPER_ACCUMULATORS 0
#define STORED_TOGETHER (16 / ACC_RUN) // as many results as eight short runs have

// Of two lanes that are `apart`, the first gives `high` for the second's `low`.
INLINE void trade(acc_t *low, acc_t *high, uint apart) {
    bool is_second = get_local_id(0) & apart;
    uint word = as_uint(is_second ? *low : *high);
    PTX("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xFFFFFFFF;" : "+r"(word) : "r"(apart));
    *low = is_second ? CONCAT(as_, acc_t)(word) : *low;
    *high = is_second ? *high : CONCAT(as_, acc_t)(word);
}

// From blocks, each with two rows of two, to two rows of ACC_RUN.
INLINE void lengthen_runs(acc_t *acc) {
    acc_t blocks[RUN_BLOCKS][LANE_ACCUMULATORS];
    FOR_EACH (i, 2 * ACC_RUN) blocks[i / LANE_ACCUMULATORS][i % LANE_ACCUMULATORS] = acc[i];
    FOR_EACH (turn, RUN_BLOCKS / 2) {
        FOR_EACH (block, RUN_BLOCKS) {
            if (block >> turn & 1) continue;
            FOR_EACH (i, LANE_ACCUMULATORS)
                trade(&blocks[block][i], &blocks[block + (1 << turn)][i], 1 << turn);
        }
    }
    FOR_EACH (i, 2 * ACC_RUN) acc[i] = blocks[i % ACC_RUN / 2][i / ACC_RUN * 2 + i % 2];
}

INLINE void mma_finish(acc_t *acc) {
    FOR_EVERY (first, ACCUMULATORS, 2 * ACC_RUN) lengthen_runs(&acc[first]);
}
