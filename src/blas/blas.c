// The one-call routines, with the arguments of BLAS.
#include "ir/level3.h"
#include "ops/problem.h"
#include "runtime/one_call.h"

#include <inttypes.h>

enum { MATRICES = 3, MOST_ARGS = 8, OUTPUT = 2 };

// Every field is 64 bits wide, so that no padding reaches the hash.
typedef struct {
    int64_t rows, cols, pitch, batch_stride, by_column, conjugates, alignment;
} matrix_key;

typedef struct {
    int64_t routine, type, batch, reads_c, side, uplo, diag;
    matrix_key matrices[MATRICES]; // A, B and the output
} call_key;

static clgemm_status set_matrix(clgemm_problem *problem, clgemm_role role, const call_key *key,
                                int index) {
    const matrix_key *matrix = &key->matrices[index];
    int64_t line = matrix->by_column ? matrix->rows : matrix->cols;
    const int64_t sizes[] = {key->batch, matrix->rows, matrix->cols};
    const int64_t strides[] = {matrix->batch_stride, matrix->by_column ? 1 : matrix->pitch,
                               matrix->by_column ? matrix->pitch : 1};
    int skipped = key->batch == 1;
    if (matrix->pitch < line)
        return CG_INVALID("ld%c is %" PRId64 ", less than the %" PRId64 " elements of a line",
                          'a' + index, matrix->pitch, line);
    CG_TRY(clgemm_problem_set_tensor(problem, role, (clgemm_type)key->type, 3 - skipped,
                                     sizes + skipped, strides + skipped));
    if (matrix->conjugates) CG_TRY(clgemm_problem_set_conjugate(problem, role, true));
    return clgemm_problem_set_alignment(problem, role, (size_t)matrix->alignment);
}

static clgemm_status check_sizes(const call_key *key) {
    clgemm_operation routine = (clgemm_operation)key->routine;
    const int64_t sizes[] = {key->matrices[OUTPUT].cols, key->matrices[OUTPUT].rows,
                             key->matrices[CLGEMM_A].cols, key->batch};
    const char *const names[] = {"n", cg_writes_triangle(routine) ? "n" : "m", "k", "batch"};
    for (int i = 0; i < CG_COUNT(sizes); i++)
        if (sizes[i] < 0 || sizes[i] > CG_MAX_SIZE)
            return CG_INVALID("%s is %" PRId64 ", but must be from 0 to %" PRId64, names[i],
                              sizes[i], CG_MAX_SIZE);
    return CLGEMM_SUCCESS;
}

static clgemm_status make_plan(clgemm_context *context, const call_key *key, cg_hash hash,
                               clgemm_plan **plan) {
    clgemm_operation routine = (clgemm_operation)key->routine;
    clgemm_problem problem;
    CG_TRY(check_sizes(key));
    cg_problem_init(&problem, routine);
    CG_TRY(set_matrix(&problem, CLGEMM_A, key, CLGEMM_A));
    if (!cg_lacks_b(routine)) CG_TRY(set_matrix(&problem, CLGEMM_B, key, CLGEMM_B));
    CG_TRY(set_matrix(&problem, CLGEMM_D, key, OUTPUT));
    if (key->reads_c) CG_TRY(set_matrix(&problem, CLGEMM_C, key, OUTPUT));
    if (routine != CLGEMM_GEMM)
        CG_TRY(clgemm_problem_set_triangle(&problem, (clgemm_side)key->side, (clgemm_uplo)key->uplo,
                                           (clgemm_diag)key->diag));
    problem.epilogue.beta = (double)key->reads_c;
    return cg_plan_and_keep(context, &problem, hash, plan);
}

static clgemm_transpose transpose_of(const clgemm_blas_call *call, int input) {
    int which = cg_transpose_of(call->routine, input);
    if (which < 0) return CLGEMM_NO_TRANS;
    return which ? call->trans_b : call->trans_a;
}

