// Carries a value and a bound on its error through the sum, the post-ops and the last rounding.
#include "common/reference.h"

#include "common/terms.h"

#include <math.h>

typedef struct {
    double value, error;
} estimate;

static bool has(const tool_model *model, int slot) { return model->tensors[slot].type; }

static clgemm_type type_of(const tool_model *model, int slot) { return model->tensors[slot].type; }

static bool is_integer_or_absent(const tool_model *model, int slot) {
    return !has(model, slot) || tool_facts_of(type_of(model, slot))->is_integer;
}

// The relative error of one rounding in the arithmetic that the problem asks for.
static double unit_of(const tool_model *model) {
    bool is_double = type_of(model, CLGEMM_A) == CLGEMM_F64 ||
                     type_of(model, CLGEMM_B) == CLGEMM_F64 ||
                     type_of(model, CLGEMM_D) == CLGEMM_F64;
    return is_double ? 0x1p-52 : 0x1p-24; // in f64, the reference errs as much again
}

static bool is_quantised(const tool_model *model, int input) {
    return input == CLGEMM_A ? has(model, CLGEMM_A_SCALE) || has(model, CLGEMM_A_ZERO)
                             : has(model, CLGEMM_B_SCALE) || has(model, CLGEMM_B_ZERO);
}

static bool sums_exactly(const tool_model *model) {
    return is_integer_or_absent(model, CLGEMM_A) && is_integer_or_absent(model, CLGEMM_B) &&
           is_integer_or_absent(model, CLGEMM_A_ZERO) &&
           is_integer_or_absent(model, CLGEMM_B_ZERO) && !has(model, CLGEMM_A_SCALE) &&
           !has(model, CLGEMM_B_SCALE);
}

// The relative error with which an element may reach the multiplier.
static double factor_error(const tool_model *model, int input) {
    bool quantised = is_quantised(model, input);
    double error = quantised ? 2 * unit_of(model) : 0;
    if (unit_of(model) < 0x1p-24 || (!quantised && type_of(model, input) != CLGEMM_F32))
        return error;
    // Compressed weights are expanded in the type of the 16-bit activations that they meet.
    clgemm_type other = type_of(model, CLGEMM_A + CLGEMM_B - input);
    bool is_compressed = quantised && clgemm_type_bits(type_of(model, input)) <= 8;
    if (is_compressed && other == CLGEMM_BF16) return 0x1p-7;
    if (model->math & CLGEMM_MATH_BF16) return error + 0x1p-8;
    if (is_compressed && other == CLGEMM_F16) return 0x1p-10;
    if (model->math & (CLGEMM_MATH_TF32 | CLGEMM_MATH_F16)) return error + 0x1p-10;
    return model->math & CLGEMM_MATH_TF32X3 ? error + 0x1p-21 : error;
}

static bool is_fp8(clgemm_type type) { return type == CLGEMM_E4M3 || type == CLGEMM_E5M2; }

static double largest_factor(const tool_model *model, int input, int zero) {
    clgemm_type type = type_of(model, zero);
    return type && type != type_of(model, input) && type != CLGEMM_S32 ? UINT8_MAX - INT8_MIN
                                                                       : UINT8_MAX;
}

// Each addition errs by a unit of its partial sum. With any data, no partial sum exceeds the sum of
// magnitudes and the errors add up. With random signs, partial sums stay within a few standard
// deviations, and errors add up as a random walk, but for the drift of matrix units that truncate.
static double sum_error(const tool_model *model, tool_terms terms) {
    // Longer integer sums might overflow, so they are kept in f32 unless the result is s32.
    bool stays_whole = terms.count * largest_factor(model, CLGEMM_A, CLGEMM_A_ZERO) *
                               largest_factor(model, CLGEMM_B, CLGEMM_B_ZERO) <=
                           INT32_MAX ||
                       type_of(model, CLGEMM_D) == CLGEMM_S32;
    if (sums_exactly(model) && stays_whole) return 0;
    double partial = terms.magnitudes;
    double roundings = 2 * terms.count;
    if (model->is_random) {
        partial = fmin(partial, fabs(terms.sum) + 4 * sqrt(terms.squares));
        roundings = 4 * sqrt(terms.count) + terms.count / 2;
    }
    double relative =
        unit_of(model) * roundings + factor_error(model, CLGEMM_A) + factor_error(model, CLGEMM_B);
    // Matrix units add a step's fp8 products in 14 bits.
    if (is_fp8(type_of(model, CLGEMM_A)) && is_fp8(type_of(model, CLGEMM_B))) relative += 0x1p-10;
    if (model->math & CLGEMM_MATH_RELAXED) relative += 0x1p-11 * roundings / 8;
    return relative * partial;
}

static double logistic(double x) { return 1 / (1 + exp(-x)); }

