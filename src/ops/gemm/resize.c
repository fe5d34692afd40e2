// The sizes of a product that a plan for ranges may change.
#include "ops/gemm/gemm.h"
#include "ops/gemm/indices.h"

// The dimension in which a tensor has a size, or -1. Scales and addends follow their owners.
static int dim_of(const clgemm_problem *normal, int slot, clgemm_role size) {
    int owner = cg_owner_of(slot);
    int row = normal->tensors[CLGEMM_D].rank - 2;
    switch (size) {
    case CLGEMM_SIZE_BATCH:
        return row > 0 && slot != CLGEMM_ROW_ENDS && !cg_gemm_follows_b(normal, slot, 0) ? 0 : -1;
    case CLGEMM_SIZE_M:
        // A matrix that is reached through a list of rows keeps its own rows.
        if (owner == CLGEMM_A) return cg_gemm_has(normal, CLGEMM_A_ROWS) ? -1 : row;
        if (owner == CLGEMM_D) return cg_gemm_has(normal, CLGEMM_D_ROWS) ? -1 : row;
        return slot == CLGEMM_A_ROWS || slot == CLGEMM_D_ROWS ? row : -1;
    case CLGEMM_SIZE_N: return owner == CLGEMM_B || owner == CLGEMM_D ? row + 1 : -1;
    default: return owner <= CLGEMM_B ? row + (owner == CLGEMM_A) : -1;
    }
}

int64_t cg_gemm_size_of(const clgemm_problem *normal, clgemm_role size) {
    if (size == CLGEMM_SIZE_M) return cg_gemm_rows(normal);
    int slot = size == CLGEMM_SIZE_K ? CLGEMM_B : CLGEMM_D;
    int dim = dim_of(normal, slot, size);
    return dim < 0 ? 1 : normal->tensors[slot].sizes[dim];
}

clgemm_status cg_gemm_resize(clgemm_problem *normal, clgemm_role size, int64_t value) {
    if (size == CLGEMM_SIZE_K && cg_gemm_has(normal, CLGEMM_K_ORDER))
        return CG_INVALID("k cannot change in a product that has k_order");
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) {
        cg_tensor *tensor = &normal->tensors[slot];
        int dim = tensor->type ? dim_of(normal, slot, size) : -1;
        if (dim < 0 || tensor->sizes[dim] == 1) continue;
        if (tensor->packed && size != CLGEMM_SIZE_BATCH)
            return CG_INVALID("%s cannot change, since the layout of the packed %s depends on it",
                              clgemm_role_name(size), cg_slot_name(slot));
        tensor->sizes[dim] = cg_ceil_div(value, cg_is_quantiser(slot) ? tensor->block[dim] : 1);
    }
    return CLGEMM_SUCCESS;
}
