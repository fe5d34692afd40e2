#include "ops/defaults.h"

#include "ops/operation.h"

const cg_name cg_pattern_names[] = {
    {"scalar", CG_ONE_VALUE},     {"row", CG_EACH_ROW},        {"col", CG_EACH_COLUMN},
    {"channel", CG_EACH_CHANNEL}, {"full", CG_EACH_ELEMENT},   {"tensor", CG_ONE_VALUE},
    {"column", CG_EACH_COLUMN},   {"matrix", CG_EACH_ELEMENT}, {NULL, 0}};

int cg_pattern_dim(const clgemm_problem *problem, int slot, cg_pattern pattern) {
    const cg_operation *operation = cg_operation_of(problem);
    int rank = problem->tensors[cg_owner_of(slot)].rank;
    if (pattern == CG_ONE_VALUE || pattern == CG_EACH_ELEMENT) return -1;
    if (operation->has_matrices) return pattern == CG_EACH_ROW ? rank - 2 : rank - 1;
    return pattern == CG_EACH_CHANNEL ? operation->vector_dim(problem, slot) : -1;
}

bool cg_is_summed(const clgemm_problem *problem, int slot, int dim) {
    const cg_operation *operation = cg_operation_of(problem);
    if (!operation->has_matrices) return dim != operation->vector_dim(problem, slot);
    return dim == problem->tensors[cg_owner_of(slot)].rank - (slot == CLGEMM_A_SUMS ? 1 : 2);
}

static void copy_owner(const clgemm_problem *problem, int slot, cg_tensor *tensor) {
    const cg_tensor *owner = &problem->tensors[cg_owner_of(slot)];
    tensor->rank = owner->rank;
    for (int d = 0; d < owner->rank; d++) {
        tensor->sizes[d] = owner->sizes[d];
        tensor->strides[d] = owner->strides[d];
    }
}

void cg_shape_by_pattern(const clgemm_problem *problem, int slot, cg_pattern pattern,
                         cg_tensor *tensor) {
    copy_owner(problem, slot, tensor);
    if (pattern == CG_EACH_ELEMENT) return;
    int kept = cg_pattern_dim(problem, slot, pattern);
    for (int d = 0; d < tensor->rank; d++)
        if (d != kept) tensor->sizes[d] = 1;
    cg_tensor_make_dense(tensor, NULL);
}

// A block covers part of the owner's last dimensions, and the whole of the others.
void cg_shape_by_block(const clgemm_problem *problem, int slot, cg_tensor *tensor) {
    copy_owner(problem, slot, tensor);
    int first = tensor->rank - tensor->block_rank;
    for (int d = 0; d < tensor->rank; d++)
        tensor->sizes[d] = d < first ? 1 : cg_ceil_div(tensor->sizes[d], tensor->block[d - first]);
    cg_tensor_make_dense(tensor, NULL);
}

void cg_shape_as_sums(const clgemm_problem *problem, int slot, cg_tensor *tensor) {
    copy_owner(problem, slot, tensor);
    for (int d = 0; d < tensor->rank; d++)
        if (cg_is_summed(problem, slot, d)) tensor->sizes[d] = 1;
    cg_tensor_make_dense(tensor, NULL);
}

// Whether an input is still whole numbers once it is dequantised.
static bool stays_whole(const clgemm_problem *problem, int input) {
    const cg_type_info *zero = cg_type(problem->tensors[cg_zero_of(input)].type);
    return cg_type(problem->tensors[input].type)->is_integer &&
           !problem->tensors[cg_scale_of(input)].type && (!zero || zero->is_integer);
}

clgemm_type cg_default_type(const clgemm_problem *problem, int slot, clgemm_type type) {
    clgemm_type a = problem->tensors[CLGEMM_A].type;
    clgemm_type b = problem->tensors[CLGEMM_B].type;
    clgemm_type owner = problem->tensors[cg_owner_of(slot)].type;
    if (cg_is_special(slot) && problem->tensors[slot].rank)
        return cg_operation_of(problem)->default_type(problem, slot, type);
    switch (slot) {
    case CLGEMM_A:
    case CLGEMM_B: return type;
    case CLGEMM_D: // a narrow type suits operands, but not results
        if (clgemm_type_bits(type) > 8) return type;
        return cg_type(a)->is_integer && cg_type(b)->is_integer &&
                       !problem->tensors[CLGEMM_A_SCALE].rank &&
                       !problem->tensors[CLGEMM_B_SCALE].rank
                   ? CLGEMM_S32
                   : CLGEMM_BF16;
    case CLGEMM_A_SCALE:
    case CLGEMM_B_SCALE:
    case CG_V_SCALE_SLOT:
    case CLGEMM_D_SCALE: return CLGEMM_F32;
    case CLGEMM_A_MIN:
    case CLGEMM_B_MIN: {
        clgemm_type scale = problem->tensors[cg_scale_of(cg_owner_of(slot))].type;
        return clgemm_type_bits(scale) > 8 ? scale : CLGEMM_F32;
    }
    case CLGEMM_A_ZERO:
    case CLGEMM_B_ZERO:
    case CLGEMM_D_ZERO:
    case CLGEMM_C: return owner;
    case CLGEMM_A_SUMS:
    case CLGEMM_B_SUMS:
        if (stays_whole(problem, cg_owner_of(slot))) return CLGEMM_S32;
        return clgemm_type_bits(owner) > 8 ? owner : CLGEMM_F32;
    default: return clgemm_type_bits(owner) > 8 ? owner : CLGEMM_F32;
    }
}
