#include "emit/reach.h"

// The largest buffer that the driver makes without CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL.
static const int64_t surface_bytes = (INT64_C(1) << 32) - 8192;

static bool exceeds_surface(const cg_contraction *contraction, int64_t workspace_bytes) {
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) {
        const cg_operand *operand = &contraction->operands[slot];
        if (operand->type && cg_bytes_of(operand->type, operand->extent) > surface_bytes)
            return true;
    }
    return workspace_bytes > surface_bytes;
}

int64_t cg_reach(const cg_facts *facts, const cg_contraction *contraction,
                 int64_t workspace_bytes) {
    bool is_limited =
        cg_has_32_bit_surfaces(facts) && !exceeds_surface(contraction, workspace_bytes);
    return is_limited ? surface_bytes : CG_HUGE;
}

// Other problems go without it, since it makes every address 64 bits wide, which costs registers.
void cg_extend_reach(const cg_facts *facts, const cg_contraction *contraction,
                     int64_t workspace_bytes, cg_steps *steps) {
    if (!cg_has_32_bit_surfaces(facts) || !exceeds_surface(contraction, workspace_bytes)) return;
    for (int i = 0; i < steps->count; i++)
        cg_add_build_option(&steps->steps[i], "-cl-intel-greater-than-4GB-buffer-required");
}
