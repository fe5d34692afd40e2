// The products of one vector of A, by plain multiply-adds. The vector spans RUN_ROWS rows and RUN_K
// values of k, and a run of B has the same values of k in one column:
//   load_a(&vector, call, batch, row, k, is_inside), load_b(&run, call, batch, col, k, is_inside)
//   multiply_vector(acc, &vector, runs)   into RUN_ROWS x TILE_N accumulators
//
// Takes: A_K_MAJOR, A_SCALES_ELEMENTS, A_SCALES_OPERANDS, A_SCALE_TYPE, A_VECTOR, B_VECTOR, TILE_N
// Gives: RUN_ROWS, VectorOfA, RunOfB, load_a(), load_b(), multiply_vector()

enum { RUN_K = A_K_MAJOR ? A_VECTOR : 1, RUN_ROWS = A_K_MAJOR ? 1 : A_VECTOR };

// Where a long vector has a single scale, its sum is scaled instead of its operands.
#define SCALES_SUMS (A_SCALES_ELEMENTS && !A_SCALES_OPERANDS)

typedef a_Loaded VectorOfA;
typedef struct {
    b_Loaded of[RUN_K / B_VECTOR];
} RunOfB;

INLINE void load_a(VectorOfA *to, const Call *call, int batch, a_Part row, int k, bool is_inside) {
    *to = a_fetch_known(call, batch, row, k, is_inside);
}

INLINE void load_b(RunOfB *to, const Call *call, int batch, b_Part col, int k, bool is_inside) {
    FOR_EVERY (e, RUN_K, B_VECTOR)
        to->of[e / B_VECTOR] = b_fetch_known(call, batch, col, k + e, is_inside);
}

INLINE void multiply_vector(acc_t *acc, const VectorOfA *a, const RunOfB *b) {
    Bits from_a = a_operands(a, 0);
    FOR_EACH (c, TILE_N) {
        acc_t unscaled = 0;
        FOR_EVERY (first, RUN_K, B_VECTOR) {
            Bits from_b = b_operands(&b[c].of[first / B_VECTOR], 0);
            FOR_EACH (e, B_VECTOR * RUN_ROWS) {
                acc_t *sum = SCALES_SUMS ? &unscaled : &acc[e % RUN_ROWS * TILE_N + c];
                *sum = multiply_add(get_operand(&from_a, first + e),
                                    get_operand(&from_b, e / RUN_ROWS), *sum);
            }
        }
#if SCALES_SUMS
        acc[c] = multiply_add(unscaled, CONCAT(decode_, A_SCALE_TYPE)(a->scale, 0), acc[c]);
#endif
    }
}
