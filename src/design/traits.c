#include "design/traits.h"

#include "ir/tails.h"
#include "ir/zero_sums.h"

#include <math.h>
#include <stdlib.h>

static bool is_fp8(clgemm_type type) { return type == CLGEMM_E4M3 || type == CLGEMM_E5M2; }

bool cg_is_stored_as(const cg_input_traits *input, int multiply) {
    if (cg_dequantises(input, multiply)) return false;
    switch (cg_operand_multiply(multiply)) {
    case CG_MUL_INT8: return input->bits == 8;
    case CG_MUL_FP8: return true;
    case CG_MUL_F16: return input->type == CLGEMM_F16;
    case CG_MUL_BF16: return input->type == CLGEMM_BF16;
    case CG_MUL_TF32:
    case CG_MUL_F32: return input->type == CLGEMM_F32;
    case CG_MUL_F64: return input->type == CLGEMM_F64;
    default: return false;
    }
}

// Whether the elements are bit fields that f16 and bf16 hold exactly, before any scale.
static bool is_short_code(clgemm_type type) {
    return clgemm_type_bits(type) <= 8 && !cg_block_of(type) && !cg_type(type)->table;
}

// Scales that are powers of two, as the MX formats have, change only such a code's exponent.
static bool scales_exactly_in_bf16(const cg_contraction *contraction, int input) {
    return is_short_code(contraction->operands[input].type) &&
           !cg_has(contraction, cg_zero_of(input)) &&
           cg_type(contraction->operands[cg_scale_of(input)].type)->is_exponent;
}

// The floating-point multiplies that hold one input exactly, or that the caller permits for it.
static int float_multiplies(const cg_contraction *contraction, int input) {
    clgemm_type type = contraction->operands[input].type;
    int other = CLGEMM_A + CLGEMM_B - input;
    int set = 1 << CG_MUL_F32 | 1 << CG_MUL_F32_IN_F64 | 1 << CG_MUL_F64;
    if (contraction->math & CLGEMM_MATH_TF32X3) set |= 1 << CG_MUL_TF32X3;
    if (contraction->math & CLGEMM_MATH_TF32) set |= 1 << CG_MUL_TF32;
    if (contraction->math & CLGEMM_MATH_BF16) set |= 1 << CG_MUL_TF32 | 1 << CG_MUL_BF16;
    if (contraction->math & CLGEMM_MATH_F16) set |= 1 << CG_MUL_TF32 | 1 << CG_MUL_F16;
    bool is_narrow = clgemm_type_bits(type) <= 8;
    if (cg_is_dequantised(contraction, input)) {
        if (!is_narrow) return set;
        if (cg_is_dequantised(contraction, other))
            return set | scales_exactly_in_bf16(contraction, input) << CG_MUL_BF16;
        // Compressed weights are expanded to the type of the 16-bit activations that they meet.
        // A type that spans f16's whole range, as e5m2 does, leaves no room there for a scale.
        bool fits = contraction->operands[other].type != CLGEMM_F16 || cg_block_of(type) ||
                    cg_type(type)->table ||
                    (cg_type_holds(CLGEMM_F16, type) &&
                     2 * cg_type(type)->highest <= cg_type(CLGEMM_F16)->highest);
        if (!fits) return set | 1 << CG_MUL_TF32;
        type = contraction->operands[other].type;
    } else if (type != CLGEMM_F32) {
        // The permissions are about f32 data. Any other type must keep all its bits.
        bool in_f16 = cg_type_holds(CLGEMM_F16, type);
        bool in_bf16 = cg_type_holds(CLGEMM_BF16, type);
        set &= ~(1 << CG_MUL_F16 | 1 << CG_MUL_BF16 | 1 << CG_MUL_TF32);
        return set | in_f16 << CG_MUL_F16 | in_bf16 << CG_MUL_BF16 |
               (in_f16 || in_bf16) << CG_MUL_TF32 | is_fp8(type) << CG_MUL_FP8;
    }
    return set | (type == CLGEMM_F16) << CG_MUL_F16 | (type == CLGEMM_BF16) << CG_MUL_BF16;
}

static bool fits_nine_bits(const cg_contraction *contraction, int input) {
    return contraction->operands[cg_zero_of(input)].type != CLGEMM_S32 &&
           cg_largest_operand(contraction, input) <= UINT8_MAX;
}

