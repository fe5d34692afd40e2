#include "runtime/self_check/known_inputs.h"

#include "ir/blocks.h"
#include "parts/expansion.h"

#include <math.h>
#include <string.h>

// Up to this k, the host's 32-bit accumulators cannot overflow, even with the large values.
enum { DEEPEST_FOR_LARGE = 4096, LARGE_SCALE = 1 << 14 };

static bool must_be_positive(const cg_contraction *contraction, int slot) {
    return slot == CLGEMM_A_SCALE || slot == CLGEMM_B_SCALE || slot == CLGEMM_D_SCALE ||
           (slot >= CG_POST_SLOT &&
            contraction->epilogue.post[slot - CG_POST_SLOT].op == CLGEMM_DIV);
}

// Only values with the top bit set show whether an instruction is signed or unsigned. They are used
// where D is wide enough for the results.
static bool takes_large_operands(const cg_contraction *contraction) {
    return cg_has(contraction, CLGEMM_B) && cg_sums_integers(contraction) &&
           contraction->axes[CG_K].length <= DEEPEST_FOR_LARGE &&
           clgemm_type_bits(contraction->operands[CLGEMM_D].type) >= 32 &&
           contraction->epilogue.post_count == 0 && !contraction->epilogue.gate;
}

static bool has_f32_range(clgemm_type type) { return type == CLGEMM_F32 || type == CLGEMM_BF16; }

// Subnormals of the narrow types are normal numbers in f32, so every device must keep them. Those
// of f32 and bf16 must be kept only if the device supports them and the multiply type holds them.
// Sums in f16 promise none.
static bool must_keep_subnormals(const cg_facts *facts, const cg_contraction *contraction,
                                 const cg_design *design, int input) {
    clgemm_type type = contraction->operands[input].type;
    if (cg_type(type)->fraction_bits == 0 || cg_type(type)->table || type == CLGEMM_F64 ||
        cg_sums_in_f16(design))
        return false;
    if (!has_f32_range(type)) return true;
    int operands = cg_operand_multiply(design->multiply);
    bool holds_them = operands == CG_MUL_F32 || operands == CG_MUL_F64 ||
                      (operands == CG_MUL_BF16 && type == CLGEMM_BF16);
    // Against a narrow type, the products would be subnormal too, which no matrix unit promises.
    return cg_can(facts, CG_HAS_DENORMALS) && holds_them &&
           (design->recipe.mma == CG_MMA_FMA ||
            has_f32_range(contraction->operands[CLGEMM_B - input].type));
}

static bool takes_large_scales(const cg_contraction *contraction, int input) {
    clgemm_type scale = contraction->operands[cg_scale_of(input)].type;
    return cg_is_in_blocks(contraction, input) ||
           (scale && cg_type(scale)->highest >= 2 * LARGE_SCALE);
}

static bool can_overflow_f16(const cg_contraction *contraction, const cg_design *design,
                             int input) {
    return takes_large_scales(contraction, input) &&
           cg_expansion_of(contraction, design, input).may_fail;
}

bool cg_variation_applies(const cg_facts *facts, const cg_contraction *contraction,
                          const cg_design *design, cg_variation variation) {
    if (variation == CG_ORDINARY || !design) return variation == CG_ORDINARY;
    if (variation == CG_WITHOUT_C)
        return cg_has(contraction, CLGEMM_C) && !cg_is_all_integer(contraction);
    if (variation == CG_LARGE_SCALES)
        return can_overflow_f16(contraction, design, CLGEMM_A) ||
               can_overflow_f16(contraction, design, CLGEMM_B);
    if (variation == CG_FAR_ZEROS)
        return contraction->axes[CG_K].length <= DEEPEST_FOR_LARGE &&
               (cg_has_free_zeros(contraction, CLGEMM_A) ||
                cg_has_free_zeros(contraction, CLGEMM_B));
    return contraction->axes[CG_K].length > 0 &&
           must_keep_subnormals(facts, contraction, design, (int)variation - CG_SUBNORMAL_A);
}

