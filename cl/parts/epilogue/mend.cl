// Weights that are dequantised to f16 may not fit its range. Such a weight becomes infinite, or NaN
// in codec/quantised.cl, and so does every sum that it enters. mend_sums() works those sums out
// again in f32, which is slow but rare. It also undoes that file's THIS_RAISE.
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

// Comparing with each constant index keeps the sums in registers.
INLINE void mend_sum(const Call *call, const Work *work, acc_t *sums, int index, int row, int col) {
    float sum = 0;
    FOR_EACH (i, ACCUMULATORS) sum = i == index ? sums[i] : sum;
    if (isfinite(sum) || row >= call->m.length || col >= call->n.length) return;
    sum = sum_again(call, work, row, col);
    FOR_EACH (i, ACCUMULATORS) sums[i] = i == index ? sum : sums[i];
}

INLINE void mend_sums(const Call *call, const Work *work, acc_t *sums, int item) {
    bool are_finite = true;
    FOR_EACH (i, ACCUMULATORS) {
        sums[i] *= power_of_two(-(A_RAISE + B_RAISE));
        are_finite &= isfinite(sums[i]);
    }
    if (are_finite) return;
    NO_UNROLL
    for (uint i = 0; i < ACCUMULATORS; i++) {
        int r = i / (ACC_RUNS * ACC_RUN), run = i / ACC_RUN % ACC_RUNS, e = i % ACC_RUN;
        mend_sum(call, work, sums, acc_index(r, run) + e, work->row + acc_row(item, r),
                 work->col + acc_col(item, run) + e);
    }
}
#else
INLINE void mend_sums(const Call *call, const Work *work, sum_t *sums, int item) {}
#endif
