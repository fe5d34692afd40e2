// The public functions that read a problem back, in normal form.
#include "ops/problem.h"

static clgemm_status resolve(const clgemm_problem *problem, clgemm_problem *normal) {
    if (!problem) return CG_INVALID("the problem is NULL");
    return cg_problem_resolve(problem, normal);
}

static clgemm_status resolve_tensor(const clgemm_problem *problem, clgemm_role role,
                                    cg_tensor *tensor) {
    clgemm_problem normal;
    CG_TRY(resolve(problem, &normal));
    int slot = cg_slot_of((int)role);
    if (slot < 0) return CG_INVALID("role %d is no tensor", (int)role);
    *tensor = normal.tensors[slot];
    return CLGEMM_SUCCESS;
}

static void give(int64_t *out, const int64_t *values, int count) {
    for (int i = 0; out && i < count; i++) out[i] = values[i];
}

clgemm_status clgemm_problem_validate(const clgemm_problem *problem) {
    clgemm_problem normal;
    return resolve(problem, &normal);
}

clgemm_status clgemm_problem_text(const clgemm_problem *problem, char *text, size_t capacity,
                                  size_t *length) {
    clgemm_problem normal;
    CG_TRY(resolve(problem, &normal));
    cg_text printed = {0};
    cg_problem_print(&normal, &printed);
    return cg_text_deliver(&printed, text, capacity, length);
}

clgemm_status clgemm_problem_get_tensor(const clgemm_problem *problem, clgemm_role role,
                                        clgemm_type *type, int *rank, int64_t *sizes,
                                        int64_t *strides) {
    cg_tensor tensor;
    CG_TRY(resolve_tensor(problem, role, &tensor));
    if (type) *type = tensor.type;
    if (rank) *rank = tensor.rank;
    give(sizes, tensor.sizes, tensor.rank);
    give(strides, tensor.strides, tensor.rank);
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_get_block(const clgemm_problem *problem, clgemm_role role,
                                       int64_t *block) {
    cg_tensor tensor;
    CG_TRY(resolve_tensor(problem, role, &tensor));
    if (tensor.block_rank == 0) return CG_INVALID("%s has no block", clgemm_role_name(role));
    give(block, tensor.block, tensor.block_rank);
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_get_storage(const clgemm_problem *problem, clgemm_role role,
                                         size_t *bytes, size_t *alignment, bool *packed) {
    cg_tensor tensor;
    CG_TRY(resolve_tensor(problem, role, &tensor));
    if (bytes) *bytes = (size_t)cg_tensor_bytes(&tensor);
    if (alignment) *alignment = (size_t)tensor.alignment;
    if (packed) *packed = tensor.packed;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_get_operation(const clgemm_problem *problem,
                                           clgemm_operation *operation) {
    CG_TRY(clgemm_problem_validate(problem));
    if (operation) *operation = problem->operation;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_get_scalars(const clgemm_problem *problem, double *alpha,
                                         double *beta) {
    CG_TRY(clgemm_problem_validate(problem));
    if (alpha) *alpha = problem->epilogue.alpha;
    if (beta) *beta = problem->epilogue.beta;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_get_math(const clgemm_problem *problem, unsigned *math) {
    CG_TRY(clgemm_problem_validate(problem));
    if (math) *math = problem->math;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_get_rounding(const clgemm_problem *problem, clgemm_rounding *rounding,
                                          uint64_t *seed) {
    CG_TRY(clgemm_problem_validate(problem));
    if (rounding) *rounding = problem->epilogue.rounding;
    if (seed) *seed = problem->epilogue.seed;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_get_post_op_count(const clgemm_problem *problem, int *count) {
    CG_TRY(clgemm_problem_validate(problem));
    if (count) *count = problem->epilogue.post_count;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_get_post_op(const clgemm_problem *problem, int position,
                                         clgemm_post_op *op, double *p, double *q) {
    CG_TRY(clgemm_problem_validate(problem));
    if (position < 0 || position >= problem->epilogue.post_count)
        return CG_INVALID("there is no post-op %d in a chain of %d", position,
                          problem->epilogue.post_count);
    const cg_post_op *post = &problem->epilogue.post[position];
    if (op) *op = post->op;
    if (p) *p = post->p;
    if (q) *q = post->q;
    return CLGEMM_SUCCESS;
}