// Narrow inputs can be multiplied unscaled, if no scale changes within an instruction.
static int scaled_multiplies(const cg_contraction *contraction) {
    enum { BYTES_DEPTH = 32, HALVES_DEPTH = 16 }; // of an instruction
    if (!cg_scales_elements(contraction, CLGEMM_A) && !cg_scales_elements(contraction, CLGEMM_B))
        return 0;
    int set = ~0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        clgemm_type type = contraction->operands[input].type;
        bool is_widened = type == CLGEMM_F16 && contraction->operands[input].is_copy;
        if (cg_has(contraction, cg_zero_of(input)) || (!is_short_code(type) && !is_widened))
            return 0;
        bool in_bytes = cg_can_stage_quantisers(contraction, input, BYTES_DEPTH);
        set &= (in_bytes && cg_type(type)->is_integer) << CG_MUL_SCALED_INT8 |
               (in_bytes && is_fp8(type)) << CG_MUL_SCALED_FP8 |
               cg_can_stage_quantisers(contraction, input, HALVES_DEPTH) << CG_MUL_SCALED_F16;
    }
    return set;
}

// Whether the input is plain f32, and bf16 holds each element of the other less its zero point.
static bool splits_exactly(const cg_contraction *contraction, int input) {
    int other = CLGEMM_A + CLGEMM_B - input;
    clgemm_type weights = contraction->operands[other].type;
    clgemm_type zero = contraction->operands[cg_zero_of(other)].type;
    if (contraction->operands[input].type != CLGEMM_F32 || cg_is_dequantised(contraction, input) ||
        !is_short_code(weights))
        return false;
    return !zero || (cg_type(weights)->is_integer && cg_type(zero)->is_integer &&
                     fits_nine_bits(contraction, other));
}

static int multiplies_of(const cg_contraction *contraction) {
    const cg_operand *operands = contraction->operands;
    if (cg_sums_integers(contraction)) {
        bool shifted = cg_has(contraction, CLGEMM_A_ZERO) || cg_has(contraction, CLGEMM_B_ZERO);
        bool is_short = shifted && fits_nine_bits(contraction, CLGEMM_A) &&
                        fits_nine_bits(contraction, CLGEMM_B);
        bool are_bytes = !shifted && clgemm_type_bits(operands[CLGEMM_A].type) <= 8 &&
                         clgemm_type_bits(operands[CLGEMM_B].type) <= 8;
        return 1 << CG_MUL_INT32 | are_bytes << CG_MUL_INT8 | is_short << CG_MUL_INT9;
    }
    if (operands[CLGEMM_A].type == CLGEMM_F64 || operands[CLGEMM_B].type == CLGEMM_F64 ||
        operands[CLGEMM_D].type == CLGEMM_F64)
        return 1 << CG_MUL_F64;
    bool splits = splits_exactly(contraction, CLGEMM_A) || splits_exactly(contraction, CLGEMM_B);
    return scaled_multiplies(contraction) | splits << CG_MUL_BF16X3 |
           (float_multiplies(contraction, CLGEMM_A) & float_multiplies(contraction, CLGEMM_B));
}

// Whether lines along `fast` start at aligned addresses, a fixed distance apart. The batch, and the
// further dimensions of k, only choose among such matrices.
static bool is_aligned_matrix(const cg_contraction *contraction, int slot, int fast, int slow) {
    const cg_operand *operand = &contraction->operands[slot];
    int64_t unit = CG_DEFAULT_ALIGNMENT * 8 / clgemm_type_bits(operand->type);
    if (operand->window_count || cg_block_of(operand->type) ||
        operand->alignment < CG_DEFAULT_ALIGNMENT ||
        (operand->origin | operand->matrix_stride) % unit ||
        cg_bytes_of(operand->type, operand->extent) >= (int64_t)1 << 40)
        return false;
    if (operand->lookup[fast] || operand->lookup[slow] || fast == cg_ragged_axis(contraction))
        return false;
    const int axes[] = {fast, slow, CG_BATCH};
    for (int i = 0; i < CG_COUNT(axes); i++) {
        const int64_t *stride = operand->stride[axes[i]];
        int dims = cg_strides_needed(contraction, slot, axes[i]);
        if (dims > 1 && axes[i] != CG_BATCH && axes[i] != CG_K) return false;
        if (contraction->axes[axes[i]].length == 1) continue;
        if (axes[i] == fast ? stride[0] != 1 : axes[i] == slow && stride[0] <= 0) return false;
        for (int d = axes[i] == fast; d < dims; d++)
            if (stride[d] % unit) return false;
    }
    return true;
}

