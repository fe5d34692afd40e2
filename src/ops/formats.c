#include "ops/formats.h"

#include <inttypes.h>

static bool has(const clgemm_problem *problem, int slot) { return problem->tensors[slot].type; }

static int block_dim_of(const clgemm_problem *problem, int slot) {
    const cg_operation *operation = cg_operation_of(problem);
    return operation->block_dim ? operation->block_dim(problem, slot) : -1;
}

static clgemm_status check_blocks(const clgemm_problem *problem, int slot) {
    const cg_tensor *tensor = &problem->tensors[slot];
    const char *name = cg_slot_name(slot);
    const char *type = clgemm_type_name(tensor->type);
    int length = cg_block_length(tensor->type);
    int along = block_dim_of(problem, slot);
    if (tensor->sizes[along] % length)
        return CG_INVALID("%s has rows of %" PRId64
                          " elements, which is no whole number of %s's blocks of %d",
                          name, tensor->sizes[along], type, length);
    if (cg_tensor_extent(tensor) == 0) return CLGEMM_SUCCESS;
    if (tensor->strides[along] != 1)
        return CG_INVALID(
            "%s has stride %" PRId64 " in dimension %d, but %s's blocks lie along it%s", name,
            tensor->strides[along], along, type,
            along == tensor->rank - 2 ? "; for weights as GGUF stores them, say trans=nt" : "");
    for (int d = 0; d < tensor->rank; d++)
        if (d != along && tensor->strides[d] % length)
            return CG_INVALID("%s has stride %" PRId64
                              " in dimension %d, which is no whole number of %s's blocks of %d",
                              name, tensor->strides[d], d, type, length);
    return CLGEMM_SUCCESS;
}

// A block has its own scales, so all that it can take besides is one for the whole row.
static clgemm_status check_follower_of_blocks(const clgemm_problem *problem, int slot) {
    int owner = cg_owner_of(slot);
    int along = block_dim_of(problem, owner);
    if (along < 0 || (cg_is_scale(slot) && problem->tensors[slot].sizes[along] == 1))
        return CLGEMM_SUCCESS;
    return CG_INVALID("%s has the block format %s, so it takes no %s%s", cg_slot_name(owner),
                      clgemm_type_name(problem->tensors[owner].type), cg_slot_name(slot),
                      cg_is_scale(slot) ? " that changes along its blocks" : "");
}

static clgemm_status check_min(const clgemm_problem *problem, int slot) {
    int input = cg_owner_of(slot);
    if (cg_type(problem->tensors[slot].type)->is_integer)
        return CG_INVALID("%s has type %s, but a min is a floating-point number",
                          cg_slot_name(slot), clgemm_type_name(problem->tensors[slot].type));
    if (has(problem, cg_zero_of(input)) || !has(problem, cg_scale_of(input)))
        return CG_INVALID("%s takes the place of %s, and needs %s", cg_slot_name(slot),
                          cg_slot_name(cg_zero_of(input)), cg_slot_name(cg_scale_of(input)));
    return CLGEMM_SUCCESS;
}

// Kernels pad with bits of zero, which in nf4 stand for -1. The other input's padding cancels that.
static clgemm_status check_table(const clgemm_problem *problem, int slot) {
    if (cg_operation_of(problem)->has_matrices &&
        !cg_type(problem->tensors[CLGEMM_B - slot].type)->table)
        return CLGEMM_SUCCESS;
    return CG_INVALID("%s has type %s, which is for the weights of a gemm: one input only",
                      cg_slot_name(slot), clgemm_type_name(problem->tensors[slot].type));
}

clgemm_status cg_check_format(const clgemm_problem *problem, int slot) {
    clgemm_type type = problem->tensors[slot].type;
    const char *name = cg_slot_name(slot);
    int owner = cg_owner_of(slot);
    if (cg_type(type)->is_exponent && !cg_is_scale(slot))
        return CG_INVALID("%s has type %s, which is for scales only", name, clgemm_type_name(type));
    if (slot <= CLGEMM_B && type == CLGEMM_S32)
        return CG_INVALID("%s has type s32, which is for outputs and addends only", name);
    if ((cg_block_of(type) || cg_type(type)->table) && block_dim_of(problem, slot) < 0)
        return CG_INVALID("%s of a %s cannot have type %s, which is for the inputs of a gemm", name,
                          cg_operation_of(problem)->noun, clgemm_type_name(type));
    if (cg_block_of(type)) return check_blocks(problem, slot);
    if (cg_type(type)->table) return check_table(problem, slot);
    if (owner != slot && cg_block_of(problem->tensors[owner].type))
        return check_follower_of_blocks(problem, slot);
    return cg_is_min(slot) ? check_min(problem, slot) : CLGEMM_SUCCESS;
}
