#include "ir/tails.h"

// Inputs of 8 bits or fewer may have codecs that cannot take a short vector.
int cg_width_with_tails(const cg_contraction *contraction, int slot, int axis) {
    const cg_operand *operand = &contraction->operands[slot];
    bool is_input = slot <= CLGEMM_B;
    if (contraction->axes[axis].dims > 1 || contraction->filters || operand->window_count ||
        operand->padded)
        return 0;
    int bits = clgemm_type_bits(operand->type);
    if (bits < (is_input ? 16 : 8) || (is_input && cg_is_dequantised(contraction, slot))) return 0;
    return cg_aligned_width(contraction, slot, axis);
}

static bool has_several_lines(const cg_operand *operand, int axis) {
    for (int other = 0; other < CG_AXES; other++)
        if (other != axis && operand->stride[other][0]) return true;
    return false;
}

// A lone line, such as a bias, has no pitch that would tell whether its length changes.
bool cg_has_tails(const cg_contraction *contraction, int axis) {
    static const int matrices[] = {CLGEMM_A, CLGEMM_B, CLGEMM_D};
    int64_t length = contraction->axes[axis].length;
    for (int i = 0; i < CG_COUNT(matrices); i++) {
        const cg_operand *operand = &contraction->operands[matrices[i]];
        if (operand->stride[axis][0] != 1) continue;
        if (operand->has_any_length) return true;
        if (length % CG_DEFAULT_ALIGNMENT == 0 || !has_several_lines(operand, axis)) continue;
        int width = cg_width_with_tails(contraction, matrices[i], axis);
        if (width && length % width) return true;
    }
    return false;
}
