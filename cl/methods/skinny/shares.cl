// Each work-item multiplies its share of A's tile, whichever way A lies, by all the columns of B.
// At the end, the work-items that share a row leave their accumulators in local memory, and
// work-item r adds up row r. fma.cl or dot.cl multiplies. The contract is in loop.cl.
//
// Takes: A_FAST_ITEMS, A_K_MAJOR, LOCAL_BYTES, TILE_M, TILE_N
//   SHARER_PITCH  the accumulators from one sharer's tile there to the next
// Gives: K_STEPS_TOUCHED, Pipeline, acc_row(), acc_col(), acc_index(), pipeline_start(),
// pipeline_k_step(), pipeline_finish()

enum { K_STEPS_TOUCHED = 1, ROW_SHARERS = A_K_MAJOR ? A_FAST_ITEMS : A_SLOW_ITEMS };
STATIC_ASSERT(shares_fit_in_local_memory,
              LOCAL_BYTES >= ROW_SHARERS * SHARER_PITCH * sizeof(acc_t));

typedef struct {
    int batch;
    a_Part rows[A_ROW_LOADS];
    b_Part cols[TILE_N];
    acc_t acc[A_ROW_LOADS * RUN_ROWS * TILE_N];
} Pipeline;

INLINE int acc_row(int item, int r) { return item; }
INLINE int acc_col(int item, int run) { return run; }
INLINE int acc_index(int r, int run) { return run; }

INLINE void pipeline_start(Pipeline *pipeline, const Call *call, const Work *work,
                           local uchar *memory, int item) {
    pipeline->batch = work->batch;
    FOR_EACH (r, A_ROW_LOADS)
        pipeline->rows[r] = a_row_part(call, work->batch, work->row + a_row_of(item, r));
    FOR_EACH (c, TILE_N) {
        pipeline->cols[c] = b_row_part(call, work->batch, work->col + c);
        FOR_EACH (r, A_ROW_LOADS * RUN_ROWS) pipeline->acc[r * TILE_N + c] = 0;
    }
}

// What a work-item loads for one of its places along k.
typedef struct {
    VectorOfA a[A_ROW_LOADS];
    RunOfB b[TILE_N];
} Share;

INLINE void load_share(Share *share, const Pipeline *pipeline, const Call *call, int k,
                       bool is_early) {
    WRITTEN_OUT(r, A_ROW_LOADS,
                load_a(&share->a[r], call, pipeline->batch, pipeline->rows[r], k, is_early));
    WRITTEN_OUT(c, TILE_N,
                load_b(&share->b[c], call, pipeline->batch, pipeline->cols[c], k, is_early));
}

INLINE void multiply_share(Pipeline *pipeline, const Share *share) {
    WRITTEN_OUT(r, A_ROW_LOADS,
                multiply_vector(&pipeline->acc[r * RUN_ROWS * TILE_N], &share->a[r], share->b));
}

INLINE void pipeline_k_step(Pipeline *pipeline, const Call *call, int k, bool is_early, acc_t *acc,
                            local uchar *memory, int item) {
    Share shares[A_K_LOADS];
    WRITTEN_OUT(j, A_K_LOADS,
                load_share(&shares[j], pipeline, call, k + a_k_of(item, j), is_early));
    issue_loads();
    WRITTEN_OUT(j, A_K_LOADS, multiply_share(pipeline, &shares[j]));
}

INLINE void pipeline_finish(const Pipeline *pipeline, acc_t *acc, local uchar *memory, uint item) {
    local acc_t *shares = (local acc_t *)memory;
    uint sharer = A_K_MAJOR ? item % A_FAST_ITEMS : item / A_FAST_ITEMS;
    uint width = summed_width(ROW_SHARERS); // sharers that first add up within their sub-group
    FOR_EACH (r, A_ROW_LOADS * RUN_ROWS) {
        FOR_EACH (c, TILE_N) {
            acc_t sum = sum_across(pipeline->acc[r * TILE_N + c], width, ROW_SHARERS);
            shares[sharer * SHARER_PITCH + c * TILE_M + a_row_of(item, r / RUN_ROWS) +
                   r % RUN_ROWS] = sum;
        }
    }
    sync_group();
    if (item >= TILE_M) return;
    for (uint each = 0; each < ROW_SHARERS; each += width)
        FOR_EACH (c, TILE_N) acc[c] += shares[each * SHARER_PITCH + c * TILE_M + item];
}
