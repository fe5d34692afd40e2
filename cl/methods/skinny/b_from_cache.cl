// B comes straight from the cache into each lane's fragments. The contract is in loop.cl.

// Where B is wider than A, the registers hold only one turn of it.
enum { STREAM_REACH = 1, B_TURNS = B_BITS > A_BITS ? 1 : TURNS };

typedef struct {
    int batch, cols_left; // a lane whose column is past the end spares the cache its loads
    a_Part rows[ACC_ROWS];
    b_Part cols[ACC_RUNS];
    b_Loaded b[B_TURNS][ACC_RUNS][LANE_K / B_VECTOR];
} Stream;

INLINE void stream_start(Stream *stream, const Call *call, const Work *work, local uchar *memory,
                         uint item) {
    *stream = (Stream){.batch = work->batch};
    stream->cols_left = call->n.length - work->col - lane_col(item);
    find_rows(stream->rows, call, work, item);
    FOR_EACH (run, ACC_RUNS)
        stream->cols[run] = b_row_part(call, work->batch, work->col + lane_col(item) + run * 8);
}

// All of A's loads go out first, since they come from memory.
INLINE void stream_step(Stream *stream, const Call *call, int k, bool is_early, acc_t *sums,
                        local uchar *memory, uint item) {
    k += lane_k(item);
    StepOfA a;
    load_step_of_a(&a, call, stream->batch, stream->rows, k, is_early);
    FOR_EVERY (first, TURNS, B_TURNS) {
        FOR_EACH (run, ACC_RUNS) {
            if (run * 8 >= stream->cols_left) continue;
            FOR_EACH (turn, B_TURNS)
                FOR_EVERY (e, LANE_K, B_VECTOR)
                    stream->b[turn][run][e / B_VECTOR] =
                        b_fetch_known(call, stream->batch, stream->cols[run],
                                      k + (first + turn) * QUAD_K + e, is_early);
        }
        if (first == 0) issue_loads();
        FOR_EACH (turn, B_TURNS) {
            TurnOfB b;
            FOR_EACH (run, ACC_RUNS) {
                FOR_EVERY (e, LANE_K, B_VECTOR) {
                    Bits factors = b_factors(&stream->b[turn][run][e / B_VECTOR], 0);
                    FOR_EVERY (i, B_VECTOR, FRAGMENT_K)
                        b.of[run][(e + i) / FRAGMENT_K] = fragment_at(&factors, i);
                }
            }
            multiply_turn(sums, &a, first + turn, &b);
        }
    }
}

INLINE void stream_finish(const Stream *stream, acc_t *sums, local uchar *memory, uint item) {
    join_slices(sums, memory, item % SLICE_ITEMS, item / SLICE_ITEMS);
}
