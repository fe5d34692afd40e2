// B comes straight from the cache into each lane's fragments. The contract is in loop.cl.
//
// Takes: ACC_ROWS, ACC_RUNS, A_BITS, B_BITS, B_VECTOR, PINS_ADDRESSES
// Gives: K_STEPS_TOUCHED, Pipeline, pipeline_start(), pipeline_pin(), pipeline_k_step(),
// pipeline_finish()

// If B's type is wider than A's, the registers hold only one turn of B at a time.
enum { K_STEPS_TOUCHED = 1, B_TURNS = B_BITS > A_BITS ? 1 : TURNS };

typedef struct {
    int batch, cols_left; // a lane whose column is past the end skips its loads
    a_Part rows[ACC_ROWS];
    b_Part cols[ACC_RUNS];
    b_Loaded b[B_TURNS][ACC_RUNS][LANE_K / B_VECTOR];
} Pipeline;

INLINE void pipeline_start(Pipeline *pipeline, const Call *call, const Work *work,
                           local uchar *memory, uint item) {
    *pipeline = (Pipeline){.batch = work->batch};
    pipeline->cols_left = call->n.length - work->col - lane_col(item);
    find_rows(pipeline->rows, call, work, item);
    FOR_EACH (run, ACC_RUNS)
        pipeline->cols[run] =
            b_row_part(call, work->batch, work->col + lane_col(item) + run * BLOCK_COLS);
}

#if PINS_ADDRESSES
INLINE void pipeline_pin(Pipeline *pipeline, Call *call) {
    a_pin(call, pipeline->rows, ACC_ROWS);
    b_pin(call, pipeline->cols, ACC_RUNS);
}
#endif

// All of A's loads are issued first: they go to memory, while B's hit the cache.
INLINE void pipeline_k_step(Pipeline *pipeline, const Call *call, int k, bool is_early, acc_t *acc,
                            local uchar *memory, uint item) {
    k += lane_k(item);
    KStepOfA a;
    load_k_step_of_a(&a, call, pipeline->batch, pipeline->rows, k, is_early);
    FOR_EVERY (first, TURNS, B_TURNS) {
        FOR_EACH (run, ACC_RUNS) {
            if (run * BLOCK_COLS >= pipeline->cols_left) continue;
            FOR_EACH (turn, B_TURNS)
                FOR_EVERY (e, LANE_K, B_VECTOR)
                    pipeline->b[turn][run][e / B_VECTOR] =
                        b_fetch_known(call, pipeline->batch, pipeline->cols[run],
                                      k + (first + turn) * QUAD_K + e, is_early);
        }
        if (first == 0) issue_loads();
        FOR_EACH (turn, B_TURNS) {
            TurnOfB b;
            FOR_EACH (run, ACC_RUNS) {
                FOR_EVERY (e, LANE_K, B_VECTOR) {
                    Bits operands = b_operands(&pipeline->b[turn][run][e / B_VECTOR], 0);
                    FOR_EVERY (i, B_VECTOR, FRAGMENT_K)
                        b.of[run][(e + i) / FRAGMENT_K] = fragment_at(&operands, i);
                }
            }
            multiply_turn(acc, &a, first + turn, &b);
        }
    }
}

INLINE void pipeline_finish(const Pipeline *pipeline, acc_t *acc, local uchar *memory, uint item) {
    reduce_slices(acc, memory, item % SLICE_ITEMS, item / SLICE_ITEMS);
}
