// The public functions that build a problem. Each checks its own arguments only.
#include "ops/checks.h"
#include "ops/operation.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

clgemm_status clgemm_problem_create(clgemm_operation operation, clgemm_problem **problem) {
    CG_REQUIRE(problem);
    if (!cg_find_operation(operation))
        return CG_INVALID("%d is no clgemm_operation", (int)operation);
    clgemm_problem blank;
    cg_problem_init(&blank, operation);
    return clgemm_problem_copy(&blank, problem);
}

clgemm_status clgemm_problem_copy(const clgemm_problem *problem, clgemm_problem **copy) {
    CG_REQUIRE(problem);
    CG_REQUIRE(copy);
    clgemm_problem *made = malloc(sizeof *made);
    if (!made) return CG_NO_MEMORY();
    *made = *problem;
    *copy = made;
    return CLGEMM_SUCCESS;
}

void clgemm_problem_destroy(clgemm_problem *problem) { free(problem); }

static clgemm_status find_tensor(clgemm_problem *problem, clgemm_role role, cg_tensor **tensor) {
    if (!problem) return CG_INVALID("the problem is NULL");
    int slot = cg_slot_of((int)role);
    if (slot < 0) return CG_INVALID("role %d is no tensor", (int)role);
    *tensor = &problem->tensors[slot];
    return CLGEMM_SUCCESS;
}

static clgemm_status check_shape(const char *name, const char *what, int rank,
                                 const int64_t *values, int64_t min) {
    if (rank < 0 || rank > CLGEMM_MAX_RANK)
        return CG_INVALID("%s: the rank is %d, but must be from 0 to %d", name, rank,
                          CLGEMM_MAX_RANK);
    if (rank && !values) return CG_INVALID("%s: the %s array is NULL", name, what);
    return cg_check_values(name, what, values, rank, min, CG_MAX_SIZE);
}

// No step is taken along a dimension of one element, or in an empty tensor. Array libraries leave
// any number there, so one that is out of range becomes 0.
static void copy_strides(int rank, const int64_t *sizes, const int64_t *from, int64_t *to) {
    bool is_empty = false;
    for (int d = 0; d < rank; d++) is_empty |= sizes[d] == 0;
    for (int d = 0; d < rank; d++) {
        bool is_unused = is_empty || sizes[d] == 1;
        to[d] = is_unused && (from[d] < 0 || from[d] > CG_HUGE) ? 0 : from[d];
    }
}

clgemm_status clgemm_problem_set_tensor(clgemm_problem *problem, clgemm_role role, clgemm_type type,
                                        int rank, const int64_t *sizes, const int64_t *strides) {
    cg_tensor *tensor = NULL;
    CG_TRY(find_tensor(problem, role, &tensor));
    const char *name = clgemm_role_name(role);
    if (type == CLGEMM_NO_TYPE) {
        *tensor = cg_no_tensor();
        return CLGEMM_SUCCESS;
    }
    if (!cg_type(type)) return CG_INVALID("%s: %d is no clgemm_type", name, (int)type);
    CG_TRY(check_shape(name, "size", rank, sizes, 0));
    int64_t steps[CLGEMM_MAX_RANK] = {0};
    if (strides) copy_strides(rank, sizes, strides, steps);
    CG_TRY(cg_check_values(name, "stride", steps, rank, 0, CG_HUGE));
    // A vector would run along k, but people mean a value for each row. If m divides k, no later
    // check would notice.
    if (cg_operation_of(problem)->has_matrices &&
        (role == CLGEMM_A_SCALE || role == CLGEMM_A_ZERO || role == CLGEMM_A_MIN) && rank == 1 &&
        sizes[0] > 1)
        return CG_INVALID("%s: a vector could run along m or k; give sizes (%" PRId64
                          ", 1) or (1, %" PRId64 ")",
                          name, sizes[0], sizes[0]);
    tensor->type = type;
    tensor->rank = rank;
    for (int d = 0; d < rank; d++) {
        tensor->sizes[d] = sizes[d];
        tensor->strides[d] = steps[d];
    }
    if (!strides) cg_tensor_make_dense(tensor, NULL);
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_set_block(clgemm_problem *problem, clgemm_role role, int rank,
                                       const int64_t *block) {
    cg_tensor *tensor = NULL;
    CG_TRY(find_tensor(problem, role, &tensor));
    if (!cg_is_quantiser(cg_slot_of((int)role)))
        return CG_INVALID("%s: only scales, zero points and mins have blocks",
                          clgemm_role_name(role));
    CG_TRY(check_shape(clgemm_role_name(role), "block", rank, block, 1));
    tensor->block_rank = rank;
    for (int d = 0; d < rank; d++) tensor->block[d] = block[d];
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_set_alignment(clgemm_problem *problem, clgemm_role role,
                                           size_t bytes) {
    cg_tensor *tensor = NULL;
    CG_TRY(find_tensor(problem, role, &tensor));
    if (bytes > INT32_MAX || !cg_is_power_of_two((int64_t)bytes))
        return CG_INVALID("%s: an alignment of %zu bytes is no power of two below 2^31",
                          clgemm_role_name(role), bytes);
    tensor->alignment = (int)bytes;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_set_packed(clgemm_problem *problem, clgemm_role role, bool packed) {
    cg_tensor *tensor = NULL;
    CG_TRY(find_tensor(problem, role, &tensor));
    if (packed && (role > CLGEMM_B || !cg_operation_of(problem)->pack[role]))
        return CG_INVALID("%s: only a and b of a gemm can be packed", clgemm_role_name(role));
    tensor->packed = packed;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_set_scalars(clgemm_problem *problem, double alpha, double beta) {
    CG_REQUIRE(problem);
    problem->epilogue.alpha = alpha;
    problem->epilogue.beta = beta;
    problem->alpha_imag = problem->beta_imag = 0;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_set_math(clgemm_problem *problem, unsigned math) {
    CG_REQUIRE(problem);
    if (math > CG_ALL_MATH) return CG_INVALID("%#x is no set of clgemm_math flags", math);
    problem->math = math;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_set_rounding(clgemm_problem *problem, clgemm_rounding rounding,
                                          uint64_t seed) {
    CG_REQUIRE(problem);
    if (!cg_name_of(cg_rounding_names, (int)rounding))
        return CG_INVALID("%d is no clgemm_rounding", (int)rounding);
    problem->epilogue.rounding = rounding;
    problem->epilogue.seed = seed;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_add_post_op(clgemm_problem *problem, clgemm_post_op op, double p,
                                         double q) {
    CG_REQUIRE(problem);
    const char *name = cg_post_op_name(op);
    if (!name) return CG_INVALID("%d is no clgemm_post_op", (int)op);
    cg_epilogue *epilogue = &problem->epilogue;
    if (epilogue->post_count == CLGEMM_MAX_POST_OPS)
        return CG_INVALID("%s: a chain holds at most %d post-ops", name, CLGEMM_MAX_POST_OPS);
    int used = cg_post_op_parameters(op);
    cg_post_op added = {op, used > 0 ? p : 0, used > 1 ? q : 0};
    if (isnan(added.p) || isnan(added.q)) return CG_INVALID("%s: a parameter is NaN", name);
    if (op == CLGEMM_CLIP && p > q) return CG_INVALID("clip: the lower limit is above the upper");
    epilogue->post[epilogue->post_count++] = added;
    return CLGEMM_SUCCESS;
}
