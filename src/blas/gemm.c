// The one-call GEMM, with the arguments of BLAS.
#include "ops/problem.h"
#include "runtime/one_call.h"

#include <inttypes.h>

enum { MATRICES = 3, ARGS = 6 };

// Every field is 64 bits wide, so that no padding reaches the hash.
typedef struct {
    int64_t rows, cols, pitch, batch_stride, by_column, alignment;
} matrix_key;

typedef struct {
    int64_t type, batch, reads_c;
    matrix_key matrices[MATRICES];
} gemm_key;

static clgemm_status set_matrix(clgemm_problem *problem, clgemm_role role, const gemm_key *key,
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
    return clgemm_problem_set_alignment(problem, role, (size_t)matrix->alignment);
}

static clgemm_status plan_gemm(clgemm_context *context, const gemm_key *key, cg_hash hash,
                               clgemm_plan **plan) {
    const int64_t sizes[] = {key->matrices[0].rows, key->matrices[1].cols, key->matrices[0].cols,
                             key->batch};
    static const char *const names[] = {"m", "n", "k", "batch"};
    for (int i = 0; i < CG_COUNT(sizes); i++)
        if (sizes[i] < 0 || sizes[i] > CG_MAX_SIZE)
            return CG_INVALID("%s is %" PRId64 ", but must be from 0 to %" PRId64, names[i],
                              sizes[i], CG_MAX_SIZE);
    clgemm_problem problem;
    cg_problem_init(&problem, CLGEMM_GEMM);
    CG_TRY(set_matrix(&problem, CLGEMM_A, key, 0));
    CG_TRY(set_matrix(&problem, CLGEMM_B, key, 1));
    CG_TRY(set_matrix(&problem, CLGEMM_D, key, 2));
    if (key->reads_c) CG_TRY(set_matrix(&problem, CLGEMM_C, key, 2));
    problem.epilogue.beta = (double)key->reads_c;
    return cg_plan_and_keep(context, &problem, hash, plan);
}

static clgemm_status check_blas(clgemm_type type, clgemm_order order, clgemm_transpose trans_a,
                                clgemm_transpose trans_b) {
    if (!cg_type(type) || clgemm_type_bits(type) < 8 || type == CLGEMM_S32 || cg_block_of(type) || cg_type(type)->is_exponent)
        return CG_INVALID("type %d is not one that A, B and C of a BLAS call can all have",
                          (int)type);
    if (order != CLGEMM_ROW_MAJOR && order != CLGEMM_COL_MAJOR)
        return CG_INVALID("%d is no clgemm_order", (int)order);
    if (trans_a != CLGEMM_NO_TRANS && trans_a != CLGEMM_TRANS)
        return CG_INVALID("%d is no clgemm_transpose", (int)trans_a);
    if (trans_b != CLGEMM_NO_TRANS && trans_b != CLGEMM_TRANS)
        return CG_INVALID("%d is no clgemm_transpose", (int)trans_b);
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_gemm_batched(clgemm_context *context, cl_command_queue queue, clgemm_type type,
                                  clgemm_order order, clgemm_transpose trans_a,
                                  clgemm_transpose trans_b, int64_t m, int64_t n, int64_t k,
                                  double alpha, cl_mem a, size_t a_offset, int64_t lda,
                                  int64_t a_stride, cl_mem b, size_t b_offset, int64_t ldb,
                                  int64_t b_stride, double beta, cl_mem c, size_t c_offset,
                                  int64_t ldc, int64_t c_stride, int64_t batch, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event) {
    CG_REQUIRE(context);
    CG_TRY(check_blas(type, order, trans_a, trans_b));
    size_t bytes = (size_t)cg_bytes_of(type, 1);
    if ((a_offset | b_offset | c_offset) > SIZE_MAX / sizeof(double))
        return CG_INVALID("an offset is too large to count in bytes");
    clgemm_arg args[ARGS + 1] = {// the last is room for the workspace
                                 clgemm_arg_buffer(CLGEMM_A, a, a_offset * bytes),
                                 clgemm_arg_buffer(CLGEMM_B, b, b_offset * bytes),
                                 clgemm_arg_buffer(CLGEMM_C, c, c_offset * bytes),
                                 clgemm_arg_buffer(CLGEMM_D, c, c_offset * bytes),
                                 clgemm_arg_scalar(CLGEMM_ALPHA, alpha),
                                 clgemm_arg_scalar(CLGEMM_BETA, beta)};
    bool by_column = order == CLGEMM_COL_MAJOR;
    bool writes = m > 0 && n > 0 && batch > 0;
    bool multiplies = writes && k > 0;
    gemm_key key = {type,
                    batch,
                    beta != 0,
                    {{m, k, lda, a_stride, by_column != (trans_a == CLGEMM_TRANS),
                      cg_argument_alignment(context, &args[CLGEMM_A], multiplies)},
                     {k, n, ldb, b_stride, by_column != (trans_b == CLGEMM_TRANS),
                      cg_argument_alignment(context, &args[CLGEMM_B], multiplies)},
                     {m, n, ldc, c_stride, by_column,
                      cg_argument_alignment(context, &args[CLGEMM_D], writes)}}};
    cg_hash hash = cg_hash_bytes((cg_hash){0, 0}, &key, sizeof key);
    clgemm_plan *plan = cg_plan_cache_find(&context->plans, hash);
    if (!plan) CG_TRY(plan_gemm(context, &key, hash, &plan));
    clgemm_status status = cg_enqueue_with_workspace(&context->workspaces, plan, queue, args, ARGS,
                                                     wait_count, wait_list, event);
    clgemm_plan_destroy(plan);
    return status;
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
