// The sizes of a product that a plan for ranges may change.
#include "ops/gemm/gemm.h"

// The dimension in which a matrix has a size, or -1. A tensor that follows A, B or D has it there
// too.
static int dim_of(const clgemm_problem *normal, int owner, clgemm_role size) {
    const cg_tensor *tensors = normal->tensors;
    int row = tensors[CLGEMM_D].rank - 2;
    switch (size) {
    case CLGEMM_SIZE_BATCH: {
        // With either of these, B's first dimension counts the matrices to choose from.
        bool is_chosen = tensors[CLGEMM_B_INDEX].type || tensors[CLGEMM_ROW_ENDS].type;
        return row > 0 && !(owner == CLGEMM_B && is_chosen) ? 0 : -1;
    }
    case CLGEMM_SIZE_M: {
        int rows = owner == CLGEMM_A ? CLGEMM_A_ROWS : CLGEMM_D_ROWS;
        return owner == CLGEMM_B || tensors[rows].type ? -1 : row;
    }
    case CLGEMM_SIZE_N: return owner == CLGEMM_A ? -1 : row + 1;
    default: return owner == CLGEMM_D ? -1 : row + (owner == CLGEMM_A);
    }
}

// A list of rows is a vector, so its one dimension that is longer than 1 is m.
static int dim_of_list(const cg_tensor *list) {
    int dim = 0;
    while (dim + 1 < list->rank && list->sizes[dim] == 1) dim++;
    return dim;
}

static int dim_in(const clgemm_problem *normal, int slot, clgemm_role size) {
    if (slot == CLGEMM_A_ROWS || slot == CLGEMM_D_ROWS)
        return size == CLGEMM_SIZE_M ? dim_of_list(&normal->tensors[slot]) : -1;
    if (slot == CLGEMM_B_INDEX)
        return size == CLGEMM_SIZE_BATCH ? dim_of(normal, CLGEMM_D, size) : -1;
    return cg_is_special(slot) ? -1 : dim_of(normal, cg_owner_of(slot), size);
}

int64_t cg_gemm_size_of(const clgemm_problem *normal, clgemm_role size) {
    int slot = size == CLGEMM_SIZE_K ? CLGEMM_B : CLGEMM_D;
    if (size == CLGEMM_SIZE_M && normal->tensors[CLGEMM_D_ROWS].type) slot = CLGEMM_D_ROWS;
    int dim = dim_in(normal, slot, size);
    return dim < 0 ? 1 : normal->tensors[slot].sizes[dim];
}

clgemm_status cg_gemm_resize(clgemm_problem *normal, clgemm_role size, int64_t value) {
    if (size == CLGEMM_SIZE_K && normal->tensors[CLGEMM_K_ORDER].type)
        return CG_INVALID("k cannot change in a product that has k_order");
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) {
        cg_tensor *tensor = &normal->tensors[slot];
        int dim = tensor->type ? dim_in(normal, slot, size) : -1;
        if (dim < 0 || tensor->sizes[dim] == 1) continue;
        if (tensor->packed && size != CLGEMM_SIZE_BATCH)
            return CG_INVALID("%s cannot change, since the layout of the packed %s depends on it",
                              clgemm_role_name(size), cg_slot_name(slot));
        tensor->sizes[dim] = cg_ceil_div(value, cg_is_quantiser(slot) ? tensor->block[dim] : 1);
    }
    return CLGEMM_SUCCESS;
}
