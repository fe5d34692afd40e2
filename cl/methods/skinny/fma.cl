// Each work-item multiplies its share of A's tile, whichever way A lies, by all the columns of B.
// At the end, the work-items that share a row leave their accumulators in local memory, and
// work-item r adds up row r. The contract is in loop.cl.
//
// Takes: A_FAST_ITEMS, A_K_MAJOR, A_VECTOR, B_VECTOR, LOCAL_BYTES, TILE_M, TILE_N
//   SHARER_PITCH  the accumulators from one sharer's tile there to the next
// Gives: K_STEPS_TOUCHED, Pipeline, acc_row(), acc_col(), acc_index(), pipeline_start(),
// pipeline_k_step(), pipeline_finish()

enum {
    K_STEPS_TOUCHED = 1,
    RUN_K = A_K_MAJOR ? A_VECTOR : 1, // a vector of A lies along k, or along the rows
    RUN_ROWS = A_K_MAJOR ? 1 : A_VECTOR,
    ROW_SHARERS = A_K_MAJOR ? A_FAST_ITEMS : A_SLOW_ITEMS,
};
STATIC_ASSERT(shares_fit_in_local_memory,
              LOCAL_BYTES >= ROW_SHARERS * SHARER_PITCH * sizeof(acc_t));

typedef struct {
    int batch;
    a_Part rows[A_ROW_LOADS];
    b_Part cols[TILE_N];
    acc_t acc[A_ROW_LOADS * RUN_ROWS][TILE_N];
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
        FOR_EACH (r, A_ROW_LOADS * RUN_ROWS) pipeline->acc[r][c] = 0;
    }
}

INLINE void pipeline_k_step(Pipeline *pipeline, const Call *call, int k, bool is_early, acc_t *acc,
                            local uchar *memory, int item) {
    a_Loaded a[A_K_LOADS][A_ROW_LOADS];
    b_Loaded b[A_K_LOADS][TILE_N][RUN_K / B_VECTOR];
    FOR_EACH (j, A_K_LOADS) {
        int first = k + a_k_of(item, j);
        FOR_EACH (r, A_ROW_LOADS)
            a[j][r] = a_fetch_known(call, pipeline->batch, pipeline->rows[r], first, is_early);
        FOR_EACH (c, TILE_N)
            FOR_EVERY (e, RUN_K, B_VECTOR)
                b[j][c][e / B_VECTOR] =
                    b_fetch_known(call, pipeline->batch, pipeline->cols[c], first + e, is_early);
    }
    issue_loads();
    FOR_EACH (j, A_K_LOADS) {
        FOR_EACH (r, A_ROW_LOADS) {
            Bits from_a = a_operands(&a[j][r], 0);
            FOR_EACH (c, TILE_N) {
                FOR_EVERY (first, RUN_K, B_VECTOR) {
                    Bits from_b = b_operands(&b[j][c][first / B_VECTOR], 0);
                    FOR_EACH (e, B_VECTOR * RUN_ROWS) {
                        acc_t *sum = &pipeline->acc[r * RUN_ROWS + e % RUN_ROWS][c];
                        *sum = multiply_add(get_operand(&from_a, first + e),
                                            get_operand(&from_b, e / RUN_ROWS), *sum);
                    }
                }
            }
        }
    }
}

INLINE void pipeline_finish(const Pipeline *pipeline, acc_t *acc, local uchar *memory, uint item) {
    local acc_t *shares = (local acc_t *)memory;
    int sharer = A_K_MAJOR ? item % A_FAST_ITEMS : item / A_FAST_ITEMS;
    FOR_EACH (r, A_ROW_LOADS * RUN_ROWS)
        FOR_EACH (c, TILE_N)
            shares[sharer * SHARER_PITCH + c * TILE_M + a_row_of(item, r / RUN_ROWS) +
                   r % RUN_ROWS] = pipeline->acc[r][c];
    sync_group();
    if (item >= TILE_M) return;
    for (int each = 0; each < ROW_SHARERS; each++)
        FOR_EACH (c, TILE_N) acc[c] += shares[each * SHARER_PITCH + c * TILE_M + item];
}
