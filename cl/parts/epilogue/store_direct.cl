// A store takes a work-item's finished sums to D:
//   store_prepare(item), once
//   store_tile(call, work, sums, store_buffers, item)
//   store_drain(item), before the kernel ends
// This one writes from registers.
//
// Takes: ACC_ROWS, ACC_RUN, ACC_RUNS
// Gives: store_prepare(), store_drain(), store_tile()

INLINE void store_prepare(int item) {}
INLINE void store_drain(int item) {}

#ifndef UNROLLS_LONG_LOOPS // whether the compiler does; an mma part may say otherwise
#define UNROLLS_LONG_LOOPS 1
#endif

#ifndef STORED_TOGETHER // at most; an mma part with long runs has registers for fewer
#define STORED_TOGETHER 8
#endif

enum {
    LONG_LOOP = 32,
    STORED_RUNS = ACC_ROWS * ACC_RUNS,
    STORE_PARTS = !UNROLLS_LONG_LOOPS && STORED_RUNS % LONG_LOOP == 0 ? 4 : 1,
    PART_RUNS = STORED_RUNS / STORE_PARTS,
};

// Several runs are finished before any is written, so that their reads are in flight together.
INLINE void store_part(const Call *call, const Work *work, const acc_t *sums, int item, int part) {
    enum {
        EVENLY = PART_RUNS & -PART_RUNS,
        TOGETHER = EVENLY < STORED_TOGETHER ? EVENLY : STORED_TOGETHER
    };
    FOR_EVERY (first, PART_RUNS, TOGETHER) {
        real values[TOGETHER][ACC_RUN];
        Place places[TOGETHER];
        FOR_EACH (i, TOGETHER) {
            int at = part * PART_RUNS + first + i, r = at / ACC_RUNS, run = at % ACC_RUNS;
            places[i] = (Place){work->batch, result_row(call, work, item, r),
                                work->col + acc_col(item, run)};
            finish_run(call, places[i], &sums[acc_index(r, run)], values[i]);
        }
        FOR_EACH (i, TOGETHER) write_run(call, places[i], values[i]);
    }
}

// Some compilers leave a long loop rolled, which moves the sums from registers to memory. For
// those, the store is written out in four shorter parts.
INLINE void store_tile(const Call *call, const Work *work, const acc_t *sums,
                       local uchar *store_buffers, int item) {
    store_part(call, work, sums, item, 0);
    if (STORE_PARTS == 1) return;
    store_part(call, work, sums, item, 1);
    store_part(call, work, sums, item, 2);
    store_part(call, work, sums, item, 3);
}
