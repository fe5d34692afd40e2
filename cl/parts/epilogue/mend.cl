// Weights that are dequantised to f16 may not fit its range. Such a weight becomes infinite, or NaN
// in codec/quantised.cl, and so does every sum that it enters. mend_sums() works those sums out
// again in f32, which is slow but rare. It also undoes that file's THIS_RAISE. Loops that scale
// their partial sums use it in the same way, since those may overflow before they are scaled, and
// so do loops whose partial sums are in f16.
//
// Takes: ACC_RUN, ACC_RUNS, A_RAISE, B_RAISE, TILE_K
//   MENDS_SUMS  whether this can happen
// Gives: mend_sums()

#if MENDS_SUMS
INLINE float sum_again(const Call *call, const Work *work, int row, int col) {
    enum { CHUNK = 512 };
    Lines lines = lines_of(call, work->batch, row, col);
    uint end = min((uint)work->end * TILE_K, (uint)call->k.length);
    float total = 0, excess = 0;
    NO_UNROLL
    for (uint k = work->k_step * TILE_K; k < end && !isnan(total);) {
        float sum = 0;
        NO_UNROLL
        for (uint last = min(k + CHUNK, end); k < last && !isnan(sum); k++)
            sum += product_at(call, work->batch, &lines, k);
        ADD_COMPENSATED(float, total, excess, sum);
    }
    return total;
}

// The slow path takes the sums by rows, then by runs.
INLINE int row_of_turn(uint turn) { return turn / (ACC_RUNS * ACC_RUN); }
INLINE int run_of_turn(uint turn) { return turn / ACC_RUN % ACC_RUNS; }
INLINE int sum_of_turn(uint turn) {
    return acc_index(row_of_turn(turn), run_of_turn(turn)) + turn % ACC_RUN;
}

// Each turn mends the first sum, and then all move up by one. Picking a sum by its index would
// put them all in memory, in the main loop too: NVIDIA's compiler sees through a chain of tests.
INLINE void mend_in_turn(const Call *call, const Work *work, acc_t *sums, int item) {
    NO_UNROLL
    for (uint turn = 0; turn < ACCUMULATORS; turn++) {
        int row = work->row + acc_row(item, row_of_turn(turn));
        int col = work->col + acc_col(item, run_of_turn(turn)) + turn % ACC_RUN;
        acc_t moving = sums[sum_of_turn(0)];
        if (!isfinite(moving) && row < call->m.length && col < call->n.length)
            moving = sum_again(call, work, row, col);
        FOR_EACH (i, ACCUMULATORS) {
            acc_t *sum = &sums[sum_of_turn(ACCUMULATORS - 1 - i)], held = *sum;
            *sum = moving;
            moving = held;
        }
    }
}

INLINE void mend_sums(const Call *call, const Work *work, acc_t *sums, int item) {
    bool are_finite = true;
    FOR_EACH (i, ACCUMULATORS) {
        sums[i] *= power_of_two(-(A_RAISE + B_RAISE));
        are_finite &= isfinite(sums[i]);
    }
    if (!are_finite) mend_in_turn(call, work, sums, item);
}
#else
INLINE void mend_sums(const Call *call, const Work *work, sum_t *sums, int item) {}
#endif