// Alpha brings the results back to their ordinary size, as far as it can without overflowing.
static void make_subnormal(int input, cg_known_inputs *inputs) {
    const cg_operand *operands = inputs->contraction->operands;
    const cg_type_info *type = cg_type(operands[input].type);
    int other = CLGEMM_B - input;
    inputs->units[input] = ldexp(1, type->min_exponent - (int)cg_min(type->fraction_bits, 2));
    if (has_f32_range(operands[input].type) && has_f32_range(operands[other].type))
        inputs->units[other] = 0x1p32;
    inputs->alpha = fmin(inputs->alpha / (inputs->units[input] * inputs->units[other]), 0x1p120);
}

static void make_scales_large(cg_known_inputs *inputs) {
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        if (!takes_large_scales(inputs->contraction, input)) continue;
        bool is_in_blocks = cg_is_in_blocks(inputs->contraction, input);
        inputs->units[is_in_blocks ? input : cg_scale_of(input)] = LARGE_SCALE;
        if (cg_has_min(inputs->contraction, input)) inputs->units[cg_zero_of(input)] = LARGE_SCALE;
        inputs->alpha /= LARGE_SCALE;
    }
}

enum { CHOICES = 5 };

static const double *choices_for(const cg_known_inputs *inputs, int slot) {
    static const double small[CHOICES] = {-2, -1, 0, 1, 2};
    static const double large[CHOICES] = {-100, -3, 1, 2, 131};
    static const double positive[CHOICES] = {1, 2, 1, 2, 1};
    static const double far[CHOICES] = {-300, -200, -129, 256, 300};
    static const double zeros[CHOICES] = {0};
    if (slot <= CLGEMM_B && takes_large_operands(inputs->contraction)) return large;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        if (slot != cg_zero_of(input)) continue;
        if (cg_has_subnormals(inputs)) return zeros;
        if (cg_has_free_zeros(inputs->contraction, input))
            return inputs->variation == CG_FAR_ZEROS ? far : positive;
    }
    return must_be_positive(inputs->contraction, slot) ? positive : small;
}

static int draw_below(int count, uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int)((*state >> 33) % (unsigned)count);
}

// Block `number` of the pattern in `slot`. Its values are small multiples of `unit`.
static void draw_block(const cg_block_format *format, int slot, int number, double unit,
                       cg_block *block) {
    enum { LARGEST = 32 };
    uint64_t state = (uint64_t)number * CG_SLOTS + (uint64_t)slot;
    bool has_subs = cg_has_sub_scales(format);
    block->scale = has_subs ? unit : unit * (1 + draw_below(2, &state));
    block->min = has_subs ? unit : unit * -draw_below(3, &state);
    for (int group = 0; group < CG_MOST_BLOCK_GROUPS; group++) {
        block->sub_scales[group] = 1 + has_subs * draw_below(2, &state);
        block->sub_mins[group] = 1 + has_subs * draw_below(8, &state);
    }
    cg_integer_range codes = cg_range_of_codes(format);
    for (int i = 0; i < format->elements; i++) {
        do block->codes[i] = codes.least + draw_below(codes.most - codes.least + 1, &state);
        while (fabs(cg_block_value(format, block, i)) > LARGEST * unit);
    }
}

static void draw_blocks(clgemm_type type, int slot, int16_t *pattern) {
    const cg_block_format *format = cg_block_of(type);
    cg_block block;
    for (int i = 0; i < cg_pattern_length(type); i++) {
        if (i % format->elements == 0) draw_block(format, slot, i / format->elements, 1, &block);
        pattern[i] = (int16_t)cg_block_value(format, &block, i % format->elements);
    }
}

// Uneven groups, one of them empty, which leave the last row over.
static int64_t end_of_group(int64_t group, int64_t groups, int64_t rows) {
    if (group == groups - 1) return rows - (rows > 1);
    return (2 * (group - (group == 1)) + 3) * (rows - 1) / (2 * groups + 1);
}

// Each row of D is written at most once. Some indices are out of range, on either side.
static int64_t index_at(const cg_contraction *contraction, int slot, int64_t position,
                        uint64_t *state) {
    enum { INVALID_ONCE_IN = 7 };
    int64_t limit = contraction->operands[slot].limit;
    if (slot == CLGEMM_ROW_ENDS) {
        int64_t groups = contraction->axes[CG_BATCH].length / cg_passes(contraction);
        return end_of_group(cg_min(position, groups - 1), groups, limit);
    }
    if (position % INVALID_ONCE_IN == 2) return position % 2 ? limit : -1;
    return slot == CLGEMM_D_ROWS ? limit - 1 - position : draw_below((int)limit, state);
}