// A complex rank update has only the transpose that its formula has.
static clgemm_status check_transpose(const clgemm_blas_call *call, clgemm_transpose transpose) {
    bool is_hermitian = cg_is_hermitian(call->routine);
    if (transpose < CLGEMM_NO_TRANS || transpose > CLGEMM_CONJ_TRANS)
        return CG_INVALID("%d is no clgemm_transpose", (int)transpose);
    if (cg_is_rank_update(call->routine) && cg_is_complex(call->type) &&
        transpose == (is_hermitian ? CLGEMM_TRANS : CLGEMM_CONJ_TRANS))
        return CG_INVALID("a complex %s update takes CLGEMM_NO_TRANS or %s",
                          is_hermitian ? "Hermitian" : "symmetric",
                          is_hermitian ? "CLGEMM_CONJ_TRANS" : "CLGEMM_TRANS");
    return CLGEMM_SUCCESS;
}

static clgemm_status check_call(const clgemm_blas_call *call) {
    clgemm_type type = call->type;
    if (!cg_is_level3(call->routine))
        return CG_INVALID("operation %d is no routine of BLAS", (int)call->routine);
    if (!cg_type(type) || clgemm_type_bits(type) < 8 || type == CLGEMM_S32 || cg_block_of(type) ||
        cg_type(type)->is_exponent)
        return CG_INVALID("type %d is not one that A, B and C of a BLAS call can all have",
                          (int)type);
    if (call->order != CLGEMM_ROW_MAJOR && call->order != CLGEMM_COL_MAJOR)
        return CG_INVALID("%d is no clgemm_order", (int)call->order);
    CG_TRY(check_transpose(call, transpose_of(call, CLGEMM_A)));
    return check_transpose(call, transpose_of(call, CLGEMM_B));
}

// It holds only what the routine uses, so that the rest does not make plans differ. Its triangle is
// the one after any transpose.
static call_key begin_key(const clgemm_blas_call *call, int64_t batch) {
    clgemm_operation routine = call->routine;
    call_key key = {.routine = routine, .type = call->type, .batch = batch};
    key.reads_c = !cg_has_triangular_a(routine) && (call->beta[0] != 0 || call->beta[1] != 0);
    if (routine != CLGEMM_GEMM) key.uplo = call->uplo;
    if (cg_has_square_a(routine)) key.side = call->side;
    if (!cg_has_triangular_a(routine)) return key;
    key.diag = call->diag;
    if (call->trans_a != CLGEMM_NO_TRANS && (key.uplo == CLGEMM_UPPER || key.uplo == CLGEMM_LOWER))
        key.uplo = CLGEMM_UPPER + CLGEMM_LOWER - key.uplo;
    return key;
}

typedef struct {
    clgemm_arg args[MOST_ARGS + 1]; // the last is room for the workspace
    size_t count;
    call_key key;
} prepared_call;

static clgemm_status add_matrix(const clgemm_context *context, const clgemm_blas_call *call,
                                clgemm_role role, const clgemm_matrix *given,
                                prepared_call *prepared) {
    const cg_level3_sizes sizes =
        cg_level3_sizes_of(call->routine, call->side == CLGEMM_RIGHT, call->m, call->n, call->k);
    const int64_t *own = sizes.of[role];
    const int64_t *of_d = sizes.of[CLGEMM_D];
    size_t bytes = (size_t)cg_bytes_of(call->type, 1);
    if (given->offset > SIZE_MAX / CG_DEFAULT_ALIGNMENT)
        return CG_INVALID("an offset is too large to count in bytes");
    clgemm_arg *arg = &prepared->args[prepared->count++];
    *arg = clgemm_arg_buffer(role, given->buffer, given->offset * bytes);
    clgemm_transpose transpose = role == CLGEMM_D ? CLGEMM_NO_TRANS : transpose_of(call, (int)role);
    bool is_used =
        prepared->key.batch > 0 && of_d[0] > 0 && of_d[1] > 0 && own[0] > 0 && own[1] > 0;
    prepared->key.matrices[role == CLGEMM_D ? OUTPUT : role] =
        (matrix_key){own[0],
                     own[1],
                     given->ld,
                     prepared->key.batch > 1 ? given->stride : 0,
                     (call->order == CLGEMM_COL_MAJOR) != (transpose != CLGEMM_NO_TRANS),
                     transpose == CLGEMM_CONJ_TRANS && cg_is_complex(call->type),
                     cg_argument_alignment(context, arg, is_used)};
    return CLGEMM_SUCCESS;
}

