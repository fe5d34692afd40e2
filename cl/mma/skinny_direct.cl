// B comes straight from the cache into each lane's fragments. The contract is in loop/skinny.cl.

typedef struct {
    int batch, cols_left; // a lane whose column is past the end spares the cache its loads
    a_Part rows[ACC_ROWS];
    b_Part cols[ACC_RUNS];
} Stream;

INLINE void stream_start(Stream *stream, const Call *call, const Work *work, local uchar *memory,
                         uint item) {
    stream->batch = work->batch;
    stream->cols_left = call->n.length - work->col - lane_col(item);
    find_rows(stream->rows, call, work, item);
    FOR_EACH (run, ACC_RUNS)
        stream->cols[run] = b_row_part(call, work->batch, work->col + lane_col(item) + run * 8);
}

// All of A's loads go out first, since they come from memory. Where B is wider than A, the
// registers hold only one turn of it.
INLINE void stream_step(Stream *stream, const Call *call, int k, acc_t *sums, local uchar *memory,
                        uint item) {
    enum { B_TURNS = B_BITS > A_BITS ? 1 : TURNS };
    k += lane_k(item);
    StepOfA a;
    load_step_of_a(&a, call, stream->batch, stream->rows, k);
    FOR_EVERY (first, TURNS, B_TURNS) {
        b_Loaded loaded[B_TURNS][ACC_RUNS][LANE_K / B_VECTOR];
        FOR_EACH (turn, B_TURNS)
            FOR_EACH (run, ACC_RUNS)
                FOR_EVERY (e, LANE_K, B_VECTOR)
                    loaded[turn][run][e / B_VECTOR] =
                        b_fetch_at(call, stream->batch, stream->cols[run],
                                   b_k_part(call, k + (first + turn) * QUAD_K + e),
                                   run * 8 < stream->cols_left);
        if (first == 0) issue_loads();
        FOR_EACH (turn, B_TURNS) {
            TurnOfB b;
            FOR_EACH (run, ACC_RUNS) {
                FOR_EVERY (e, LANE_K, B_VECTOR) {
                    Bits factors = b_factors(&loaded[turn][run][e / B_VECTOR], 0);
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
