/* Every routine, in each of its variations. The case `sample` takes one complex type through all of
 * them, since that needs few programs. */
#include "level3/trial.h"
#include "support/device.h"
#include "support/random.h"

#include <math.h>
#include <stdlib.h>

static const clgemm_operation routines[] = {CLGEMM_GEMM,  CLGEMM_GEMMT, CLGEMM_SYRK, CLGEMM_HERK,
                                            CLGEMM_SYR2K, CLGEMM_HER2K, CLGEMM_SYMM, CLGEMM_HEMM,
                                            CLGEMM_TRMM,  CLGEMM_TRSM};
static const clgemm_type types[] = {CLGEMM_C64, CLGEMM_F64, CLGEMM_F32, CLGEMM_C128};
enum { ROUTINES = LENGTH(routines), VARIATIONS = 2 * 2 * 2 * 2 * 3 * 3 };

static int take_digit(int *number, int base) {
    int digit = *number % base;
    *number /= base;
    return digit;
}

static bool has_real_alpha(const clgemm_blas_call *call) {
    return !is_complex(call->type) || call->routine == CLGEMM_HERK;
}
static bool has_real_beta(const clgemm_blas_call *call) {
    return has_real_alpha(call) || call->routine == CLGEMM_HER2K;
}

/* False for a variation that the routine lacks. */
static bool vary(int number, clgemm_blas_call *call) {
    clgemm_operation routine = call->routine;
    bool is_triangular = routine >= CLGEMM_TRMM;
    bool is_update = routine >= CLGEMM_SYRK && routine <= CLGEMM_HER2K;
    bool is_hermitian = routine == CLGEMM_HERK || routine == CLGEMM_HER2K;
    call->order = (clgemm_order)(CLGEMM_ROW_MAJOR + take_digit(&number, 2));
    call->uplo = (clgemm_uplo)(CLGEMM_UPPER + take_digit(&number, 2));
    call->side = (clgemm_side)(CLGEMM_LEFT + take_digit(&number, 2));
    call->diag = (clgemm_diag)(CLGEMM_NON_UNIT + take_digit(&number, 2));
    call->trans_a = (clgemm_transpose)(CLGEMM_NO_TRANS + take_digit(&number, 3));
    call->trans_b = (clgemm_transpose)(CLGEMM_NO_TRANS + take_digit(&number, 3));
    return (routine != CLGEMM_GEMM || call->uplo == CLGEMM_UPPER) &&
           (routine >= CLGEMM_SYMM || call->side == CLGEMM_LEFT) &&
           (is_triangular || call->diag == CLGEMM_NON_UNIT) &&
           (routine <= CLGEMM_GEMMT || call->trans_b == CLGEMM_NO_TRANS) &&
           (routine < CLGEMM_SYMM || is_triangular || call->trans_a == CLGEMM_NO_TRANS) &&
           (!is_update || call->trans_a != (is_hermitian ? CLGEMM_TRANS : CLGEMM_CONJ_TRANS));
}

static clgemm_blas_call call_of(clgemm_operation routine, clgemm_type type, int64_t m, int64_t n,
                                int64_t k) {
    clgemm_blas_call call = {.routine = routine,
                             .type = type,
                             .m = m,
                             .n = n,
                             .k = k,
                             .alpha = {0.75, -0.5},
                             .beta = {-1.25, 0.5}};
    if (has_real_alpha(&call)) call.alpha[1] = 0;
    if (has_real_beta(&call)) call.beta[1] = 0;
    vary(0, &call);
    return call;
}

static void check(clgemm_blas_call call, int64_t batch, int gap) {
    level3_trial trial = level3_create(call, batch, gap);
    level3_check(&trial, test_device_get()->context);
    level3_destroy(&trial);
}

START_TEST(each_variation) {
    clgemm_blas_call call = call_of(routines[_i % ROUTINES], types[_i / ROUTINES], 40, 36, 44);
    for (int number = 0; number < VARIATIONS; number++)
        if (vary(number, &call)) check(call, 2, 4);
}
END_TEST

/* Several levels of blocks, with a short last one. */
START_TEST(large_triangles) {
    enum { ORDER = 812, OTHER = 36 };
    for (int number = 0; number < 8; number += 1 + number % 2 * 4) {
        clgemm_blas_call call =
            call_of(routines[_i % ROUTINES], types[_i / ROUTINES], ORDER, ORDER, OTHER);
        if (call.routine == CLGEMM_GEMM || !vary(number ^ (number & 1) << 1, &call)) continue;
        if (call.routine >= CLGEMM_SYMM) *(call.side == CLGEMM_LEFT ? &call.n : &call.m) = OTHER;
        check(call, 2, 4);
    }
}
END_TEST

/* With a scalar of 0, the trial fills what it scales with NaN. */
START_TEST(special_scalars) {
    static const double scalars[][2] = {{0, 0}, {1, 0}, {0, 2}, {-2, 0}};
    for (int i = 0; i < LENGTH(scalars) * LENGTH(scalars); i++) {
        clgemm_blas_call call = call_of(routines[_i % ROUTINES], types[_i / ROUTINES], 40, 36, 44);
        memcpy(call.alpha, scalars[i % LENGTH(scalars)], sizeof call.alpha);
        memcpy(call.beta, scalars[i / LENGTH(scalars)], sizeof call.beta);
        if ((has_real_alpha(&call) && call.alpha[1] != 0) ||
            (has_real_beta(&call) && call.beta[1] != 0))
            continue;
        vary(call.routine == CLGEMM_GEMM ? 0 : 2, &call);
        check(call, 2, 4);
    }
}
END_TEST

