#include "design/rewrite.h"

#include "design/method.h"
#include "ir/zero_sums.h"

clgemm_type cg_operand_type(int multiply, clgemm_type stored) {
    switch (multiply) {
    case CG_MUL_INT8:
    case CG_MUL_SCALED_INT8: return stored == CLGEMM_U8 ? CLGEMM_U8 : CLGEMM_S8;
    case CG_MUL_F16:
    case CG_MUL_SCALED_F16: return CLGEMM_F16;
    case CG_MUL_BF16: return CLGEMM_BF16;
    case CG_MUL_TF32:
    case CG_MUL_TF32X3:
    case CG_MUL_F32:
    case CG_MUL_F32_IN_F64: return CLGEMM_F32;
    case CG_MUL_F64: return CLGEMM_F64;
    default: return CLGEMM_NO_TYPE;
    }
}

cg_conversion cg_conversion_of(const cg_recipe *recipe, const cg_contraction *given, int input) {
    for (int multiply = 1; cg_includes(recipe->convert, input) && multiply < CG_MUL_END; multiply++)
        if (recipe->multiply == 1 << multiply)
            return (cg_conversion){cg_operand_type(multiply, given->operands[input].type),
                                   cg_scales_blocks(multiply)};
    return (cg_conversion){0};
}

static bool convert_inputs(const cg_recipe *recipe, cg_contraction *contraction) {
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        cg_conversion to = cg_conversion_of(recipe, contraction, input);
        if (cg_includes(recipe->convert, input) && !to.type) return false;
        if ((to.type || cg_includes(recipe->transpose, input)) &&
            !cg_convert_input(contraction, input, to))
            return false;
    }
    // The stored types allowed tf32, which their copies in f32 no longer show.
    if (recipe->multiply == 1 << CG_MUL_TF32) contraction->math |= CLGEMM_MATH_TF32;
    return true;
}

bool cg_see_as(const cg_recipe *recipe, cg_contraction *contraction) {
    if (recipe->channels == CG_CHANNELS_LAST && !cg_put_channels_last(contraction)) return false;
    if (recipe->zeros == CG_ZEROS_SUMS) {
        if (!cg_can_defer_zeros(contraction)) return false;
        cg_defer_zeros(contraction);
    }
    if (cg_converts_or_transposes(recipe) && !convert_inputs(recipe, contraction)) return false;
    if (recipe->swap == CG_YES) cg_contraction_swap(contraction);
    if (recipe->swap != CG_SWAP_GROUPS) return true;
    if (cg_method_can(recipe, CG_KEEPS_GROUPS_WHOLE))
        cg_contraction_merge_groups(contraction);
    else
        cg_contraction_swap_groups(contraction);
    return true;
}
