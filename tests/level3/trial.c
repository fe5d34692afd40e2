#include "level3/trial.h"

#include "support/device.h"
#include "support/random.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>

bool is_complex(clgemm_type type) { return type == CLGEMM_C64 || type == CLGEMM_C128; }
static bool is_single(clgemm_type type) { return type == CLGEMM_F32 || type == CLGEMM_C64; }
double unit_roundoff(clgemm_type type) { return is_single(type) ? 0x1p-24 : 0x1p-53; }

static double complex complex_of(double re, double im) {
    const double parts[] = {re, im};
    double complex value;
    memcpy(&value, parts, sizeof value);
    return value;
}

double complex rounded(clgemm_type type, double complex value) {
    double re = is_single(type) ? (double)(float)creal(value) : creal(value);
    double im = is_single(type) ? (double)(float)cimag(value) : cimag(value);
    return complex_of(re, is_complex(type) ? im : 0);
}

static bool is_triangular(clgemm_operation routine) {
    return routine == CLGEMM_TRMM || routine == CLGEMM_TRSM;
}
static bool has_side(clgemm_operation routine) { return routine >= CLGEMM_SYMM; }
static bool updates_triangle(clgemm_operation routine) {
    return routine != CLGEMM_GEMM && !has_side(routine);
}

int level3_output(const level3_trial *trial) {
    return is_triangular(trial->call.routine) ? MATRIX_B : MATRIX_C;
}

static clgemm_matrix *argument(clgemm_blas_call *call, int matrix) {
    clgemm_matrix *all[] = {&call->a, &call->b, &call->c};
    return all[matrix];
}

double complex *level3_at(const level3_trial *trial, int matrix, int64_t batch, int64_t row,
                          int64_t col) {
    clgemm_blas_call call = trial->call;
    const clgemm_matrix *given = argument(&call, matrix);
    return trial->matrices[matrix].values + batch * given->stride +
           (call.order == CLGEMM_ROW_MAJOR ? row * given->ld + col : col * given->ld + row);
}

static host_matrix stored(int64_t rows, int64_t cols, clgemm_transpose transpose) {
    return transpose == CLGEMM_NO_TRANS ? (host_matrix){.rows = rows, .cols = cols}
                                        : (host_matrix){.rows = cols, .cols = rows};
}

static host_matrix shape_of(const clgemm_blas_call *call, int matrix) {
    int64_t m = updates_triangle(call->routine) ? call->n : call->m;
    int64_t order = call->side == CLGEMM_LEFT ? m : call->n;
    if (matrix == MATRIX_C || (matrix == MATRIX_B && has_side(call->routine)))
        return stored(m, call->n, CLGEMM_NO_TRANS);
    if (has_side(call->routine)) return stored(order, order, CLGEMM_NO_TRANS);
    if (matrix == MATRIX_B && call->routine <= CLGEMM_GEMMT)
        return stored(call->k, call->n, call->trans_b);
    return stored(m, call->k, call->trans_a);
}

static bool is_halved(const clgemm_blas_call *call, int matrix) {
    return matrix == MATRIX_A ? has_side(call->routine)
                              : matrix == MATRIX_C && updates_triangle(call->routine);
}

static bool is_in_use(const clgemm_blas_call *call, int matrix, int64_t row, int64_t col) {
    return !is_halved(call, matrix) || (call->uplo == CLGEMM_LOWER ? row >= col : row <= col);
}

static bool is_read(const clgemm_blas_call *call, int matrix, int64_t row, int64_t col) {
    const double *scalar = matrix == MATRIX_C ? call->beta : call->alpha;
    bool is_one = matrix == MATRIX_A && is_triangular(call->routine) && call->diag == CLGEMM_UNIT &&
                  row == col;
    return (scalar[0] != 0 || scalar[1] != 0) && !is_one && is_in_use(call, matrix, row, col);
}