static clgemm_status prepare(const clgemm_context *context, const clgemm_blas_call *call,
                             prepared_call *prepared) {
    bool overwrites_b = cg_has_triangular_a(call->routine);
    clgemm_arg *args = prepared->args;
    CG_TRY(add_matrix(context, call, CLGEMM_A, &call->a, prepared));
    if (!cg_lacks_b(call->routine)) CG_TRY(add_matrix(context, call, CLGEMM_B, &call->b, prepared));
    CG_TRY(add_matrix(context, call, CLGEMM_D, overwrites_b ? &call->b : &call->c, prepared));
    if (prepared->key.reads_c) {
        args[prepared->count] = args[prepared->count - 1];
        args[prepared->count++].role = CLGEMM_C;
        args[prepared->count++] = clgemm_arg_scalar(CLGEMM_BETA, call->beta[0]);
        args[prepared->count++] = clgemm_arg_scalar(CLGEMM_BETA_IMAG, call->beta[1]);
    }
    args[prepared->count++] = clgemm_arg_scalar(CLGEMM_ALPHA, call->alpha[0]);
    args[prepared->count++] = clgemm_arg_scalar(CLGEMM_ALPHA_IMAG, call->alpha[1]);
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_blas_batched(clgemm_context *context, cl_command_queue queue,
                                  const clgemm_blas_call *call, int64_t batch, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event) {
    CG_REQUIRE(context);
    CG_REQUIRE(call);
    CG_TRY(check_call(call));
    prepared_call prepared = {.key = begin_key(call, batch)};
    CG_TRY(prepare(context, call, &prepared));
    cg_hash hash = cg_hash_bytes((cg_hash){0, 0}, &prepared.key, sizeof prepared.key);
    clgemm_plan *plan = cg_plan_cache_find(&context->plans, hash);
    if (!plan) CG_TRY(make_plan(context, &prepared.key, hash, &plan));
    clgemm_status status =
        cg_enqueue_with_workspace(&context->workspaces, plan, queue, prepared.args, prepared.count,
                                  wait_count, wait_list, event);
    clgemm_plan_destroy(plan);
    return status;
}

clgemm_status clgemm_blas(clgemm_context *context, cl_command_queue queue,
                          const clgemm_blas_call *call, cl_uint wait_count,
                          const cl_event *wait_list, cl_event *event) {
    return clgemm_blas_batched(context, queue, call, 1, wait_count, wait_list, event);
}

clgemm_status clgemm_gemm_batched(clgemm_context *context, cl_command_queue queue, clgemm_type type,
                                  clgemm_order order, clgemm_transpose trans_a,
                                  clgemm_transpose trans_b, int64_t m, int64_t n, int64_t k,
                                  double alpha, cl_mem a, size_t a_offset, int64_t lda,
                                  int64_t a_stride, cl_mem b, size_t b_offset, int64_t ldb,
                                  int64_t b_stride, double beta, cl_mem c, size_t c_offset,
                                  int64_t ldc, int64_t c_stride, int64_t batch, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event) {
    const clgemm_blas_call call = {.routine = CLGEMM_GEMM,
                                   .type = type,
                                   .order = order,
                                   .trans_a = trans_a,
                                   .trans_b = trans_b,
                                   .m = m,
                                   .n = n,
                                   .k = k,
                                   .alpha = {alpha},
                                   .beta = {beta},
                                   .a = {a, a_offset, lda, a_stride},
                                   .b = {b, b_offset, ldb, b_stride},
                                   .c = {c, c_offset, ldc, c_stride}};
    return clgemm_blas_batched(context, queue, &call, batch, wait_count, wait_list, event);
}

clgemm_status clgemm_gemm(clgemm_context *context, cl_command_queue queue, clgemm_type type,
                          clgemm_order order, clgemm_transpose trans_a, clgemm_transpose trans_b,
                          int64_t m, int64_t n, int64_t k, double alpha, cl_mem a, size_t a_offset,
                          int64_t lda, cl_mem b, size_t b_offset, int64_t ldb, double beta,
                          cl_mem c, size_t c_offset, int64_t ldc, cl_uint wait_count,
                          const cl_event *wait_list, cl_event *event) {
    return clgemm_gemm_batched(context, queue, type, order, trans_a, trans_b, m, n, k, alpha, a,
                               a_offset, lda, 0, b, b_offset, ldb, 0, beta, c, c_offset, ldc, 0, 1,
                               wait_count, wait_list, event);
}
