// Cuts a piece of work into chunks of k, so that no accumulator drifts or wraps. Each chunk starts
// from zero, and is added to a running total. Without LONG_SUM there is one chunk, and all of this
// compiles to nothing.
//   Running running;
//   Work chunk = first_chunk(call, &work, &running);
//   do { the chunk's products into `acc` }
//   while (next_chunk(call, &work, &chunk, acc, &running));
//   sum_t *sums = finished_sums(acc, &running);
//
// Takes: LONG_SUM, WIDE_SUMS
// Gives: Running, first_chunk(), next_chunk(), finished_sums()

#if LONG_SUM
// The totals are touched once for each chunk, and must take no registers from the main loop.
// `volatile` keeps them in memory. Wide sums are volatile only while they grow, since
// store_rolled.cl reads them where they lie.
typedef struct {
#if WIDE_SUMS
    long total[ACCUMULATORS];
#else
    volatile acc_t total[ACCUMULATORS], excess[ACCUMULATORS];
#endif
} Running;

INLINE Work chunk_from(const Call *call, const Work *work, int k_step) {
    Work chunk = *work;
    chunk.k_step = k_step;
    chunk.end = k_step + min(call->schedule.chunk, work->end - k_step);
    return chunk;
}

INLINE Work first_chunk(const Call *call, const Work *work, Running *running) {
    NO_UNROLL
    for (int i = 0; i < ACCUMULATORS; i++) {
        running->total[i] = 0;
#if !WIDE_SUMS
        running->excess[i] = 0;
#endif
    }
    return chunk_from(call, work, work->k_step);
}

INLINE bool next_chunk(const Call *call, const Work *work, Work *chunk, acc_t *acc,
                       Running *running) {
    FOR_EACH (i, ACCUMULATORS) {
#if WIDE_SUMS
        *(volatile long *)&running->total[i] += acc[i];
#else
        ADD_COMPENSATED(acc_t, running->total[i], running->excess[i], acc[i]);
#endif
    }
    *chunk = chunk_from(call, work, chunk->end);
    return chunk->k_step < work->end;
}

INLINE sum_t *finished_sums(acc_t *acc, Running *running) {
#if WIDE_SUMS
    return running->total;
#else
    FOR_EACH (i, ACCUMULATORS) acc[i] = running->total[i];
    return acc;
#endif
}
#else
typedef char Running;

INLINE Work first_chunk(const Call *call, const Work *work, Running *running) { return *work; }

INLINE bool next_chunk(const Call *call, const Work *work, Work *chunk, acc_t *acc,
                       Running *running) {
    return false;
}

INLINE sum_t *finished_sums(acc_t *acc, Running *running) { return acc; }
#endif
