// mma.sync on fragments of A that come straight from memory, where k is adjacent in both inputs. A
// sum's terms may come in any order. So in each turn a lane simply takes LANE_K adjacent values of
// k from each of its rows, the same ones from A and from B. b_from_cache.cl or b_from_local.cl
// brings B.
//
// Takes: ACC_ROWS, ACC_RUNS, A_SCALES_ELEMENTS, A_SCALES_OPERANDS, A_SCALE_TYPE, A_VECTOR,
// B_VECTOR, LANES, MMA_K, MULTIPLY_F64
// Gives: LANE_K, QUAD_K, TURNS, FRAGMENT_K, KStepOfA, TurnOfB, fragment_at(), lane_k(), lane_col(),
// find_rows(), load_k_step_of_a(), multiply_turn()

enum {
    LANE_K = A_VECTOR > B_VECTOR ? A_VECTOR : B_VECTOR,
    QUAD_K = QUAD * LANE_K,
    TURNS = SLICE_K / QUAD_K,
    FRAGMENT_K = MMA_K / (2 * QUAD), // values of k in one fragment
};
STATIC_ASSERT(turns_fill_the_slice, SLICE_K == TURNS * QUAD_K);

// Where a turn has a single scale, its accumulators are scaled instead of its operands.
#define SCALES_ACCUMULATORS (A_SCALES_ELEMENTS && !A_SCALES_OPERANDS)

typedef struct {
    a_Loaded of[TURNS][ACC_ROWS][LANE_K / A_VECTOR];
} KStepOfA;

typedef struct {
    fragment_t of[ACC_RUNS][LANE_K / FRAGMENT_K];
} TurnOfB;

INLINE fragment_t fragment_at(const Bits *operands, int k) {
#if MULTIPLY_F64
    return decode_f64(operands, k);
#else
    return operands->word[k / FRAGMENT_K];
#endif
}

// Where in the tile a lane's first turn lies.
INLINE int lane_k(uint item) { return item / SLICE_ITEMS * SLICE_K + item % QUAD * LANE_K; }
INLINE int lane_col(uint item) { return warp_col(item % SLICE_ITEMS) + item % LANES / QUAD; }

INLINE void find_rows(a_Part *rows, const Call *call, const Work *work, uint item) {
    FOR_EACH (r, ACC_ROWS)
        rows[r] = a_row_part(call, work->batch, work->row + acc_row(item % SLICE_ITEMS, r));
}

INLINE void load_k_step_of_a(KStepOfA *a, const Call *call, int batch, const a_Part *rows, int k,
                             bool is_inside) {
    FOR_EACH (turn, TURNS)
        FOR_EACH (r, ACC_ROWS)
            FOR_EVERY (e, LANE_K, A_VECTOR)
                a->of[turn][r][e / A_VECTOR] =
                    a_fetch_known(call, batch, rows[r], k + turn * QUAD_K + e, is_inside);
}

INLINE void multiply_turn(acc_t *acc, const KStepOfA *a, int turn, const TurnOfB *b) {
    FOR_EVERY (r, ACC_ROWS, 2) {
        fragment_t from_a[2 * LANE_K / FRAGMENT_K]; // the upper and the lower row in turn
        FOR_EACH (i, 2 * LANE_K / A_VECTOR) {
            Bits operands = a_operands(&a->of[turn][r + i % 2][i / 2], 0);
            FOR_EVERY (k, A_VECTOR, FRAGMENT_K)
                from_a[(i / 2 * A_VECTOR + k) / FRAGMENT_K * 2 + i % 2] = fragment_at(&operands, k);
        }
        FOR_EACH (run, ACC_RUNS) {
            acc_t *block = &acc[acc_index(r, run)], fresh[LANE_ACCUMULATORS] = {0, 0, 0, 0};
            FOR_EVERY (f, LANE_K / FRAGMENT_K, 2)
                mma_sync(SCALES_ACCUMULATORS ? fresh : block, &from_a[2 * f], &b->of[run][f]);
#if SCALES_ACCUMULATORS
            FOR_EACH (i, LANE_ACCUMULATORS)
                block[i] =
                    fma(fresh[i],
                        (float)CONCAT(decode_, A_SCALE_TYPE)(a->of[turn][r + i / 2][0].scale, 0),
                        block[i]);
#endif
        }
    }
}
