#include "ir/post_ops.h"

#include <math.h>

static double logistic(double x) { return 1 / (1 + exp(-x)); }

// The formulas share one signature, and most leave a parameter unused.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
static double relu(double x, double p, double q) { return fmax(x, 0); }
static double leaky_relu(double x, double p, double q) { return x < 0 ? p * x : x; }
static double gelu(double x, double p, double q) { return x * erfc(-x / sqrt(2)) / 2; }
static double gelu_tanh(double x, double p, double q) {
    const double root_of_two_over_pi = 0.7978845608028654;
    return x * (1 + tanh(root_of_two_over_pi * (x + 0.044715 * x * x * x))) / 2;
}
static double silu(double x, double p, double q) { return x * logistic(x); }
static double sigmoid(double x, double p, double q) { return logistic(x); }
static double hyperbolic_tangent(double x, double p, double q) { return tanh(x); }
static double clip(double x, double p, double q) { return fmin(fmax(x, p), q); }
static double hard_swish(double x, double p, double q) { return x * clip(x + 3, 0, 6) / 6; }
static double linear(double x, double p, double q) { return p * x + q; }
static double add(double x, double p, double q) { return x + p; }
static double subtract(double x, double p, double q) { return x - p; }
static double multiply(double x, double p, double q) { return x * p; }
static double divide(double x, double p, double q) { return x / p; }
static double minimum(double x, double p, double q) { return x < p ? x : p; }
static double maximum(double x, double p, double q) { return x > p ? x : p; }
// NOLINTEND(misc-unused-parameters)
#pragma GCC diagnostic pop

static double slope_of_product(double p) { return fabs(p); }
static double slope_of_quotient(double p) { return 1 / fabs(p); }
static double slope_of_leak(double p) { return fmax(fabs(p), 1); }

enum {
    GATE = CG_POST_CURVED | CG_POST_GATED,
    WHOLE_BINARY = CG_POST_BINARY | CG_POST_WHOLE,
};

static const cg_post_op_info post_ops[] = {
    [CLGEMM_RELU] = {{"relu"}, relu, .traits = CG_POST_WHOLE, .slope = 1},
    [CLGEMM_LEAKY_RELU] = {{"leaky_relu"}, leaky_relu, .parameters = 1, .slope_for = slope_of_leak},
    [CLGEMM_GELU] = {{"gelu", "gelu_erf"}, gelu, .traits = GATE | CG_POST_VANISHES, .slope = 1.13},
    [CLGEMM_GELU_TANH] = {{"gelu_tanh"},
                          gelu_tanh,
                          .traits = GATE | CG_POST_VANISHES,
                          .slope = 1.13},
    [CLGEMM_SILU] = {{"silu", "swish"}, silu, .traits = GATE, .slope = 1.13},
    [CLGEMM_SIGMOID] = {{"sigmoid"}, sigmoid, .traits = CG_POST_CURVED, .slope = 0.25},
    [CLGEMM_TANH] = {{"tanh"}, hyperbolic_tangent, .traits = CG_POST_CURVED, .slope = 1},
    [CLGEMM_CLIP] = {{"clip"}, clip, .parameters = 2, .slope = 1},
    [CLGEMM_HARD_SWISH] = {{"hard_swish", "hardswish"},
                           hard_swish,
                           .traits = GATE | CG_POST_VANISHES,
                           .slope = 1.5},
    [CLGEMM_LINEAR] = {{"linear"}, linear, .parameters = 2, .slope_for = slope_of_product},
    [CLGEMM_ADD] = {{"add"}, add, .traits = WHOLE_BINARY, .slope = 1},
    [CLGEMM_SUB] = {{"sub"}, subtract, .traits = WHOLE_BINARY, .slope = 1},
    [CLGEMM_MUL] = {{"mul"},
                    multiply,
                    .traits = WHOLE_BINARY | CG_POST_PRODUCT,
                    .slope_for = slope_of_product},
    [CLGEMM_DIV] = {{"div"},
                    divide,
                    .traits = CG_POST_BINARY | CG_POST_PRODUCT,
                    .slope_for = slope_of_quotient},
    [CLGEMM_MIN] = {{"min"}, minimum, .traits = WHOLE_BINARY, .slope = 1},
    [CLGEMM_MAX] = {{"max"}, maximum, .traits = WHOLE_BINARY, .slope = 1},
    [CLGEMM_PRELU] = {{"prelu"},
                      leaky_relu,
                      .traits = WHOLE_BINARY | CG_POST_PRODUCT,
                      .slope_for = slope_of_leak},
};
const int cg_post_op_end = CG_COUNT(post_ops);

const cg_post_op_info *cg_post_op_of(clgemm_post_op op) {
    return (int)op >= 0 && (int)op < cg_post_op_end && post_ops[op].formula ? &post_ops[op] : NULL;
}

const char *cg_post_op_name(clgemm_post_op op) {
    return cg_post_op_of(op) ? post_ops[op].names[0] : NULL;
}

static const char *const *names_of(int row) { return post_ops[row].names; }

clgemm_status cg_parse_post_op(cg_span text, clgemm_post_op *op) {
    int row = 0;
    CG_TRY(cg_parse_spelling(text, "post-op", names_of, cg_post_op_end, &row));
    *op = (clgemm_post_op)row;
    return CLGEMM_SUCCESS;
}

static double first_parameter(const cg_post_op *post, double y) {
    return cg_is_binary(post->op) ? y : post->p;
}

double cg_post_op_apply(const cg_post_op *post, double x, double y) {
    if (isnan(x)) return x;
    if (cg_post_op_is(post->op, CG_POST_GATED) && x == -HUGE_VAL) return 0;
    return cg_post_op_of(post->op)->formula(x, first_parameter(post, y), post->q);
}

double cg_post_op_slope(const cg_post_op *post, double y) {
    const cg_post_op_info *info = cg_post_op_of(post->op);
    return info->slope_for ? info->slope_for(first_parameter(post, y)) : info->slope;
}
