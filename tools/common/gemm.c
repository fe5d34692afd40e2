// The terms of a matrix product.
#include "common/operations.h"

static int64_t depth(const tool_model *model) {
    return model->tensors[CLGEMM_B].sizes[model->rank - 2];
}

static void add_terms(const tool_model *model, int slot, const int64_t *index, tool_terms *terms) {
    tool_line a = tool_line_from(model, CLGEMM_A, index, model->rank - 1);
    tool_line b = tool_line_from(model, CLGEMM_B, index, model->rank - 2);
    a.index[a.dim] = b.index[b.dim] = 0;
    tool_add_products(model, slot == CLGEMM_B_SUMS ? b : a, slot == CLGEMM_D ? &b : NULL,
                      tool_model_depth(model), terms);
}

const tool_operation tool_gemm = {.depth = depth, .add_terms = add_terms};
