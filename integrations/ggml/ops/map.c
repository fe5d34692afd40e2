// Elementwise operations and gates.
#include "ops/walk.h"

static const Kernel MAP = {"map", {"out", "x", "y"}, sizeof(Scalars), false};

// Expressions for cl/map.cl, in which p and q are the node's parameters.
static const char *const expressions[GGML_OP_COUNT] = {
    [GGML_OP_ADD] = "x + y",
    [GGML_OP_SUB] = "x - y",
    [GGML_OP_MUL] = "x * y",
    [GGML_OP_DIV] = "x / y",
    [GGML_OP_SQR] = "x * x",
    [GGML_OP_SQRT] = "sqrt(x)",
    [GGML_OP_LOG] = "log(x)",
    [GGML_OP_SIN] = "sin(x)",
    [GGML_OP_COS] = "cos(x)",
    [GGML_OP_SCALE] = "p * x + q",
    [GGML_OP_CLAMP] = "x < p ? p : x > q ? q : x",
    [GGML_OP_LEAKY_RELU] = "x < 0 ? p * x : x",
    [GGML_OP_FILL] = "p",
};

static const char *const activations[GGML_UNARY_OP_COUNT] = {
    [GGML_UNARY_OP_ABS] = "fabs(x)",
    [GGML_UNARY_OP_SGN] = "(x > 0) - (x < 0)",
    [GGML_UNARY_OP_NEG] = "-x",
    [GGML_UNARY_OP_STEP] = "x > 0",
    [GGML_UNARY_OP_TANH] = "tanh(x)",
    [GGML_UNARY_OP_ELU] = "x > 0 ? x : expm1(x)",
    [GGML_UNARY_OP_RELU] = "fmax(x, 0)",
    [GGML_UNARY_OP_SIGMOID] = "sigmoid(x)",
    [GGML_UNARY_OP_GELU] = "gelu(x)",
    [GGML_UNARY_OP_GELU_ERF] = "gelu_erf(x)",
    [GGML_UNARY_OP_GELU_QUICK] = "gelu_quick(x)",
    [GGML_UNARY_OP_SILU] = "silu(x)",
    [GGML_UNARY_OP_HARDSWISH] = "x * hard_sigmoid(x)",
    [GGML_UNARY_OP_HARDSIGMOID] = "hard_sigmoid(x)",
    [GGML_UNARY_OP_EXP] = "exp(x)",
    [GGML_UNARY_OP_SOFTPLUS] = "fmax(x, 0) + log1p(exp(-fabs(x)))",
};

static const char *const gates[GGML_GLU_OP_COUNT] = {
    [GGML_GLU_OP_REGLU] = "fmax(x, 0) * y",
    [GGML_GLU_OP_GEGLU] = "gelu(x) * y",
    [GGML_GLU_OP_GEGLU_ERF] = "gelu_erf(x) * y",
    [GGML_GLU_OP_GEGLU_QUICK] = "gelu_quick(x) * y",
    [GGML_GLU_OP_SWIGLU] = "silu(x) * y",
    [GGML_GLU_OP_SWIGLU_CLAMP] = "silu(fmin(x, q)) * clamp(y, -q, q)",
    [GGML_GLU_OP_SWIGLU_OAI] = "fmin(x, q) * sigmoid(p * fmin(x, q)) * (clamp(y, -q, q) + 1)",
};

static const char *expression_of(const Tensor *node) {
    if (node->op == GGML_OP_UNARY) return activations[ggml_get_unary_op(node)];
    return node->op == GGML_OP_GLU ? gates[ggml_get_glu_op(node)] : expressions[node->op];
}

static bool can_map(const Tensor *node) {
    return expression_of(node) && is_float(node->type) && is_float(node->src[0]->type) &&
           (!node->src[1] || is_float(node->src[1]->type)) && fits_kernels(node);
}

Launch fill_launch(View to, float value) {
    return (Launch){&MAP,           expressions[GGML_OP_FILL], {to}, to.ne[0],
                    view_rows(&to), {.scalars = {value, 0}}};
}

static void record_map(Walk *walk, const Tensor *node) {
    enum { GATE_SWAPS = 1, GATE_SCALARS = 2 }; // places among the parameters
    View x = view_of(node->src[0]), y = view_of(node->src[1]);
    bool is_gate = node->op == GGML_OP_GLU;
    if (is_gate && !y.exists) { // the two are the halves of each row
        x.ne[0] = node->ne[0];
        y = x;
        View *second = ggml_get_op_params_i32(node, GATE_SWAPS) ? &x : &y;
        second->at.offset += (size_t)x.ne[0] * x.nb[0];
    }
    uint32_t first = is_gate ? GATE_SCALARS : 0;
    Scalars scalars = {ggml_get_op_params_f32(node, first),
                       ggml_get_op_params_f32(node, first + 1)};
    script_launch(walk->script, &(Launch){&MAP,
                                          expression_of(node),
                                          {view_of(node), x, y},
                                          node->ne[0],
                                          ggml_nrows(node),
                                          {.scalars = scalars}});
}

const Operation map_operation = {can_map, record_map};