static double complex draw(const level3_trial *trial, int matrix, bool is_diagonal,
                           test_random *random) {
    clgemm_operation routine = trial->call.routine;
    double re = test_random_real(random, 0.25, 1) * (test_random_one_in(random, 2) ? 1 : -1);
    double im = test_random_real(random, -1, 1);
    bool is_hermitian = routine == CLGEMM_HEMM || routine == CLGEMM_HERK || routine == CLGEMM_HER2K;
    if (is_hermitian && is_diagonal && is_halved(&trial->call, matrix))
        return complex_of(re, (double)NAN);
    if (routine != CLGEMM_TRSM || matrix != MATRIX_A) return complex_of(re, im);
    return is_diagonal ? complex_of(re + copysign(1, re), im)
                       : complex_of(re, im) * 2 / (double)trial->matrices[matrix].rows;
}

static void fill(level3_trial *trial, int matrix, test_random *random) {
    host_matrix *host = &trial->matrices[matrix];
    clgemm_type type = trial->call.type;
    for (size_t i = 0; i < host->count; i++)
        host->values[i] = rounded(type, complex_of((double)NAN, (double)NAN));
    for (int64_t batch = 0; batch < trial->batch; batch++)
        for (int64_t row = 0; row < host->rows; row++)
            for (int64_t col = 0; col < host->cols; col++)
                if (is_read(&trial->call, matrix, row, col))
                    *level3_at(trial, matrix, batch, row, col) =
                        rounded(type, draw(trial, matrix, row == col, random));
}

level3_trial level3_create(clgemm_blas_call call, int64_t batch, int gap) {
    level3_trial trial = {.call = call, .batch = batch};
    test_random random = {(uint64_t)(call.m + call.n + call.routine)};
    for (int matrix = 0; matrix < MATRICES; matrix++) {
        host_matrix *host = &trial.matrices[matrix];
        clgemm_matrix *given = argument(&trial.call, matrix);
        *host = shape_of(&call, matrix);
        bool by_row = call.order == CLGEMM_ROW_MAJOR;
        int64_t line = by_row ? host->cols : host->rows;
        given->ld = (line ? line : 1) + gap;
        given->stride = given->ld * (by_row ? host->rows : host->cols) + gap;
        host->count = (size_t)(given->stride * batch + 1);
        host->values = test_alloc(host->count, sizeof *host->values);
        fill(&trial, matrix, &random);
    }
    return trial;
}

void level3_destroy(level3_trial *trial) {
    for (int matrix = 0; matrix < MATRICES; matrix++) free(trial->matrices[matrix].values);
}

static size_t element_bytes(clgemm_type type) { return (size_t)clgemm_type_bits(type) / 8; }

static void *encoded(const host_matrix *host, clgemm_type type) {
    void *bytes = test_alloc(host->count, element_bytes(type));
    for (size_t i = 0; i < host->count; i++)
        clgemm_encode(type, (const double[]){creal(host->values[i]), cimag(host->values[i])}, 1,
                      bytes, i);
    return bytes;
}

static double complex *decoded(const void *bytes, size_t count, clgemm_type type) {
    double complex *values = test_alloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        double parts[2] = {0, 0};
        clgemm_decode(type, bytes, i, 1, parts);
        values[i] = complex_of(parts[0], parts[1]);
    }
    return values;
}

double complex *level3_run(const level3_trial *trial, clgemm_context *context) {
    clgemm_blas_call call = trial->call;
    test_buffer buffers[MATRICES];
    double complex *result = NULL;
    for (int matrix = 0; matrix < MATRICES; matrix++) {
        void *bytes = encoded(&trial->matrices[matrix], call.type);
        buffers[matrix] =
            test_buffer_create(bytes, trial->matrices[matrix].count * element_bytes(call.type), 0);
        argument(&call, matrix)->buffer = buffers[matrix].memory;
        argument(&call, matrix)->offset = buffers[matrix].offset / element_bytes(call.type);
        free(bytes);
    }
    ASSERT_OK(
        clgemm_blas_batched(context, test_device_get()->queue, &call, trial->batch, 0, NULL, NULL));
    for (int matrix = 0; matrix < MATRICES; matrix++) {
        void *bytes = test_alloc(buffers[matrix].bytes, 1);
        test_buffer_read(&buffers[matrix], bytes);
        if (matrix == level3_output(trial))
            result = decoded(bytes, trial->matrices[matrix].count, call.type);
        test_buffer_destroy(&buffers[matrix]);
        free(bytes);
    }
    return result;
}

