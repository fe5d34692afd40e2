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
    if (model->math & (CLGEMM_MATH_TF32 | CLGEMM_MATH_F16)) return error + 0x1p-11;
    return model->math & CLGEMM_MATH_TF32X3 ? error + 0x1p-20 : error;
}

static bool is_fp8(clgemm_type type) { return type == CLGEMM_E4M3 || type == CLGEMM_E5M2; }

// Each addition errs by a unit of its partial sum. With any data, no partial sum exceeds the sum of
// magnitudes and the errors add up. With random signs, partial sums stay within a few standard
// deviations, and errors add up as a random walk, but for the drift of matrix units that truncate.
static double roundings_of(const tool_model *model, double additions) {
    return model->is_random ? 4 * sqrt(additions) + additions / 2 : 2 * additions;
}

static double sum_error(const tool_model *model, tool_terms terms) {
    enum { BLOCK = 4096, BESIDE_A_BLOCK = 64 };
    if (sums_exactly(model)) return 0;
    // Kernels add in blocks, so the error stops growing with the length of the sum.
    double additions = fmin(terms.count, BLOCK);
    if (!model->is_random || terms.count > BLOCK) additions += BESIDE_A_BLOCK;
    double relative = unit_of(model) * roundings_of(model, additions) +
                      factor_error(model, CLGEMM_A) + factor_error(model, CLGEMM_B);
    // Matrix units add a step's fp8 products in 14 bits.
    if (is_fp8(type_of(model, CLGEMM_A)) && is_fp8(type_of(model, CLGEMM_B)))
        relative += model->is_random ? 0x1p-10 : 0x1p-9;
    if (model->math & CLGEMM_MATH_RELAXED) relative += 0x1p-14 * roundings_of(model, terms.count);
    double likely = fabs(terms.sum) + 4 * sqrt(terms.squares);
    return relative * (model->is_random ? fmin(terms.magnitudes, likely) : terms.magnitudes);
}

static double logistic(double x) { return 1 / (1 + exp(-x)); }

// Whether the function is x times a gate, which closes as x falls.
static bool is_gated(clgemm_post_op op) {
    return op == CLGEMM_GELU || op == CLGEMM_GELU_TANH || op == CLGEMM_SILU ||
           op == CLGEMM_HARD_SWISH;
}

static double apply(const tool_post_op *post, double x, double y) {
    const double root_of_two_over_pi = 0.7978845608028654;
    if (isnan(x)) return x;
    if (is_gated(post->op) && x == -HUGE_VAL) return 0;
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

// Far enough out, an activation gives its limit, whatever the error of x.
static bool is_at_limit(clgemm_post_op op, estimate x) {
    return isinf(x.value) || (is_gated(op) && op != CLGEMM_SILU && x.value + x.error < -99);
}

static estimate after(const tool_post_op *post, estimate x, double y, double unit) {
    bool is_curved = post->op >= CLGEMM_GELU && post->op <= CLGEMM_HARD_SWISH;
    bool is_product = post->op == CLGEMM_MUL || post->op == CLGEMM_DIV || post->op == CLGEMM_PRELU;
    double value = apply(post, x.value, y);
    if (is_at_limit(post->op, x)) return (estimate){value, 4 * unit * fabs(value)};
    double own = 4 * (fabs(value) + fabs(is_product ? value : y));
    if (is_curved) own += 16 * (1 + fabs(x.value));
    if (post->op == CLGEMM_LINEAR) own += 4 * fabs(post->q);
    double flushed = is_product && unit == 0x1p-24 ? 0x1p-126 : 0; // f32's subnormals
    return (estimate){value, steepest_slope(post, y) * x.error + unit * own + flushed};
}

static estimate combine(clgemm_post_op op, estimate x, double y, double unit) {
    return after(&(tool_post_op){.op = op}, x, y, unit);
}

// Whether every step after the sum is exact too.
static bool stays_integer(const tool_model *model) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        if (!is_integer_or_absent(model, slot)) return false;
    for (int i = 0; i < model->post_count; i++) {
        clgemm_post_op op = model->post[i].op;
        if (op != CLGEMM_RELU && op != CLGEMM_ADD && op != CLGEMM_SUB && op != CLGEMM_MIN &&
            op != CLGEMM_MAX)
            return false;
    }
    return sums_exactly(model) && type_of(model, CLGEMM_D) == CLGEMM_S32 &&
           !has(model, CLGEMM_D_SCALE) && model->alpha == floor(model->alpha) &&
           model->beta == floor(model->beta) && model->rounding == CLGEMM_ROUND_NEAREST;
}

static estimate finish(const tool_model *model, estimate x, const int64_t *index) {
    double unit = stays_integer(model) ? 0x1p-53 : unit_of(model); // the reference's own
    if (tool_model_depth(model) > 0) // an empty sum takes no alpha, not even an infinite one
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
        x = combine(CLGEMM_DIV, x, tool_value_at(model, CLGEMM_D_SCALE, index), unit);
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