static void draw_indices(const cg_contraction *contraction, int slot, uint64_t *state,
                         int16_t *pattern) {
    const cg_operand *index = &contraction->operands[slot];
    int64_t stride = slot == CLGEMM_ROW_ENDS
                         ? index->stride[CG_BATCH][cg_passes(contraction) - 1]
                         : index->stride[cg_axis_of_index(contraction, slot)][0];
    for (int i = 0; i < CG_PATTERN_LENGTH; i++)
        pattern[i] = (int16_t)index_at(contraction, slot, i / cg_max(stride, 1), state);
}

void cg_known_inputs_init(const cg_contraction *contraction, cg_variation variation,
                          cg_known_inputs *inputs) {
    inputs->contraction = contraction;
    inputs->variation = variation;
    inputs->alpha = contraction->epilogue.alpha;
    inputs->beta = variation == CG_WITHOUT_C ? 0 : contraction->epilogue.beta;
    inputs->is_exact = cg_has(contraction, CLGEMM_B) && cg_is_all_integer(contraction);
    for (int slot = 0; slot < CG_SLOTS; slot++) inputs->units[slot] = 1;
    if (variation == CG_LARGE_SCALES) make_scales_large(inputs);
    if (cg_has_subnormals(inputs)) make_subnormal((int)variation - CG_SUBNORMAL_A, inputs);
    uint64_t state = 1;
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        if (!cg_has(contraction, slot)) continue;
        if (cg_is_index(slot)) {
            draw_indices(contraction, slot, &state, inputs->patterns[slot]);
            continue;
        }
        if (cg_is_in_blocks(contraction, slot)) {
            draw_blocks(contraction->operands[slot].type, slot, inputs->patterns[slot]);
            continue;
        }
        const double *choices = choices_for(inputs, slot);
        double unit = inputs->units[slot];
        int16_t held[CHOICES];
        for (int i = 0; i < CHOICES; i++)
            held[i] =
                (int16_t)(cg_rounded(contraction->operands[slot].type, choices[i] * unit) / unit);
        for (int i = 0; i < CG_PATTERN_LENGTH; i++)
            inputs->patterns[slot][i] = held[draw_below(CHOICES, &state)];
    }
}

static void clear_padding(const cg_contraction *contraction, clgemm_type type, unsigned char *data,
                          size_t elements) {
    static const double zero = 0;
    size_t k = (size_t)contraction->axes[CG_K].length;
    size_t pitch = (size_t)cg_packed_pitch(type, (int64_t)k);
    for (size_t line = 0; pitch && line + pitch <= elements; line += pitch)
        for (size_t i = k; i < pitch; i++) clgemm_encode(type, &zero, 1, data, line + i);
}

void cg_known_inputs_fill(const cg_known_inputs *inputs, int slot, unsigned char *data,
                          size_t bytes) {
    const cg_operand *operand = &inputs->contraction->operands[slot];
    const cg_block_format *format = cg_block_of(operand->type);
    size_t elements = (size_t)cg_elements_in(operand->type, (int64_t)bytes);
    int length = (int)cg_min((int64_t)elements, cg_pattern_length(operand->type));
    for (int i = 0; i < length; i += cg_block_length(operand->type)) {
        if (format) {
            cg_block block;
            draw_block(format, slot, i / format->elements, inputs->units[slot], &block);
            cg_block_write(format, &block, data + cg_bytes_of(operand->type, i));
        } else {
            double value = inputs->patterns[slot][i] * inputs->units[slot];
            clgemm_encode(operand->type, &value, 1, data, (size_t)i);
        }
    }
    size_t period = (size_t)cg_bytes_of(operand->type, cg_pattern_length(operand->type));
    for (size_t at = period; at < bytes; at += period)
        memcpy(data + at, data, bytes - at < period ? bytes - at : period);
    if (operand->padded) clear_padding(inputs->contraction, operand->type, data, elements);
}