START_TEST(random_shapes) {
    static const int sizes[] = {0, 1, 1, 2, 7, 17, 64, 65, 129, 257, 390};
    test_random random = {(uint64_t)_i};
    clgemm_blas_call call = call_of(routines[_i % ROUTINES], RANDOM_ITEM(&random, types), 0, 0, 0);
    call.m = RANDOM_ITEM(&random, sizes);
    call.n = RANDOM_ITEM(&random, sizes);
    call.k = RANDOM_ITEM(&random, sizes);
    while (!vary(test_random_int(&random, 0, VARIATIONS - 1), &call)) continue;
    int batch = test_random_int(&random, 1, 2);
    check(call, batch, test_random_int(&random, 0, 1));
}
END_TEST

/* The largest |B - A X| / (|A| |X|) of any element, for a lower triangle on the left. Substitution
 * keeps this small whatever the condition of A. Multiplying by inverted blocks does not. */
static double backward_error(const level3_trial *trial, double complex *solution) {
    level3_trial solved = *trial;
    solved.matrices[MATRIX_B].values = solution;
    double worst = 0;
    for (int64_t col = 0; col < trial->call.n; col++) {
        for (int64_t row = 0; row < trial->call.m; row++) {
            long double complex residual =
                (long double complex) * level3_at(trial, MATRIX_B, 0, row, col);
            double scale = 0;
            for (int64_t p = 0; p <= row; p++) {
                double complex a = *level3_at(trial, MATRIX_A, 0, row, p);
                double complex x = *level3_at(&solved, MATRIX_B, 0, p, col);
                residual -= (long double complex)a * (long double complex)x;
                scale += cabs(a) * cabs(x);
            }
            double error = (double)cabsl(residual) / scale;
            if (!(error <= worst)) worst = isnan(error) ? (double)INFINITY : error;
        }
    }
    free(solution);
    return worst;
}

/* The inverse of a random triangle grows exponentially with its order. Each block of 32 on this
 * one's diagonal is such a triangle, and B is A times a modest X, so that the solution cancels
 * heavily. */
static void make_ill_conditioned(level3_trial *trial) {
    clgemm_type type = trial->call.type;
    int64_t order = trial->call.m;
    for (int64_t row = 0; row < order; row++)
        for (int64_t col = 0; col < row; col++) {
            double complex *a = level3_at(trial, MATRIX_A, 0, row, col);
            *a = rounded(type, *a * (row / 32 == col / 32 ? 2 * (double)order : 0x1p-20));
        }
    level3_trial product = *trial;
    product.call.routine = CLGEMM_TRMM;
    host_matrix *b = &trial->matrices[MATRIX_B];
    double complex *values = level3_reference(&product, false);
    for (size_t i = 0; i < b->count; i++) b->values[i] = rounded(type, values[i]);
    free(values);
}

START_TEST(ill_conditioned_solve) {
    clgemm_blas_call call = call_of(CLGEMM_TRSM, types[_i], 160, 36, 0);
    vary(2, &call);
    call.alpha[0] = 1;
    call.alpha[1] = 0;
    level3_trial trial = level3_create(call, 2, 4);
    make_ill_conditioned(&trial);
    double ours = backward_error(&trial, level3_run(&trial, test_device_get()->context));
    double theirs = backward_error(&trial, level3_reference(&trial, true));
    ck_assert_double_le(ours, 3 * theirs);
    ck_assert_double_le(ours, 16 * unit_roundoff(call.type));
    level3_destroy(&trial);
}
END_TEST

/* With too little workspace for whole copies of its inputs, a product takes k in panels. */
START_TEST(a_tight_workspace_gives_panels) {
    clgemm_context *context = NULL;
    clgemm_options *options = test_options(NULL);
    ASSERT_OK(clgemm_options_set_workspace_limit(options, 64 << 20));
    ASSERT_OK(clgemm_context_create_for_queue(test_device_get()->queue, options, &context));
    level3_trial trial = level3_create(_i ? call_of(CLGEMM_HEMM, CLGEMM_C128, 2100, 8, 0)
                                          : call_of(CLGEMM_HERK, CLGEMM_C128, 0, 32, 70000),
                                       1, 0);
    level3_check(&trial, context);
    level3_destroy(&trial);
    clgemm_context_destroy(context);
    clgemm_options_destroy(options);
}
END_TEST

static void add_tests(TCase *tests, int first_type, int end_type) {
    tcase_add_loop_test(tests, each_variation, first_type * ROUTINES, end_type * ROUTINES);
    tcase_add_loop_test(tests, large_triangles, first_type * ROUTINES, end_type * ROUTINES);
    tcase_add_loop_test(tests, special_scalars, first_type * ROUTINES, end_type * ROUTINES);
    tcase_add_loop_test(tests, ill_conditioned_solve, first_type, end_type);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("level3");
    TCase *sample = test_case(suite, "sample");
    add_tests(sample, 0, 1);
    tcase_add_loop_test(sample, special_scalars, 2 * ROUTINES - 4, 2 * ROUTINES);
    add_tests(test_case(suite, "real"), 1, 3);
    add_tests(test_case(suite, "c128"), 3, 4);
    tcase_add_loop_test(test_case(suite, "random"), random_shapes, 0, 8 * ROUTINES);
    tcase_add_loop_test(test_case(suite, "panels"), a_tight_workspace_gives_panels, 0, 2);
    return suite;
}
