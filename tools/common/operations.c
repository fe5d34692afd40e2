#include "common/operations.h"

extern const tool_operation tool_gemm, tool_conv, tool_attention, tool_einsum, tool_level3;

const tool_operation *tool_operation_of(const tool_model *model) {
    static const tool_operation *const operations[] = {
        [CLGEMM_GEMM] = &tool_gemm,           [CLGEMM_CONV_FORWARD] = &tool_conv,
        [CLGEMM_CONV_DATA] = &tool_conv,      [CLGEMM_CONV_WEIGHTS] = &tool_conv,
        [CLGEMM_ATTENTION] = &tool_attention, [CLGEMM_EINSUM] = &tool_einsum,
    };
    bool is_level3 =
        model->operation >= CLGEMM_GEMMT || cg_is_complex(model->tensors[CLGEMM_A].type);
    return is_level3 ? &tool_level3 : operations[model->operation];
}

tool_terms tool_terms_of(const tool_model *model, int slot, const int64_t *index) {
    tool_terms terms = {0};
    if (tool_model_depth(model) > 0)
        tool_operation_of(model)->add_terms(model, slot, index, &terms);
    return terms;
}