/* A call in the types that OpenBLAS's header has. */
typedef struct {
    enum CBLAS_ORDER order;
    enum CBLAS_SIDE side;
    enum CBLAS_UPLO uplo;
    enum CBLAS_TRANSPOSE ta, tb;
    enum CBLAS_DIAG diag;
    int m, n, k, lda, ldb, ldc;
} cblas_call;

static cblas_call translate(const clgemm_blas_call *call) {
    return (cblas_call){(enum CBLAS_ORDER)call->order,
                        (enum CBLAS_SIDE)call->side,
                        (enum CBLAS_UPLO)call->uplo,
                        (enum CBLAS_TRANSPOSE)call->trans_a,
                        (enum CBLAS_TRANSPOSE)call->trans_b,
                        (enum CBLAS_DIAG)call->diag,
                        (int)(updates_triangle(call->routine) ? call->n : call->m),
                        (int)call->n,
                        (int)call->k,
                        (int)call->a.ld,
                        (int)call->b.ld,
                        (int)call->c.ld};
}

static void call_in_c128(const clgemm_blas_call *call, const void *a, void *b, void *c) {
    cblas_call x = translate(call);
    const double *alpha = call->alpha;
    const double *beta = call->beta;
    switch (call->routine) {
    case CLGEMM_SYRK:
        cblas_zsyrk(x.order, x.uplo, x.ta, x.n, x.k, alpha, a, x.lda, beta, c, x.ldc);
        break;
    case CLGEMM_HERK:
        cblas_zherk(x.order, x.uplo, x.ta, x.n, x.k, *alpha, a, x.lda, *beta, c, x.ldc);
        break;
    case CLGEMM_SYR2K:
        cblas_zsyr2k(x.order, x.uplo, x.ta, x.n, x.k, alpha, a, x.lda, b, x.ldb, beta, c, x.ldc);
        break;
    case CLGEMM_HER2K:
        cblas_zher2k(x.order, x.uplo, x.ta, x.n, x.k, alpha, a, x.lda, b, x.ldb, *beta, c, x.ldc);
        break;
    case CLGEMM_SYMM:
        cblas_zsymm(x.order, x.side, x.uplo, x.m, x.n, alpha, a, x.lda, b, x.ldb, beta, c, x.ldc);
        break;
    case CLGEMM_HEMM:
        cblas_zhemm(x.order, x.side, x.uplo, x.m, x.n, alpha, a, x.lda, b, x.ldb, beta, c, x.ldc);
        break;
    case CLGEMM_TRMM:
        cblas_ztrmm(x.order, x.side, x.uplo, x.ta, x.diag, x.m, x.n, alpha, a, x.lda, b, x.ldb);
        break;
    case CLGEMM_TRSM:
        cblas_ztrsm(x.order, x.side, x.uplo, x.ta, x.diag, x.m, x.n, alpha, a, x.lda, b, x.ldb);
        break;
    default:
        cblas_zgemm(x.order, x.ta, x.tb, x.m, x.n, x.k, alpha, a, x.lda, b, x.ldb, beta, c, x.ldc);
    }
}

static void solve_in_own_type(const clgemm_blas_call *call, const void *a, void *b) {
    cblas_call x = translate(call);
    const float single[] = {(float)call->alpha[0], (float)call->alpha[1]};
    ck_assert_int_eq(call->routine, CLGEMM_TRSM);
    if (call->type == CLGEMM_F32)
        cblas_strsm(x.order, x.side, x.uplo, x.ta, x.diag, x.m, x.n, *single, a, x.lda, b, x.ldb);
    if (call->type == CLGEMM_F64)
        cblas_dtrsm(x.order, x.side, x.uplo, x.ta, x.diag, x.m, x.n, *call->alpha, a, x.lda, b,
                    x.ldb);
    if (call->type == CLGEMM_C64)
        cblas_ctrsm(x.order, x.side, x.uplo, x.ta, x.diag, x.m, x.n, single, a, x.lda, b, x.ldb);
    if (call->type == CLGEMM_C128) call_in_c128(call, a, b, NULL);
}