static double apply(const tool_post_op *post, double x, double y) {
    const double root_of_two_over_pi = 0.7978845608028654;
    if (isnan(x)) return x;
    switch (post->op) {
    case CLGEMM_RELU: return fmax(x, 0);
    case CLGEMM_LEAKY_RELU: return x < 0 ? post->p * x : x;
    case CLGEMM_GELU: return x * (1 + erf(x / sqrt(2))) / 2;
    case CLGEMM_GELU_TANH:
        return x * (1 + tanh(root_of_two_over_pi * (x + 0.044715 * x * x * x))) / 2;
    case CLGEMM_SILU: return x * logistic(x);
    case CLGEMM_SIGMOID: return logistic(x);
    case CLGEMM_TANH: return tanh(x);
    case CLGEMM_CLIP: return fmin(fmax(x, post->p), post->q);
    case CLGEMM_HARD_SWISH: return x * fmin(fmax(x + 3, 0), 6) / 6;
    case CLGEMM_LINEAR: return post->p * x + post->q;
    case CLGEMM_ADD: return x + y;
    case CLGEMM_SUB: return x - y;
    case CLGEMM_MUL: return x * y;
    case CLGEMM_DIV: return x / y;
    case CLGEMM_MIN: return x < y ? x : y;
    case CLGEMM_MAX: return x > y ? x : y;
    case CLGEMM_PRELU: return x < 0 ? y * x : x;
    }
    return x;
}

// The most that the function magnifies an error in x.
static double steepest_slope(const tool_post_op *post, double y) {
    switch (post->op) {
    case CLGEMM_GELU:
    case CLGEMM_GELU_TANH:
    case CLGEMM_SILU: return 1.13;
    case CLGEMM_HARD_SWISH: return 1.5;
    case CLGEMM_SIGMOID: return 0.25;
    case CLGEMM_LEAKY_RELU: return fmax(fabs(post->p), 1);
    case CLGEMM_PRELU: return fmax(fabs(y), 1);
    case CLGEMM_LINEAR: return fabs(post->p);
    case CLGEMM_MUL: return fabs(y);
    case CLGEMM_DIV: return 1 / fabs(y);
    default: return 1;
    }
}

static estimate after(const tool_post_op *post, estimate x, double y, double unit) {
    bool is_curved = post->op >= CLGEMM_GELU && post->op <= CLGEMM_HARD_SWISH;
    double value = apply(post, x.value, y);
    double own = 4 * (fabs(value) + fabs(y)) + (is_curved ? 16 * (1 + fabs(x.value)) : 0);
    if (post->op == CLGEMM_LINEAR) own += 4 * fabs(post->q);
    return (estimate){value, steepest_slope(post, y) * x.error + unit * own};
}

static estimate combine(clgemm_post_op op, estimate x, double y, double unit) {
    return after(&(tool_post_op){.op = op}, x, y, unit);
}

static bool stays_integer(const tool_model *model) {
    return sums_exactly(model) && type_of(model, CLGEMM_D) == CLGEMM_S32 && model->alpha == 1 &&
           model->beta == 0 && !has(model, CLGEMM_BIAS) && model->post_count == 0;
}

static estimate finish(const tool_model *model, estimate x, const int64_t *index) {
    double unit = unit_of(model);
    if (!stays_integer(model))
        x = (estimate){model->alpha * x.value,
                       fabs(model->alpha) * (x.error + 4 * unit * fabs(x.value))};
    if (model->beta != 0)
        x = combine(CLGEMM_ADD, x, model->beta * tool_value_at(model, CLGEMM_C, index), unit);
    if (has(model, CLGEMM_BIAS))
        x = combine(CLGEMM_ADD, x, tool_value_at(model, CLGEMM_BIAS, index), unit);
    for (int i = 0; i < model->post_count; i++) {
        int slot = TOOL_POST_SLOT + i;
        x = after(&model->post[i], x, has(model, slot) ? tool_value_at(model, slot, index) : 0,
                  unit);
    }
    if (has(model, CLGEMM_D_SCALE))
        x = combine(CLGEMM_MUL, x, 1 / tool_value_at(model, CLGEMM_D_SCALE, index), unit);
    if (has(model, CLGEMM_D_ZERO))
        x = combine(CLGEMM_ADD, x, tool_value_at(model, CLGEMM_D_ZERO, index), unit);
    return x;
}

// The distance between the type's values around `value`.
static double spacing_at(clgemm_type type, double value) {
    const tool_type_facts *facts = tool_facts_of(type);
    if (facts->is_integer) return 1;
    return exp2(fmax(logb(value), facts->min_exponent) - facts->fraction_bits);
}

tool_expected tool_reference(const tool_model *model, int slot, const int64_t *index) {
    estimate x = {0, 0};
    if (slot != CLGEMM_D || model->alpha != 0) {
        tool_terms terms = tool_terms_of(model, slot, index);
        x = (estimate){terms.sum, sum_error(model, terms)};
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
