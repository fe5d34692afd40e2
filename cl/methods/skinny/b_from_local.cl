// B passes through local memory. Beside compressed weights it is the larger input, and lanes that
// read it from the cache would all want the same banks. Both inputs are loaded one step ahead. The
// contract is in loop.cl.

enum { STREAM_REACH = 2 };

typedef struct {
    int batch, end, stage;
    a_Part rows[ACC_ROWS];
    StepOfA a;
    b_Feed b;
} Stream;

INLINE void load_step(Stream *stream, const Call *call, int k, bool is_inside, local uchar *memory,
                      uint item) {
    load_step_of_a(&stream->a, call, stream->batch, stream->rows, k + lane_k(item), is_inside);
    b_feed_load(&stream->b, call, k, item);
    b_feed_copy(&stream->b, call, k, memory + stream->stage, 0, item);
    commit_copies();
}

INLINE void stream_start(Stream *stream, const Call *call, const Work *work, local uchar *memory,
                         uint item) {
    stream->batch = work->batch;
    stream->end = work->end * TILE_K;
    stream->stage = 0;
    find_rows(stream->rows, call, work, item);
    b_feed_start(&stream->b, call, work->batch, work->col, item);
    if (work->step < work->end) load_step(stream, call, work->step * TILE_K, false, memory, item);
}

INLINE void stream_step(Stream *stream, const Call *call, int k, bool is_early, acc_t *sums,
                        local uchar *memory, uint item) {
    enum { PIECE = 16 / FACTOR_BYTES };
    local uchar *b_tile = memory + stream->stage;
    b_feed_store(&stream->b, b_tile, item);
    AWAIT_COPIES(0);
    sync_group();
    StepOfA a = stream->a;
    stream->stage = B_TILE_BYTES - stream->stage;
    if (is_early || k + TILE_K < stream->end)
        load_step(stream, call, k + TILE_K, is_early, memory, item);
    issue_loads();
    FOR_EACH (turn, TURNS) {
        TurnOfB b;
        FOR_EACH (run, ACC_RUNS) {
            FOR_EVERY (e, LANE_K, PIECE) {
                int offset = b_local_offset(lane_col(item), lane_k(item) + turn * QUAD_K + e);
                Bits factors = load_local(b_tile + offset + run * 8 * B_PITCH, 16);
                FOR_EVERY (i, PIECE, FRAGMENT_K)
                    b.of[run][(e + i) / FRAGMENT_K] = fragment_at(&factors, i);
            }
        }
        multiply_turn(sums, &a, turn, &b);
    }
}

INLINE void stream_finish(const Stream *stream, acc_t *sums, local uchar *memory, uint item) {
    join_slices(sums, memory, item % SLICE_ITEMS, item / SLICE_ITEMS);
}