// TMA brings a whole line of the cache along k for each k-step, and all phases share its tensor
// map.
static bool keeps_k_steps_in_boxes(const cg_contraction *contraction, int input) {
    int64_t run = contraction->axes[CG_K].size[0];
    for (int i = 0; i < contraction->phase_count; i++)
        if (contraction->phases[i].axes[CG_K].size[0] != run) return false;
    return cg_strides_needed(contraction, input, CG_K) <= 1 ||
           cg_bytes_of(contraction->operands[input].type, run) % CG_LINE_BYTES == 0;
}

static double stored_bits_of(clgemm_type type) {
    return (double)cg_bits_of(type, CG_LONGEST_BLOCK) / CG_LONGEST_BLOCK;
}

static double bytes_touched(const cg_contraction *contraction, int slot) {
    const cg_operand *operand = &contraction->operands[slot];
    double elements = 1;
    for (int axis = 0; axis < CG_AXES; axis++)
        for (int d = 0; d < contraction->axes[axis].dims; d++)
            if (operand->stride[axis][d])
                elements *= (double)contraction->axes[axis].size[d] / (double)operand->block[axis];
    if (operand->lookup[CG_BATCH])
        elements *= (double)contraction->operands[operand->lookup[CG_BATCH]].extent;
    if (elements > (double)operand->extent) elements = (double)operand->extent;
    return contraction->axes[CG_K].length || cg_owner_of(slot) == CLGEMM_D
               ? elements * stored_bits_of(operand->type) / 8
               : 0;
}

static void find_runs(const cg_contraction *contraction, int input, int fast,
                      cg_input_traits *traits) {
    const cg_operand *operand = &contraction->operands[input];
    const cg_axis *along = &contraction->axes[fast];
    int64_t run = along->size[0];
    int dims = 1;
    for (; dims < along->dims && operand->stride[fast][dims] == operand->stride[fast][0] * run;
         dims++)
        run *= along->size[dims];
    int aligned = cg_power_of_two_in(operand->origin, CG_LINE_BYTES * 8 / traits->bits);
    for (int axis = 0; axis < CG_AXES; axis++)
        for (int d = axis == fast ? dims : 0; d < contraction->axes[axis].dims; d++)
            aligned = cg_power_of_two_in(operand->stride[axis][d], aligned);
    traits->run_bytes = (double)cg_max(run, 1) * traits->stored_bits / 8;
    traits->run_alignment = aligned * traits->bits / 8;
    traits->spread = (double)cg_max(
        cg_min(llabs(operand->stride[fast][0]), CG_SECTOR_BYTES * 8 / traits->bits), 1);
}

static void input_traits_of(const cg_contraction *contraction, int input, cg_input_traits *traits) {
    const cg_operand *operand = &contraction->operands[input];
    int outer = cg_outer_axis(input);
    traits->type = operand->type;
    traits->bits = cg_block_of(operand->type) ? 8 : clgemm_type_bits(operand->type);
    traits->stored_bits = stored_bits_of(operand->type);
    traits->k_major = cg_is_k_major(contraction, input);
    int fast = traits->k_major ? CG_K : outer;
    traits->vector = cg_vector_width(contraction, input, fast);
    traits->vector_with_tails = (int)cg_max(
        traits->vector,
        cg_has_tails(contraction, fast) ? cg_width_with_tails(contraction, input, fast) : 0);
    traits->dequantised = cg_is_dequantised(contraction, input);
    bool is_stack = is_aligned_matrix(contraction, input, fast, CG_K + outer - fast);
    traits->is_matrix = is_stack && !operand->lookup[CG_BATCH] &&
                        cg_strides_needed(contraction, input, CG_K) <= 1 &&
                        cg_strides_needed(contraction, input, CG_BATCH) <= 1;
    traits->fits_boxes = is_stack && keeps_k_steps_in_boxes(contraction, input);
    traits->can_pack = cg_can_pack(contraction, input);
    traits->copy_bytes = operand->is_copy ? cg_bytes_of(operand->type, operand->extent) : 0;
    const cg_operand *totals = &contraction->operands[cg_total_of(input)];
    traits->total_bytes = totals->type ? cg_bytes_of(totals->type, totals->extent) : 0;
    for (int k_major = 0; traits->can_pack && k_major < 2; k_major++)
        traits->packed_bytes[k_major] =
            cg_bytes_of(operand->type, cg_packed_operand(contraction, input, k_major).extent);
    traits->bytes = bytes_touched(contraction, input);
    find_runs(contraction, input, fast, traits);
}

