// Each work-item multiplies its share of A's tile, whichever way A lies, by all the columns of B.
// At the end, the work-items that share a row leave their accumulators in local memory, and
// work-item r adds up row r. fma.cl, blocks.cl or dot.cl multiplies. The contract is in loop.cl.
//
// Takes: A_FAST_ITEMS, A_K_MAJOR, ITEMS, LOCAL_BYTES, TILE_K, TILE_M, TILE_N
//   LOADS_EARLY   whether a k-step issues the next one's loads, instead of its own
//   RUN_VECTORS   the adjacent vectors of a row that a work-item takes together
//   SHARER_PITCH  the accumulators from one sharer's tile there to the next
// Gives: K_STEPS_TOUCHED, Pipeline, acc_row(), acc_col(), acc_index(), pipeline_start(),
// pipeline_k_step(), pipeline_finish()

enum {
    K_STEPS_TOUCHED = 1 + LOADS_EARLY,
    SHARES = A_K_LOADS / RUN_VECTORS,
    ROW_SHARERS = A_K_MAJOR ? A_FAST_ITEMS : A_SLOW_ITEMS,
    FOLDED_SHARERS = ROW_SHARERS > 32 ? 8 : ROW_SHARERS, // those that one work-item adds up
};
STATIC_ASSERT(shares_fit_in_local_memory,
              LOCAL_BYTES >= ROW_SHARERS * SHARER_PITCH * sizeof(acc_t));

// What a work-item loads for one of its places along k.
typedef struct {
    VectorOfA a[A_ROW_LOADS];
    RunOfB b[TILE_N];
} Share;

typedef struct {
    int batch, end;
    a_Part rows[A_ROW_LOADS];
    b_Part cols[TILE_N];
    Share shares[SHARES];
    acc_t acc[A_ROW_LOADS * RUN_ROWS * TILE_N];
} Pipeline;

INLINE int acc_row(int item, int r) { return item; }
INLINE int acc_col(int item, int run) { return run; }
INLINE int acc_index(int r, int run) { return run; }

INLINE void load_share(Pipeline *pipeline, int j, const Call *call, int k, bool is_inside,
                       int item) {
    Share *share = &pipeline->shares[j];
    k += a_k_of(item, j) * RUN_VECTORS;
    WRITTEN_OUT(r, A_ROW_LOADS,
                load_a(&share->a[r], call, pipeline->batch, pipeline->rows[r], k, is_inside));
    WRITTEN_OUT(c, TILE_N,
                load_b(&share->b[c], call, pipeline->batch, pipeline->cols[c], k, is_inside));
}

INLINE void pipeline_start(Pipeline *pipeline, const Call *call, const Work *work,
                           local uchar *memory, int item) {
    pipeline->batch = work->batch;
    pipeline->end = work->end * TILE_K;
    FOR_EACH (r, A_ROW_LOADS)
        pipeline->rows[r] = a_row_part(call, work->batch, work->row + a_row_of(item, r));
    FOR_EACH (c, TILE_N) {
        pipeline->cols[c] = b_row_part(call, work->batch, work->col + c);
        FOR_EACH (r, A_ROW_LOADS * RUN_ROWS) pipeline->acc[r * TILE_N + c] = 0;
    }
    if (!LOADS_EARLY) return;
    WRITTEN_OUT(j, SHARES, load_share(pipeline, j, call, work->k_step * TILE_K, false, item));
}

// With LOADS_EARLY, a share's registers are loaded again as soon as they are free.
INLINE void use_share(Pipeline *pipeline, int j, const Call *call, int k, bool is_early, int item) {
    const Share *share = &pipeline->shares[j];
    WRITTEN_OUT(r, A_ROW_LOADS,
                multiply_vector(&pipeline->acc[r * RUN_ROWS * TILE_N], &share->a[r], share->b));
    if (LOADS_EARLY && (is_early || k + TILE_K < pipeline->end))
        load_share(pipeline, j, call, k + TILE_K, is_early, item);
}

INLINE void pipeline_k_step(Pipeline *pipeline, const Call *call, int k, bool is_early, acc_t *acc,
                            local uchar *memory, int item) {
    if (!LOADS_EARLY) {
        WRITTEN_OUT(j, SHARES, load_share(pipeline, j, call, k, is_early, item));
        issue_loads();
    }
    WRITTEN_OUT(j, SHARES, use_share(pipeline, j, call, k, is_early, item));
}

// Of many sharers' tiles, `width` apart, all work-items first add the later ones to the first few.
INLINE void fold_shares(local acc_t *shares, uint width, uint item) {
    enum { RESULTS = TILE_M * TILE_N };
    for (uint i = item; i < FOLDED_SHARERS * RESULTS; i += ITEMS) {
        uint first = i / RESULTS * width;
        acc_t sum = 0;
        for (uint each = first; each < ROW_SHARERS; each += FOLDED_SHARERS * width)
            sum += shares[each * SHARER_PITCH + i % RESULTS];
        if (first < ROW_SHARERS) shares[first * SHARER_PITCH + i % RESULTS] = sum;
    }
    sync_group();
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
    if (FOLDED_SHARERS < ROW_SHARERS) fold_shares(shares, width, item);
    if (item >= TILE_M) return;
    for (uint each = 0; each < min(FOLDED_SHARERS * width, (uint)ROW_SHARERS); each += width)
        FOR_EACH (c, TILE_N) acc[c] += shares[each * SHARER_PITCH + c * TILE_M + item];
}
