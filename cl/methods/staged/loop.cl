// The multistage main loop, in which every work-item both loads and multiplies. While one stage of
// local memory is multiplied, the tiles for STAGES - 1 k-steps ahead are on their way to another.
// One barrier for each k-step keeps the two apart.
//
// Fragments are read one instruction ahead, even across that barrier, so that the arithmetic never
// waits for local memory. The first instruction therefore multiplies zeros.
//
// Takes: LOCAL_BYTES, MMA_K, SLICES, TILE_K
//   STAGES   the k-steps that the ring in local memory holds
//   STAGE_BYTES, B_IN_STAGE  the size of a stage, and the offset in it of B's tile
//   ROLLS_K  whether the loop within a k-step stays rolled
// Gives: add_products()

#ifndef READS_AHEAD // an mma part may lack the registers for it
#define READS_AHEAD !ROLLS_K
#endif

STATIC_ASSERT(stages_fit_in_local_memory, LOCAL_BYTES >= STAGES * STAGE_BYTES);

typedef struct {
    a_Feed a;
    b_Feed b;
} Feeds;

INLINE void begin_stage(Feeds *feeds, const Call *call, int k_step, local uchar *stage, int item) {
    a_feed_load(&feeds->a, call, k_step * TILE_K, item);
    b_feed_load(&feeds->b, call, k_step * TILE_K, item);
    a_feed_copy(&feeds->a, call, k_step * TILE_K, stage, 0, item);
    b_feed_copy(&feeds->b, call, k_step * TILE_K, stage + B_IN_STAGE, 0, item);
}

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
    Feeds feeds;
    a_feed_start(&feeds.a, call, work->batch, work->row, item);
    b_feed_start(&feeds.b, call, work->batch, work->col, item);
    FOR_EACH (ahead, STAGES - 1) {
        if (work->k_step + ahead < work->end) {
            begin_stage(&feeds, call, work->k_step + ahead, memory + ahead * STAGE_BYTES, item);
            end_stage(&feeds, memory + ahead * STAGE_BYTES, item);
        }
        commit_copies();
    }
    int reading = 0, writing = (STAGES - 1) * STAGE_BYTES;
    int slice = SLICES > 1 ? item / SLICE_ITEMS : 0;
    Fragments held = {0}, next;
    for (int k_step = work->k_step; k_step < work->end; k_step++) {
        AWAIT_COPIES(STAGES - 2);
        sync_group();
        bool more = k_step + STAGES - 1 < work->end;
#if ROLLS_K // if it is unrolled, some compilers hold a whole k-step's fragments in registers
        if (more) begin_stage(&feeds, call, k_step + STAGES - 1, memory + writing, item);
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
            if (more) begin_stage(&feeds, call, k_step + STAGES - 1, memory + writing, item);
            commit_copies();
        }
#endif
        if (more) end_stage(&feeds, memory + writing, item);
        writing = reading;
        reading = next_stage(reading);
    }
    if (READS_AHEAD) mma_multiply(acc, &held);
    reduce_slices(acc, memory, item % SLICE_ITEMS, item / SLICE_ITEMS);
}
