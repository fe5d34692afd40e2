// Carries a value and a bound on its error through the sum, the post-ops and the last rounding.
#include "common/reference.h"

#include "common/operations.h"

#include <math.h>

typedef struct {
    double value, error;
} estimate;

static bool has(const tool_model *model, int slot) { return model->tensors[slot].type; }

// Without a B, A is multiplied by itself.
static clgemm_type type_of(const tool_model *model, int slot) {
    return cg_real_type(
        model->tensors[slot == CLGEMM_B && !has(model, slot) ? CLGEMM_A : slot].type);
}

static bool is_integer_or_absent(const tool_model *model, int slot) {
    return !has(model, slot) || cg_type(type_of(model, slot))->is_integer;
}

double tool_unit_roundoff(const tool_model *model) {
    bool is_double = type_of(model, CLGEMM_A) == CLGEMM_F64 ||
                     type_of(model, CLGEMM_B) == CLGEMM_F64 ||
                     type_of(model, CLGEMM_D) == CLGEMM_F64;
    return is_double ? 0x1p-52 : 0x1p-24; // doubled in f64, for the reference's own error
}

static bool is_quantised(const tool_model *model, int input) {
    return has(model, cg_scale_of(input)) || has(model, cg_zero_of(input)) ||
           cg_block_of(type_of(model, input));
}

static bool sums_exactly(const tool_model *model) {
    return is_integer_or_absent(model, CLGEMM_A) && is_integer_or_absent(model, CLGEMM_B) &&
           is_integer_or_absent(model, CLGEMM_A_ZERO) &&
           is_integer_or_absent(model, CLGEMM_B_ZERO) && !has(model, CLGEMM_A_SCALE) &&
           !has(model, CLGEMM_B_SCALE);
}

// The relative error that an operand may have after dequantising and rounding to the multiply type.
static double operand_error(const tool_model *model, int input) {
    bool quantised = is_quantised(model, input);
    double error = quantised ? 2 * tool_unit_roundoff(model) : 0;
    if (tool_unit_roundoff(model) < 0x1p-24 || (!quantised && type_of(model, input) != CLGEMM_F32))
        return error;
    // Compressed weights are expanded in the type of the 16-bit activations that they meet.
    clgemm_type other = type_of(model, CLGEMM_A + CLGEMM_B - input);
    bool is_compressed = quantised && clgemm_type_bits(type_of(model, input)) <= 8;
    if (is_compressed && other == CLGEMM_BF16) return 0x1p-7;
    if (model->math & CLGEMM_MATH_BF16) return error + 0x1p-8;
    if (is_compressed && other == CLGEMM_F16) return 0x1p-10;
    if (model->math & (CLGEMM_MATH_TF32 | CLGEMM_MATH_F16)) return error + 0x1p-11;
    return model->math & CLGEMM_MATH_TF32X3 ? error + 0x1p-20 : error;
}

static bool is_fp8(clgemm_type type) {
    return cg_type(type)->bits == 8 && !cg_type(type)->is_integer && !cg_block_of(type);
}

// The error of a sum, in roundings. Each addition errs by one rounding of its partial sum. With any
// data, those errors may all add up. With random signs they grow as a square root, plus a linear
// term because tensor cores truncate where others round.
static double roundings_of(const tool_model *model, double additions) {
    return model->is_random ? 4 * sqrt(additions) + additions / 2 : 2 * additions;
}

static bool may_sum_in_f16(const tool_model *model) {
    bool has_f16 = type_of(model, CLGEMM_A) == CLGEMM_F16 || type_of(model, CLGEMM_B) == CLGEMM_F16;
    return model->math & CLGEMM_MATH_RELAXED && (has_f16 || model->math & CLGEMM_MATH_F16);
}

double tool_sum_error(const tool_model *model, tool_terms terms) {
    enum { BLOCK = 4096, BESIDE_A_BLOCK = 64, F16_SUM_DEPTH = 32 };
    if (sums_exactly(model)) return 0;
    // Kernels add in blocks, so the error stops growing with the length of the sum.
    double additions = fmin(terms.count, BLOCK);
    if (!model->is_random || terms.count > BLOCK) additions += BESIDE_A_BLOCK;
    double relative = tool_unit_roundoff(model) * roundings_of(model, additions) +
                      operand_error(model, CLGEMM_A) + operand_error(model, CLGEMM_B);
    // Tensor cores accumulate the fp8 products of one step of k with only 14 bits.
    if (is_fp8(type_of(model, CLGEMM_A)) && is_fp8(type_of(model, CLGEMM_B)))
        relative += model->is_random ? 0x1p-10 : 0x1p-9;
    if (model->math & CLGEMM_MATH_RELAXED) relative += 0x1p-14 * roundings_of(model, terms.count);
    if (may_sum_in_f16(model))
        relative += 0x1p-12 * roundings_of(model, fmin(terms.count, F16_SUM_DEPTH) + 1);
    double likely = fabs(terms.sum) + 4 * sqrt(terms.squares);
    return relative * (model->is_random ? fmin(terms.magnitudes, likely) : terms.magnitudes);
}

// Far enough out, an activation gives its limit exactly, whatever the error of x.
static bool is_at_limit(clgemm_post_op op, estimate x) {
    return isinf(x.value) ||
           (cg_post_op_is(op, CG_POST_VANISHES) && x.value + x.error < CG_VANISHING_POINT);
}

