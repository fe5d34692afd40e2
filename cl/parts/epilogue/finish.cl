// Takes the sums of a piece of work to D, or to the workspace if they are split-K's partial sums.
//
// Takes: nothing
// Gives: finish_work()

INLINE void finish_work(const Call *call, const Work *work, sum_t *sums, local uchar *store_buffers,
                        int item) {
#ifdef OPTIMISES_LATE
    // Mesa keeps an array in memory if a long loop indexes it. That must not be the main loop's.
    sum_t copied[ACCUMULATORS];
    FOR_EACH (i, ACCUMULATORS) copied[i] = sums[i];
    sums = copied;
#endif
    mend_sums(call, work, sums, item);
    if (reduce_parts(call, work, sums, item)) store_tile(call, work, sums, store_buffers, item);
}
