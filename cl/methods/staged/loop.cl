// The multistage main loop, in which every work-item both loads and multiplies. While one stage of
// local memory is multiplied, the tiles for STAGES - 1 k-steps ahead are on their way to another.
// One barrier for each k-step keeps the two apart.
//
// Fragments are read one instruction ahead, even across that barrier, so that the arithmetic never
// waits for local memory. The first instruction therefore multiplies zeros.
//
// Takes: BRANCHES_ON_LOADS, LOCAL_BYTES, MMA_K, SLICES, TILE_K
//   STAGES   the k-steps that the ring in local memory holds
//   STAGE_BYTES, B_IN_STAGE  the size of a stage, and the offset in it of B's tile
//   PINS_ADDRESSES  whether the program has feed/pin.cl
//   ROLLS_K  whether the loop within a k-step stays rolled
// Gives: add_products(), HELPER_ACCUMULATORS, USES_F64_MMA

#ifndef READS_AHEAD // an mma part may lack the registers for it
#ifdef OPTIMISES_LATE
#define READS_AHEAD 0
#else
#define READS_AHEAD !ROLLS_K
#endif
#endif

#ifndef HELPER_ACCUMULATORS // that an mma part keeps after the others, until its mma_finish()
#define HELPER_ACCUMULATORS 0
INLINE void mma_finish(acc_t *acc) {}
#endif

#ifndef USES_F64_MMA // see mma/sync_instruction.cl
#define USES_F64_MMA 0
#endif

STATIC_ASSERT(a_rolled_loop_needs_no_guard, !ROLLS_K || !USES_F64_MMA);
STATIC_ASSERT(stages_fit_in_local_memory, LOCAL_BYTES >= STAGES * STAGE_BYTES);

typedef struct {
    a_Feed a;
    b_Feed b;
} Feeds;

INLINE void load_stage(Feeds *feeds, const Call *call, int k_step, int item) {
    a_feed_load(&feeds->a, call, k_step * TILE_K, item);
    b_feed_load(&feeds->b, call, k_step * TILE_K, item);
}

INLINE void copy_stage(Feeds *feeds, const Call *call, int k_step, local uchar *stage, int item) {
    a_feed_copy(&feeds->a, call, k_step * TILE_K, stage, 0, item);
    b_feed_copy(&feeds->b, call, k_step * TILE_K, stage + B_IN_STAGE, 0, item);
}

// Stages are begun in order of `turn`, which counts from the work's first k-step: some before the
// loop, and the later ones in it, partly before the k-step's barrier and partly after.
#if BRANCHES_ON_LOADS
// Only the last k-step can pass the end of k. It goes first, so that the loop's loads need no
// tests.
STATIC_ASSERT(one_stage_comes_before_the_loop, STAGES == 2);

INLINE int early_k_step(const Work *work, int turn) { return work->end - 1; }
INLINE void begin_before_barrier(Feeds *feeds, const Call *call, int turn, int item) {}

INLINE void begin_after_barrier(Feeds *feeds, const Call *call, int turn, local uchar *stage,
                                int item) {
    a_feed_load_whole(&feeds->a, call, (turn - 1) * TILE_K, item);
    b_feed_load_whole(&feeds->b, call, (turn - 1) * TILE_K, item);
}
#else
// No compiler moves a load past a barrier. After it, NVIDIA's would put off the loads until the
// k-step's products are done, and nothing would hide their wait.
INLINE int early_k_step(const Work *work, int turn) { return turn; }
#define begin_before_barrier load_stage
#define begin_after_barrier copy_stage
#endif

INLINE void end_stage(Feeds *feeds, local uchar *stage, int item) {
    a_feed_store(&feeds->a, stage, item);
    b_feed_store(&feeds->b, stage + B_IN_STAGE, item);
}

INLINE int next_stage(int offset) {
    return offset == (STAGES - 1) * STAGE_BYTES ? 0 : offset + STAGE_BYTES;
}

INLINE void add_products(const Call *call, const Work *work, acc_t *acc, local uchar *memory,
                         uint item) {
    clear_accumulators(acc);
    FOR_EACH (i, HELPER_ACCUMULATORS) acc[ACCUMULATORS + i] = 0;
    Feeds feeds;
    a_feed_start(&feeds.a, call, work->batch, work->row, item);
    b_feed_start(&feeds.b, call, work->batch, work->col, item);
#if PINS_ADDRESSES
    Call pinned = *call;
    a_pin(&pinned, feeds.a.rows, A_ROW_LOADS);
    b_pin(&pinned, feeds.b.rows, B_ROW_LOADS);
    call = &pinned;
#endif
    FOR_EACH (ahead, STAGES - 1) {
        if (work->k_step + ahead < work->end) {
            int k_step = early_k_step(work, work->k_step + ahead);
            load_stage(&feeds, call, k_step, item);
            copy_stage(&feeds, call, k_step, memory + ahead * STAGE_BYTES, item);
            end_stage(&feeds, memory + ahead * STAGE_BYTES, item);
        }
        commit_copies();
    }
    int reading = 0, writing = (STAGES - 1) * STAGE_BYTES;
    int slice = SLICES > 1 ? item / SLICE_ITEMS : 0;
#ifdef OPTIMISES_LATE // Mesa would clear the struct in memory, and has no use for it
    Fragments held, next;
#else
    Fragments held = {0}, next;
#endif
    for (int k_step = work->k_step; k_step < work->end; k_step++) {
        int later = k_step + STAGES - 1;
        bool more = later < work->end;
        if (more) begin_before_barrier(&feeds, call, later, item);
        AWAIT_COPIES(STAGES - 2);
        sync_group();
#if ROLLS_K // if it is unrolled, some compilers hold a whole k-step's fragments in registers
        if (more) begin_after_barrier(&feeds, call, later, memory + writing, item);
        NO_UNROLL
        for (int k = 0; k < SLICE_K; k += MMA_K) {
            mma_read(&next, memory + reading, memory + reading + B_IN_STAGE, item % SLICE_ITEMS,
                     slice, k);
            mma_multiply(acc, &next);
        }
#else
        FOR_EVERY (k, SLICE_K, MMA_K) {
            mma_read(&next, memory + reading, memory + reading + B_IN_STAGE, item % SLICE_ITEMS,
                     slice, k);
            mma_multiply(acc, READS_AHEAD ? &held : &next);
            held = next;
            if (k > 0) continue;
            if (USES_F64_MMA) issue_loads(); // it costs least here
            if (more) begin_after_barrier(&feeds, call, later, memory + writing, item);
            commit_copies();
        }
#endif
        if (more) end_stage(&feeds, memory + writing, item);
        writing = reading;
        reading = next_stage(reading);
    }
    if (READS_AHEAD) mma_multiply(acc, &held);
    mma_finish(acc);
    reduce_slices(acc, memory, item % SLICE_ITEMS, item / SLICE_ITEMS);
}