/* OpenBLAS multiplies some of what it need not read by zero, so it gets zeros in place of NaN. */
double complex *level3_reference(const level3_trial *trial, bool in_own_type) {
    clgemm_blas_call call = trial->call;
    clgemm_type type = in_own_type ? call.type : CLGEMM_C128;
    char *bytes[MATRICES];
    for (int matrix = 0; matrix < MATRICES; matrix++) {
        host_matrix tame = trial->matrices[matrix];
        tame.values = test_alloc(tame.count, sizeof *tame.values);
        for (size_t i = 0; i < tame.count; i++) {
            double complex value = trial->matrices[matrix].values[i];
            tame.values[i] = complex_of(isnan(creal(value)) ? 0 : creal(value),
                                        isnan(cimag(value)) ? 0 : cimag(value));
        }
        bytes[matrix] = encoded(&tame, type);
        free(tame.values);
    }
    for (int64_t batch = 0; batch < trial->batch; batch++) {
        char *at[MATRICES];
        for (int i = 0; i < MATRICES; i++)
            at[i] = bytes[i] + (size_t)(batch * argument(&call, i)->stride) * element_bytes(type);
        if (in_own_type)
            solve_in_own_type(&call, at[MATRIX_A], at[MATRIX_B]);
        else
            call_in_c128(&call, at[MATRIX_A], at[MATRIX_B], at[MATRIX_C]);
    }
    int output = level3_output(trial);
    double complex *result = decoded(bytes[output], trial->matrices[output].count, type);
    for (int matrix = 0; matrix < MATRICES; matrix++) free(bytes[matrix]);
    return result;
}

/* Rounding errors grow as the square root of the number of terms, and so do the sums. */
static double tolerance_of(const level3_trial *trial) {
    const clgemm_blas_call *call = &trial->call;
    int64_t terms = has_side(call->routine) ? trial->matrices[MATRIX_A].rows : 2 * call->k;
    return 16 * unit_roundoff(call->type) *
           (call->routine == CLGEMM_TRSM ? 4 * sqrt((double)terms) : (double)terms + 4);
}

static void fail_at(const level3_trial *trial, size_t at, double complex got,
                    double complex expected) {
    const clgemm_blas_call *x = &trial->call;
    ck_abort_msg("routine %d in %s, order %d side %d uplo %d trans %d %d diag %d, %d x %d x %d: "
                 "element %zu is %g%+gi, not %g%+gi",
                 x->routine, clgemm_type_name(x->type), x->order, x->side, x->uplo, x->trans_a,
                 x->trans_b, x->diag, (int)x->m, (int)x->n, (int)x->k, at, creal(got), cimag(got),
                 creal(expected), cimag(expected));
}

void level3_check(const level3_trial *trial, clgemm_context *context) {
    int output = level3_output(trial);
    const host_matrix *host = &trial->matrices[output];
    double complex *got = level3_run(trial, context);
    double complex *expected = level3_reference(trial, false);
    bool is_hermitian = trial->call.routine == CLGEMM_HERK || trial->call.routine == CLGEMM_HER2K;
    for (int64_t i = 0; i < trial->batch * host->rows * host->cols; i++) {
        int64_t row = i / host->cols % host->rows;
        int64_t col = i % host->cols;
        if (!is_in_use(&trial->call, output, row, col)) continue;
        size_t at = (size_t)(level3_at(trial, output, i / host->cols / host->rows, row, col) -
                             host->values);
        bool is_real_enough = !is_hermitian || row != col || cimag(got[at]) == 0;
        if (!(cabs(got[at] - expected[at]) <= tolerance_of(trial)) || !is_real_enough)
            fail_at(trial, at, got[at], expected[at]);
        got[at] = (double)NAN;
    }
    for (size_t at = 0; at < host->count; at++)
        if (!isnan(creal(got[at]))) fail_at(trial, at, got[at], (double)NAN);
    free(got);
    free(expected);
}
