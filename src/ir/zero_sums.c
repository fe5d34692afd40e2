#include "ir/zero_sums.h"

#include <string.h>

// One byte must serve as all the padding. The step that adds up rows cannot pad so.
static bool can_pad_with_zero_point(const cg_contraction *contraction, int input) {
    const cg_operand *zero = &contraction->operands[cg_zero_of(input)];
    return zero->type == contraction->operands[input].type && clgemm_type_bits(zero->type) == 8 &&
           zero->extent == 1 && !cg_has(contraction, cg_zero_of(CLGEMM_A + CLGEMM_B - input)) &&
           !cg_has(contraction, cg_sums_of(input)) && !cg_can_pack(contraction, input);
}

static bool has_plain_rows(const cg_contraction *contraction, int input) {
    enum { LARGEST_TOTAL = 1 << 30 }; // times any zero point, it leaves room in 64 bits
    const cg_operand *operand = &contraction->operands[input];
    int zero = cg_zero_of(input);
    double largest = cg_largest_difference(operand->type, CLGEMM_NO_TYPE);
    return (!operand->window_count || can_pad_with_zero_point(contraction, input)) &&
           (double)contraction->axes[CG_K].length * largest <= LARGEST_TOTAL &&
           (!cg_has(contraction, zero) || cg_strides_needed(contraction, zero, CG_K) == 0);
}

bool cg_can_defer_zeros(const cg_contraction *contraction) {
    return (cg_has(contraction, CLGEMM_A_ZERO) || cg_has(contraction, CLGEMM_B_ZERO)) &&
           cg_sums_integers(contraction) && !contraction->phase_count &&
           !cg_has_indices(contraction) && contraction->axes[CG_K].length > 0 &&
           has_plain_rows(contraction, CLGEMM_A) && has_plain_rows(contraction, CLGEMM_B);
}

bool cg_pads_with_zero_point(const cg_contraction *deferred, int input) {
    return deferred->operands[input].window_count > 0 &&
           cg_has(deferred, cg_total_of(CLGEMM_A + CLGEMM_B - input));
}

bool cg_defers_far_zeros(const cg_contraction *deferred) {
    double largest = (double)cg_terms_of_sum(deferred);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        clgemm_type zero = deferred->operands[cg_source_zero_of(input)].type;
        if (zero == CLGEMM_S32) return true;
        largest *= cg_largest_difference(deferred->operands[input].type, zero);
    }
    return largest > INT32_MAX;
}

// One for each row of the input. Matrices that the batch shares have one set.
static cg_operand totals_of(const cg_contraction *contraction, int input) {
    const cg_operand *source = &contraction->operands[input];
    cg_operand totals = {.type = CLGEMM_S32,
                         .role = CLGEMM_WORKSPACE,
                         .alignment = CG_DEFAULT_ALIGNMENT,
                         .extent = 1,
                         .block = {1, 1, 1, 1}};
    const int axes[] = {cg_outer_axis(input), CG_BATCH};
    for (int i = 0; i < CG_COUNT(axes); i++) {
        const cg_axis *axis = &contraction->axes[axes[i]];
        for (int d = 0; d < axis->dims; d++) {
            if (axes[i] == CG_BATCH && source->stride[CG_BATCH][d] == 0) continue;
            totals.stride[axes[i]][d] = totals.extent;
            totals.extent = cg_product(totals.extent, axis->size[d]);
        }
    }
    return totals;
}

void cg_defer_zeros(cg_contraction *contraction) {
    cg_operand *operands = contraction->operands;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        if (!cg_has(contraction, cg_zero_of(input))) continue;
        int other = CLGEMM_A + CLGEMM_B - input;
        operands[cg_total_of(other)] = totals_of(contraction, other);
        operands[cg_source_zero_of(input)] = operands[cg_zero_of(input)];
        contraction->sums_apart[input] = cg_has(contraction, cg_sums_of(input));
        operands[cg_zero_of(input)] = operands[cg_sums_of(input)] = (cg_operand){0};
    }
}

// It is always the sums of an A, with that A in the place of B and D too. So one program serves
// either input, whatever the other is.
static void finish_lone(const cg_contraction *whole, int input, cg_contraction *lone) {
    memcpy(lone->axes, whole->axes, sizeof lone->axes);
    lone->operands[input] = whole->operands[input];
    if (input == CLGEMM_B) cg_contraction_swap(lone);
    lone->axes[CG_N] = (cg_axis){.dims = 1};
    lone->epilogue.alpha = 1;
    lone->original = whole->original;
    const cg_operand *a = &lone->operands[CLGEMM_A];
    cg_operand unused = {.type = a->type, .role = a->role, .alignment = 1, .block = {1, 1, 1, 1}};
    lone->operands[CLGEMM_B] = unused;
    unused.type = CLGEMM_S32;
    lone->operands[CLGEMM_D] = unused;
}

void cg_lower_totals(const cg_contraction *deferred, int input, cg_contraction *lone) {
    memset(lone, 0, sizeof *lone);
    lone->operands[cg_sums_of(input)] = deferred->operands[cg_total_of(input)];
    finish_lone(deferred, input, lone);
}

void cg_lower_sums_apart(const cg_contraction *given, int input, cg_contraction *lone) {
    const int slots[] = {cg_sums_of(input), cg_scale_of(input), cg_zero_of(input)};
    memset(lone, 0, sizeof *lone);
    for (int i = 0; i < CG_COUNT(slots); i++) lone->operands[slots[i]] = given->operands[slots[i]];
    finish_lone(given, input, lone);
    if (cg_uses_f64(given)) lone->operands[CLGEMM_D].type = CLGEMM_F64; // so that they add in f64
}
