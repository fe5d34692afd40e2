// Takes the sums of a piece of work to D, or to the workspace if they are split-K's partial sums.
//
// Takes: ACC_ROWS, ACC_RUN, ACC_RUNS, PASSES
// Gives: Gates, finish_work()

#if PASSES > 1
// The gate's activations wait here while the up projection is multiplied. If they are many, they
// must take no registers from that loop, and `volatile` keeps them in memory.
#if ACC_ROWS * ACC_RUNS * ACC_RUN > 8
typedef volatile real Gates[ACCUMULATORS];
#else
typedef real Gates[ACCUMULATORS];
#endif

// True once the sums hold the gated values.
INLINE bool pass_gate(const Call *call, const Work *work, sum_t *sums, Gates gates, int item) {
    bool is_up = work->batch % PASSES != 0;
    FOR_EACH (r, ACC_ROWS) {
        FOR_EACH (run, ACC_RUNS) {
            int first = acc_index(r, run);
            real held[ACC_RUN];
            FOR_EACH (i, ACC_RUN) held[i] = is_up ? gates[first + i] : 0;
            gate_run(
                call,
                (Place){work->batch, work->row + acc_row(item, r), work->col + acc_col(item, run)},
                &sums[first], held);
            FOR_EACH (i, ACC_RUN) {
                if (!is_up) gates[first + i] = held[i];
            }
        }
    }
    return is_up;
}
#else
typedef char Gates[1];

INLINE bool pass_gate(const Call *call, const Work *work, sum_t *sums, Gates gates, int item) {
    return true;
}
#endif

INLINE void finish_work(const Call *call, const Work *work, sum_t *sums, Gates gates,
                        local uchar *store_buffers, int item) {
#ifdef OPTIMISES_LATE
    // Mesa keeps an array in memory if a long loop indexes it. That must not be the main loop's.
    sum_t copied[ACCUMULATORS];
    FOR_EACH (i, ACCUMULATORS) copied[i] = sums[i];
    sums = copied;
#endif
    mend_sums(call, work, sums, item);
    if (!pass_gate(call, work, sums, gates, item)) return;
    if (reduce_parts(call, work, sums, item)) store_tile(call, work, sums, store_buffers, item);
}
