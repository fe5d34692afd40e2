// B passes through two stages of local memory. Beside compressed weights, B is the larger input,
// and lanes that read it from the cache would conflict in its banks. Both inputs are loaded one
// k-step ahead. The contract is in loop.cl.
//
// Takes: ACC_ROWS, ACC_RUNS, B_PITCH, B_TILE_BYTES, LOCAL_BYTES, PINS_ADDRESSES, TILE_K
// Gives: K_STEPS_TOUCHED, Pipeline, pipeline_start(), pipeline_pin(), pipeline_k_step(),
// pipeline_finish()

enum { K_STEPS_TOUCHED = 2 };
STATIC_ASSERT(two_stages_fit_in_local_memory, 2 * B_TILE_BYTES <= LOCAL_BYTES);

typedef struct {
    int batch, end, stage;
    a_Part rows[ACC_ROWS];
    KStepOfA a;
    b_Feed b;
} Pipeline;

INLINE void load_k_step(Pipeline *pipeline, const Call *call, int k, bool is_inside,
                        local uchar *memory, uint item) {
    load_k_step_of_a(&pipeline->a, call, pipeline->batch, pipeline->rows, k + lane_k(item),
                     is_inside);
    b_feed_load(&pipeline->b, call, k, item);
    b_feed_copy(&pipeline->b, call, k, memory + pipeline->stage, 0, item);
    commit_copies();
}

INLINE void pipeline_start(Pipeline *pipeline, const Call *call, const Work *work,
                           local uchar *memory, uint item) {
    pipeline->batch = work->batch;
    pipeline->end = work->end * TILE_K;
    pipeline->stage = 0;
    find_rows(pipeline->rows, call, work, item);
    b_feed_start(&pipeline->b, call, work->batch, work->col, item);
    if (work->k_step < work->end)
        load_k_step(pipeline, call, work->k_step * TILE_K, false, memory, item);
}

#if PINS_ADDRESSES
INLINE void pipeline_pin(Pipeline *pipeline, Call *call) {
    a_pin(call, pipeline->rows, ACC_ROWS);
    b_pin(call, pipeline->b.rows, B_ROW_LOADS);
}
#endif

INLINE void pipeline_k_step(Pipeline *pipeline, const Call *call, int k, bool is_early, acc_t *acc,
                            local uchar *memory, uint item) {
    enum { PIECE = PIECE_BYTES / OPERAND_BYTES };
    local uchar *b_tile = memory + pipeline->stage;
    b_feed_store(&pipeline->b, b_tile, item);
    AWAIT_COPIES(0);
    sync_group();
    KStepOfA a = pipeline->a;
    pipeline->stage = B_TILE_BYTES - pipeline->stage;
    if (is_early || k + TILE_K < pipeline->end)
        load_k_step(pipeline, call, k + TILE_K, is_early, memory, item);
    issue_loads();
    FOR_EACH (turn, TURNS) {
        TurnOfB b;
        FOR_EACH (run, ACC_RUNS) {
            FOR_EVERY (e, LANE_K, PIECE) {
                int offset = b_local_offset(lane_col(item), lane_k(item) + turn * QUAD_K + e);
                Bits operands =
                    load_local(b_tile + offset + run * BLOCK_COLS * B_PITCH, PIECE_BYTES);
                FOR_EVERY (i, PIECE, FRAGMENT_K)
                    b.of[run][(e + i) / FRAGMENT_K] = fragment_at(&operands, i);
            }
        }
        multiply_turn(acc, &a, turn, &b);
    }
}

INLINE void pipeline_finish(const Pipeline *pipeline, acc_t *acc, local uchar *memory, uint item) {
    reduce_slices(acc, memory, item % SLICE_ITEMS, item / SLICE_ITEMS);
}
