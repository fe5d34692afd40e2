// The helpers that plan and launch in one call.
#include "runtime/context.h"
#include "runtime/plan.h"

#include <inttypes.h>
#include <string.h>

enum { MATRICES = 3, MAX_ARGS = CG_BINDINGS + 3 };

// Every field is 64 bits wide, so that no padding reaches the hash.
typedef struct {
    int64_t rows, cols, pitch, batch_stride, by_column, alignment;
} matrix_key;

typedef struct {
    int64_t type, batch, reads_c;
    matrix_key matrices[MATRICES];
} gemm_key;

// It may be wrong for a buffer that OpenCL cannot describe, but enqueueing asks again. Anything may
// be bound to a tensor that the call does not use, so no driver may see that.
static int64_t alignment_of(const clgemm_context *context, const clgemm_arg *arg, bool is_used) {
    size_t alignment = 0;
    cg_address_alignment(context->device.facts.integrated == CG_YES,
                         is_used ? arg->value.buffer : NULL, arg->offset, CG_DEFAULT_ALIGNMENT,
                         &alignment);
    return (int64_t)alignment;
}

static clgemm_status plan_and_keep(clgemm_context *context, const clgemm_problem *problem,
                                   cg_hash key, clgemm_plan **plan) {
    CG_TRY(clgemm_plan_create(context, problem, NULL, plan));
    cg_plan_cache_add(&context->plans, key, *plan);
    return CLGEMM_SUCCESS;
}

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
    return plan_and_keep(context, &problem, hash, plan);
}

static clgemm_status check_blas(clgemm_type type, clgemm_order order, clgemm_transpose trans_a,
                                clgemm_transpose trans_b) {
    if (!cg_type(type) || clgemm_type_bits(type) < 8 || type == CLGEMM_S32)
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
    clgemm_arg args[MAX_ARGS] = {clgemm_arg_buffer(CLGEMM_A, a, a_offset * bytes),
                                 clgemm_arg_buffer(CLGEMM_B, b, b_offset * bytes),
                                 clgemm_arg_buffer(CLGEMM_C, c, c_offset * bytes),
                                 clgemm_arg_buffer(CLGEMM_D, c, c_offset * bytes),
                                 clgemm_arg_scalar(CLGEMM_ALPHA, alpha),
                                 clgemm_arg_scalar(CLGEMM_BETA, beta)};
    bool by_column = order == CLGEMM_COL_MAJOR;
    bool writes = m > 0 && n > 0 && batch > 0;
    bool multiplies = writes && k > 0;
    gemm_key key = {
        type,
        batch,
        beta != 0,
        {{m, k, lda, a_stride, by_column != (trans_a == CLGEMM_TRANS),
          alignment_of(context, &args[CLGEMM_A], multiplies)},
         {k, n, ldb, b_stride, by_column != (trans_b == CLGEMM_TRANS),
          alignment_of(context, &args[CLGEMM_B], multiplies)},
         {m, n, ldc, c_stride, by_column, alignment_of(context, &args[CLGEMM_D], writes)}}};
    cg_hash hash = cg_hash_bytes((cg_hash){0, 0}, &key, sizeof key);
    clgemm_plan *plan = cg_plan_cache_find(&context->plans, hash);
    if (!plan) CG_TRY(plan_gemm(context, &key, hash, &plan));
    clgemm_status status = cg_enqueue_with_workspace(&context->workspaces, plan, queue, args, 6,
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

// Bytes that the problem does not use can only make equal problems look different, which is safe.
static cg_hash hash_problem(const clgemm_problem *problem, const int64_t *alignments) {
    cg_hash hash = cg_hash_bytes((cg_hash){1, 0}, problem, offsetof(clgemm_problem, tensors));
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (problem->tensors[slot].type)
            hash = cg_hash_bytes(hash, &problem->tensors[slot], sizeof(cg_tensor));
    return cg_hash_bytes(hash, alignments, CG_SLOTS * sizeof *alignments);
}

static bool has_elements(const clgemm_problem *problem, int slot) {
    return problem->tensors[slot].type && cg_tensor_extent(&problem->tensors[slot]) > 0;
}

// Leaves 0 for a tensor that the problem lacks.
static void find_alignments(const clgemm_context *context, const clgemm_problem *problem,
                            const clgemm_arg *args, size_t arg_count, int64_t *alignments) {
    double beta = problem->epilogue.beta;
    for (size_t i = 0; i < arg_count; i++)
        if (args[i].role == CLGEMM_BETA) beta = args[i].value.scalar;
    bool writes = false;
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        alignments[slot] = problem->tensors[slot].type ? CG_DEFAULT_ALIGNMENT : 0;
        writes |= cg_is_output(slot) && has_elements(problem, slot);
    }
    for (size_t i = 0; i < arg_count; i++) {
        int slot = cg_slot_of(args[i].role);
        if (slot < 0 || !alignments[slot] || args[i].memory != CLGEMM_MEMORY_BUFFER ||
            !args[i].value.buffer)
            continue;
        bool is_used = writes && has_elements(problem, slot) && (slot != CLGEMM_C || beta != 0);
        alignments[slot] = alignment_of(context, &args[i], is_used);
    }
}

clgemm_status clgemm_run(clgemm_context *context, cl_command_queue queue,
                         const clgemm_problem *problem, const clgemm_arg *args, size_t arg_count,
                         cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    CG_REQUIRE(context);
    CG_REQUIRE(problem);
    if (arg_count) CG_REQUIRE(args);
    if (arg_count > MAX_ARGS)
        return CG_INVALID("there are %zu arguments, but only %d roles", arg_count, MAX_ARGS);
    int64_t alignments[CG_SLOTS];
    find_alignments(context, problem, args, arg_count, alignments);
    cg_hash hash = hash_problem(problem, alignments);
    clgemm_plan *plan = cg_plan_cache_find(&context->plans, hash);
    if (!plan) {
        clgemm_problem aligned = *problem;
        for (int slot = 0; slot < CG_SLOTS; slot++)
            aligned.tensors[slot].alignment = (int)alignments[slot];
        CG_TRY(plan_and_keep(context, &aligned, hash, &plan));
    }
    clgemm_arg all[MAX_ARGS + 1];
    bool has_workspace = false;
    for (size_t i = 0; i < arg_count; i++) {
        all[i] = args[i];
        if (args[i].role == CLGEMM_WORKSPACE) has_workspace = args[i].value.buffer != NULL;
    }
    clgemm_status status =
        has_workspace
            ? clgemm_plan_enqueue(plan, queue, args, arg_count, wait_count, wait_list, event)
            : cg_enqueue_with_workspace(&context->workspaces, plan, queue, all, arg_count,
                                        wait_count, wait_list, event);
    clgemm_plan_destroy(plan);
    return status;
}