// A grouped product counts as a batch of groups that are a little above the mean, since real ones
// are uneven. A gated one counts as twice as deep.
static void find_lengths(const cg_contraction *contraction, cg_traits *traits) {
    int64_t *length = traits->length;
    for (int axis = 0; axis < CG_AXES; axis++) length[axis] = contraction->axes[axis].length;
    length[CG_BATCH] /= cg_passes(contraction);
    int ragged = cg_ragged_axis(contraction);
    if (ragged < 0) return;
    length[CG_BATCH] = cg_min(length[CG_BATCH], length[ragged]);
    int64_t mean = cg_ceil_div(length[ragged], length[CG_BATCH]);
    length[ragged] = cg_min(length[ragged], mean + (int64_t)(sqrt((double)mean) / 2));
}

int cg_pitch_of_phase(const cg_contraction *contraction) {
    if (!contraction->is_phase) return 0;
    const cg_operand *d = &contraction->operands[CLGEMM_D];
    int64_t nearest = CG_SECTOR_BYTES;
    for (int axis = CG_BATCH; axis <= CG_N; axis++)
        if (d->stride[axis][0]) nearest = cg_min(nearest, d->stride[axis][0]);
    if (nearest == 1) return 0;
    return (int)cg_min(cg_bytes_of(d->type, nearest), CG_SECTOR_BYTES);
}

void cg_traits_of(const cg_contraction *contraction, cg_traits *traits) {
    const cg_operand *d = &contraction->operands[CLGEMM_D];
    *traits = (cg_traits){.contraction = contraction, .multiplies = multiplies_of(contraction)};
    find_lengths(contraction, traits);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        input_traits_of(contraction, input, &traits->inputs[input]);
    traits->sums_may_wrap =
        cg_sums_integers(contraction) &&
        (double)cg_terms_of_sum(contraction) * cg_largest_product(contraction) > INT32_MAX;
    traits->can_defer_zeros = cg_can_defer_zeros(contraction);
    traits->has_free_zeros =
        cg_has_free_zeros(contraction, CLGEMM_A) || cg_has_free_zeros(contraction, CLGEMM_B);
    traits->d_bits = clgemm_type_bits(d->type);
    traits->d_vector = cg_vector_width(contraction, CLGEMM_D, CG_N);
    traits->d_is_adjacent = !contraction->scatters && !cg_has_lookup(d) && d->stride[CG_N][0] == 1;
    traits->d_is_matrix = !contraction->scatters && cg_ragged_axis(contraction) < 0 &&
                          is_aligned_matrix(contraction, CLGEMM_D, CG_N, CG_M) &&
                          traits->d_vector * traits->d_bits == CG_DEFAULT_ALIGNMENT * 8;
    if (cg_has_tails(contraction, CG_N))
        traits->d_vector =
            (int)cg_max(traits->d_vector, cg_width_with_tails(contraction, CLGEMM_D, CG_N));
    traits->d_along_m =
        d->stride[CG_M][0] && (!d->stride[CG_N][0] || d->stride[CG_M][0] < d->stride[CG_N][0]);
    traits->d_pitch = cg_pitch_of_phase(contraction);
    for (int slot = CLGEMM_C; slot < CG_SLOTS; slot++)
        if (cg_has(contraction, slot)) traits->output_bytes += bytes_touched(contraction, slot);
    traits->phases = (int)cg_max(contraction->phase_count, 1);
    traits->output_bytes *= traits->phases;
    traits->mean_depth = contraction->phase_count ? 0 : 1;
    for (int i = 0; i < contraction->phase_count; i++)
        traits->mean_depth += (double)contraction->phases[i].axes[CG_K].length /
                              (double)(traits->length[CG_K] * traits->phases);
}