// The error of x grows by the post-op's slope, and the post-op adds a few roundings of its own.
static estimate after(const cg_post_op *post, estimate x, double y, double unit) {
    bool is_product = cg_post_op_is(post->op, CG_POST_PRODUCT);
    double value = cg_post_op_apply(post, x.value, y);
    if (is_at_limit(post->op, x)) return (estimate){value, 4 * unit * fabs(value)};
    double own = 4 * (fabs(value) + fabs(is_product ? value : y));
    if (cg_post_op_is(post->op, CG_POST_CURVED)) own += 16 * (1 + fabs(x.value));
    // A constant term, such as q of `linear`, is rounded too, and may cancel against the rest.
    if (cg_post_op_parameters(post->op) == 2) own += 4 * fabs(cg_post_op_apply(post, 0, 0));
    double flushed = is_product && unit == 0x1p-24 ? 0x1p-126 : 0; // f32's subnormals
    return (estimate){value, cg_post_op_slope(post, y) * x.error + unit * own + flushed};
}

static estimate combine(clgemm_post_op op, estimate x, double y, double unit) {
    return after(&(cg_post_op){.op = op}, x, y, unit);
}

// Whether every step after the sum is exact too.
static bool stays_integer(const tool_model *model) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        if (!is_integer_or_absent(model, slot)) return false;
    for (int i = 0; i < model->post_count; i++)
        if (!cg_post_op_takes_integers(model->post[i].op)) return false;
    return !model->gate && sums_exactly(model) && type_of(model, CLGEMM_D) == CLGEMM_S32 &&
           !has(model, CLGEMM_D_SCALE) && model->alpha == floor(model->alpha) &&
           model->beta == floor(model->beta) && model->rounding == CLGEMM_ROUND_NEAREST;
}

// In integers, only the reference rounds.
static double unit_of_epilogue(const tool_model *model) {
    return stays_integer(model) ? 0x1p-53 : tool_unit_roundoff(model);
}

// The value before the gate and the post-ops. `bias_at` is NULL where no bias is added.
static estimate begin(const tool_model *model, tool_terms terms, const int64_t *index,
                      const int64_t *bias_at) {
    double unit = unit_of_epilogue(model);
    estimate x = {0, 0};
    if (model->alpha != 0 &&
        terms.count > 0) // an empty sum takes no alpha, not even an infinite one
        x = (estimate){model->alpha * terms.sum,
                       fabs(model->alpha) *
                           (tool_sum_error(model, terms) + 4 * unit * fabs(terms.sum))};
    if (model->beta != 0)
        x = combine(CLGEMM_ADD, x, model->beta * tool_value_at(model, CLGEMM_C, index), unit);
    if (has(model, CLGEMM_BIAS) && bias_at)
        x = combine(CLGEMM_ADD, x, tool_value_at(model, CLGEMM_BIAS, bias_at), unit);
    return x;
}

static estimate begin_located(const tool_model *model, const tool_sources *sources,
                              const int64_t *index) {
    tool_terms terms = {0};
    if (sources->has_matrix && sources->has_row && tool_model_depth(model) > 0)
        tool_operation_of(model)->add_located(model, sources, &terms);
    return begin(model, terms, index, sources->has_matrix ? sources->in_b : NULL);
}

static estimate gated(const tool_model *model, tool_sources sources, const int64_t *index) {
    double unit = tool_unit_roundoff(model);
    estimate gate =
        after(&(cg_post_op){.op = model->gate}, begin_located(model, &sources, index), 0, unit);
    sources.in_b[model->rank - 3] = 1;
    estimate up = begin_located(model, &sources, index);
    estimate x = combine(CLGEMM_MUL, gate, up.value, unit);
    x.error += up.error * (fabs(gate.value) + gate.error) + 0x1p-24 * fabs(x.value);
    return x;
}

static estimate finish(const tool_model *model, estimate x, const int64_t *index) {
    double unit = unit_of_epilogue(model);
    for (int i = 0; i < model->post_count; i++) {
        int slot = TOOL_POST_SLOT + i;
        x = after(&model->post[i], x, has(model, slot) ? tool_value_at(model, slot, index) : 0,
                  unit);
    }
    if (has(model, CLGEMM_D_SCALE))
        x = combine(CLGEMM_DIV, x, tool_value_at(model, CLGEMM_D_SCALE, index), unit);
    if (has(model, CLGEMM_D_ZERO))
        x = combine(CLGEMM_ADD, x, tool_value_at(model, CLGEMM_D_ZERO, index), unit);
    return x;
}

// The distance between the type's values around `value`.
static double spacing_at(clgemm_type type, double value) {
    const cg_type_info *facts = cg_type(type);
    if (facts->is_integer) return 1;
    return exp2(fmax(logb(value), facts->min_exponent) - facts->fraction_bits);
}

tool_expected tool_reference(const tool_model *model, int slot, const int64_t *index) {
    const tool_operation *operation = tool_operation_of(model);
    if (operation->reference) return operation->reference(model, slot, index);
    estimate x;
    if (slot == CLGEMM_D && operation->locate) {
        tool_sources sources = operation->locate(model, index);
        if (!sources.is_written) return (tool_expected){0, 1, -1};
        x = model->gate ? gated(model, sources, index) : begin_located(model, &sources, index);
    } else {
        tool_terms terms = tool_terms_of(model, slot, index);
        x = slot == CLGEMM_D ? begin(model, terms, index, index)
                             : (estimate){terms.sum, tool_sum_error(model, terms)};
    }
    clgemm_type type = type_of(model, slot);
    if (slot == CLGEMM_D) x = finish(model, x, index);
    if (slot == CLGEMM_D && model->rounding == CLGEMM_ROUND_STOCHASTIC)
        x.error += spacing_at(type, fabs(x.value) + x.error) / 2;
    if (!isfinite(x.value)) x.error = 0;
    if (isnan(x.error)) x.error = (double)INFINITY;
    return (tool_expected){x.value, tool_round_to(type, x.value - x.error),
                           tool_round_to(type, x.value + x.error)};
}
