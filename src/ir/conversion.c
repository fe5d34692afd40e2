#include "ir/conversion.h"

#include <string.h>

// Whether the copy applies this scale or zero point of the input.
static bool is_applied(const cg_contraction *contraction, cg_conversion to, int slot) {
    return to.type && cg_quantises_elements(contraction, slot) &&
           !(to.keeps_scales && slot == cg_scale_of(cg_owner_of(slot)));
}

static void describe_copy(cg_contraction *contraction, int input, cg_conversion to) {
    cg_operand *operand = &contraction->operands[input];
    // The batch shares one copy only if it shares the scales and zero points too.
    for (int slot = cg_scale_of(input); slot <= cg_zero_of(input); slot++)
        for (int d = 0; d < contraction->axes[CG_BATCH].dims; d++)
            if (contraction->operands[slot].stride[CG_BATCH][d] &&
                is_applied(contraction, to, slot))
                operand->stride[CG_BATCH][d] = 1;
    if (to.type) operand->type = to.type;
    *operand = cg_packed_operand(contraction, input, true);
    operand->role = CLGEMM_WORKSPACE;
    operand->is_copy = true;
}

static void dequantise(cg_contraction *contraction, int input, cg_conversion to) {
    cg_operand *operands = contraction->operands;
    bool scales = is_applied(contraction, to, cg_scale_of(input));
    if (to.type == CLGEMM_F16 && !to.keeps_scales && clgemm_type_bits(operands[input].type) <= 8 &&
        cg_is_dequantised(contraction, input)) {
        operands[cg_source_of(input)] = operands[input];
        operands[cg_source_zero_of(input)] = operands[cg_zero_of(input)];
        if (scales) operands[cg_source_scale_of(input)] = operands[cg_scale_of(input)];
    }
    describe_copy(contraction, input, to);
    if (scales) operands[cg_scale_of(input)] = (cg_operand){0};
    operands[cg_zero_of(input)] = (cg_operand){0};
}

bool cg_convert_input(cg_contraction *contraction, int input, cg_conversion to) {
    if (!cg_can_pack(contraction, input)) return false;
    if (!to.type) {
        if (cg_is_in_blocks(contraction, input)) return false;
        describe_copy(contraction, input, to);
        return true;
    }
    // Row sums are of the values before any rounding.
    if (cg_has(contraction, cg_sums_of(input))) return false;
    int other = CLGEMM_A + CLGEMM_B - input;
    bool scales_other = cg_scales_elements(contraction, other);
    bool sums_integers = cg_sums_integers(contraction);
    bool uses_f64 = cg_uses_f64(contraction);
    dequantise(contraction, input, to);
    return (to.keeps_scales || !cg_scales_elements(contraction, input)) &&
           cg_scales_elements(contraction, other) == scales_other &&
           cg_sums_integers(contraction) == sums_integers && cg_uses_f64(contraction) == uses_f64;
}

void cg_orient_copy(int input, cg_contraction *copy) {
    if (input == CLGEMM_B) cg_contraction_swap(copy);
    // A matrix that the batch shares is copied once.
    cg_axis *batch = &copy->axes[CG_BATCH];
    for (int d = 0; d < batch->dims; d++) {
        if (copy->operands[CLGEMM_D].stride[CG_BATCH][d] != 0) continue;
        batch->length /= batch->size[d];
        batch->size[d] = 1;
    }
}

void cg_begin_copy(const cg_contraction *given, int input, cg_contraction *copy) {
    memset(copy, 0, sizeof *copy);
    memcpy(copy->axes, given->axes, sizeof copy->axes);
    copy->operands[input] = given->operands[input];
    for (int axis = 0; axis < CG_AXES; axis++) {
        int index = given->operands[input].lookup[axis];
        if (index) copy->operands[index] = given->operands[index];
    }
}

void cg_lower_conversion(const cg_contraction *given, int input, cg_conversion to,
                         cg_contraction *copy) {
    *copy = *given;
    describe_copy(copy, input, to);
    const cg_operand made = copy->operands[input];
    cg_begin_copy(given, input, copy);
    for (int slot = cg_scale_of(input); slot <= cg_zero_of(input); slot++)
        if (is_applied(given, to, slot)) copy->operands[slot] = given->operands[slot];
    copy->operands[CLGEMM_D] = made;
    cg_orient_copy(input, copy);
}
