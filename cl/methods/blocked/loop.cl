// The main loop of a work-item that reads its own operands, with no local memory and no barrier.
// Neighbours share them through the cache.
//
// Takes: ACC_ROWS, TILE_K
// Gives: add_products()

typedef struct {
    a_Reader a;
    b_Reader b;
} Readers;

INLINE void multiply_turn(const Call *call, int batch, Readers *readers, int k, int turn,
                          bool is_inside, acc_t *acc, Fresh *fresh) {
    factor_t a[ACC_ROWS], b[ACC_COLS];
    a_read(&readers->a, call, batch, k, turn, is_inside, a);
    b_read(&readers->b, call, batch, k, turn, is_inside, b);
    add_outer_product(acc, fresh, a, b);
}

INLINE void multiply_k_step(const Call *call, int batch, Readers *readers, int k_step,
                            bool is_inside, acc_t *acc, Fresh *fresh) {
    WRITTEN_OUT(turn, TILE_K,
                multiply_turn(call, batch, readers, k_step * TILE_K, turn, is_inside, acc, fresh));
}

// Only the last k-step can pass the end of k, so the others' loads need no test.
INLINE void add_products(const Call *call, const Work *work, acc_t *acc, local uchar *memory,
                         uint item) {
    Readers readers;
    clear_accumulators(acc);
    a_start(&readers.a, call, work, item);
    b_start(&readers.b, call, work, item);
    int k_step = work->k_step, whole = min(work->end, call->k.length / TILE_K);
    while (k_step < whole) {
        Fresh fresh = no_products();
        NO_UNROLL
        for (int end = FRESH_K ? min(k_step + FRESH_K / TILE_K, whole) : whole; k_step < end;
             k_step++)
            multiply_k_step(call, work->batch, &readers, k_step, true, acc, &fresh);
        promote(acc, &fresh);
    }
    if (k_step >= work->end) return;
    Fresh fresh = no_products();
    multiply_k_step(call, work->batch, &readers, k_step, false, acc, &fresh);
    promote(acc, &fresh);
}
