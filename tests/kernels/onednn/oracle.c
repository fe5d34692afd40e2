#include "oracle.h"

#include "call.h"

static void append_post_op(call *c, const trial *t, int position) {
    static const dnnl_alg_kind_t kinds[] = {
        [CLGEMM_RELU] = dnnl_eltwise_relu,     [CLGEMM_LEAKY_RELU] = dnnl_eltwise_relu,
        [CLGEMM_GELU] = dnnl_eltwise_gelu_erf, [CLGEMM_GELU_TANH] = dnnl_eltwise_gelu_tanh,
        [CLGEMM_TANH] = dnnl_eltwise_tanh,     [CLGEMM_SIGMOID] = dnnl_eltwise_logistic,
        [CLGEMM_CLIP] = dnnl_eltwise_clip,     [CLGEMM_LINEAR] = dnnl_eltwise_linear,
        [CLGEMM_ADD] = dnnl_binary_add,        [CLGEMM_SUB] = dnnl_binary_sub,
        [CLGEMM_MUL] = dnnl_binary_mul,        [CLGEMM_DIV] = dnnl_binary_div,
        [CLGEMM_MIN] = dnnl_binary_min,        [CLGEMM_MAX] = dnnl_binary_max};
    clgemm_post_op op = CLGEMM_RELU;
    double p = 0;
    double q = 0;
    ASSERT_OK(clgemm_problem_get_post_op(t->problem, position, &op, &p, &q));
    const tensor *operand = &t->of[CLGEMM_POST_OPERAND + position];
    if (op == CLGEMM_SILU)
        call_append_unary(c, dnnl_eltwise_swish, 1, 0);
    else if (op == CLGEMM_HARD_SWISH)
        call_append_unary(c, dnnl_eltwise_hardswish, 1.0 / 6, 0.5);
    else if (op == CLGEMM_PRELU)
        call_append_prelu(c, operand);
    else if (operand->type)
        call_append_binary(c, kinds[op], operand);
    else
        call_append_unary(c, kinds[op], p, q);
}

/* Version 2 has one scale for the sums, so alpha and the scales of A and B are joined in it. */
static void set_scales(call *c, const trial *t, int weights_mask, int output_mask) {
    if (!t->of[CLGEMM_B_SCALE].type) {
        if (t->alpha != 1) call_append_unary(c, dnnl_eltwise_linear, t->alpha, 0);
        return;
    }
    tensor scales = tensor_create(t->problem, CLGEMM_B_SCALE);
    double common = t->alpha * (t->of[CLGEMM_A_SCALE].type ? t->of[CLGEMM_A_SCALE].values[0] : 1);
    for (size_t i = 0; i < scales.count; i++)
        scales.values[i] = common * t->of[CLGEMM_B_SCALE].values[i];
    call_scale(c, &scales, weights_mask, output_mask);
    tensor_destroy(&scales);
}

/* The two versions add their own bias at different places, so it goes in as a post-op. */
static void set_epilogue(call *c, trial *t) {
    static const int zero_points[][2] = {{CLGEMM_A_ZERO, DNNL_ARG_SRC},
                                         {CLGEMM_B_ZERO, DNNL_ARG_WEIGHTS},
                                         {CLGEMM_D_ZERO, DNNL_ARG_DST}};
    if (t->beta != 0) {
        tensor_set(&t->of[CLGEMM_D], t->of[CLGEMM_C].values);
        call_append_sum(c, t->beta);
    }
    if (t->of[CLGEMM_BIAS].type) call_append_binary(c, dnnl_binary_add, &t->of[CLGEMM_BIAS]);
    int links = 0;
    ASSERT_OK(clgemm_problem_get_post_op_count(t->problem, &links));
    for (int i = 0; i < links; i++) append_post_op(c, t, i);
    if (t->of[CLGEMM_D_SCALE].type) call_append_binary(c, dnnl_binary_div, &t->of[CLGEMM_D_SCALE]);
    for (int i = 0; i < LENGTH(zero_points); i++)
        if (t->of[zero_points[i][0]].type)
            call_zero_point(c, zero_points[i][1], &t->of[zero_points[i][0]]);
}

static void multiply(call *c, trial *t) {
    int columns = 1 << (t->of[CLGEMM_D].rank - 1);
    set_scales(c, t, columns, columns);
    set_epilogue(c, t);
    layout a = call_bind(c, DNNL_ARG_SRC, &t->of[CLGEMM_A]);
    layout b = call_bind(c, DNNL_ARG_WEIGHTS, &t->of[CLGEMM_B]);
    call_matmul(c, a, b, call_bind(c, DNNL_ARG_DST, &t->of[CLGEMM_D]));
    call_read(c, DNNL_ARG_DST, &t->of[CLGEMM_D]);
}

/* oneDNN's filters have the group as their first dimension. */
static tensor grouped(tensor filters, int64_t groups) {
    memmove(filters.sizes + 1, filters.sizes, (size_t)filters.rank++ * sizeof *filters.sizes);
    filters.sizes[0] = groups;
    filters.sizes[1] /= groups;
    return filters;
}

static void convolve(call *c, trial *t, clgemm_operation pass) {
    enum { X, W, Y, TENSORS };
    static const struct {
        int roles[TENSORS], args[TENSORS], output;
    } passes[] = {[CLGEMM_CONV_FORWARD] = {{CLGEMM_A, CLGEMM_B, CLGEMM_D},
                                           {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST},
                                           DNNL_ARG_DST},
                  [CLGEMM_CONV_DATA] = {{CLGEMM_D, CLGEMM_B, CLGEMM_A},
                                        {DNNL_ARG_DIFF_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_DST},
                                        DNNL_ARG_DIFF_SRC},
                  [CLGEMM_CONV_WEIGHTS] = {{CLGEMM_A, CLGEMM_D, CLGEMM_B},
                                           {DNNL_ARG_SRC, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_DIFF_DST},
                                           DNNL_ARG_DIFF_WEIGHTS}};
    geometry g = {0};
    int dims = 0;
    int64_t groups = 1;
    ASSERT_OK(clgemm_problem_get_convolution(t->problem, &dims, g.strides, g.dilations, g.pad_begin,
                                             g.pad_end, &groups));
    for (int d = 0; d < dims; d++) g.dilations[d]--;
    set_scales(c, t, 1 << 0 | 1 << 1, 1 << 1);
    set_epilogue(c, t);

    layout bound[TENSORS];
    for (int i = 0; i < TENSORS; i++) {
        tensor each = t->of[passes[pass].roles[i]];
        if (i == W) each = grouped(each, groups);
        bound[i] = call_bind(c, passes[pass].args[i], &each);
    }
    tensor sums = t->of[CLGEMM_B_SUMS];
    sums.rank = 1;
    sums.sizes[0] = (int64_t)sums.count;
    layout bias_gradient = sums.type ? call_bind(c, DNNL_ARG_DIFF_BIAS, &sums) : NULL;
    call_convolution(c, pass, bound[X], bound[W], bound[Y], bias_gradient, &g);
    call_read(c, passes[pass].output, &t->of[CLGEMM_D]);
    if (sums.type) call_read(c, DNNL_ARG_DIFF_BIAS, &sums);
}

void oracle_run(trial *t) {
    clgemm_operation operation = CLGEMM_GEMM;
    ASSERT_OK(clgemm_problem_get_operation(t->problem, &operation));
    call c = call_begin();
    if (operation == CLGEMM_GEMM)
        multiply(&c, t);
    else
        convolve(&c, t, operation);
    call_end(&c);
}
