#include "call.h"

#define ASSERT_DNNL(expression) ck_assert_int_eq(expression, dnnl_success)

call call_begin(void) {
    call c = {0};
    ASSERT_DNNL(dnnl_engine_create(&c.engine, dnnl_cpu, 0));
    ASSERT_DNNL(dnnl_primitive_attr_create(&c.attributes));
    ASSERT_DNNL(dnnl_post_ops_create(&c.post_ops));
    return c;
}

void call_end(call *c) {
    for (int i = 0; i < c->arg_count; i++) dnnl_memory_destroy(c->args[i].memory);
    dnnl_post_ops_destroy(c->post_ops);
    dnnl_primitive_attr_destroy(c->attributes);
    dnnl_engine_destroy(c->engine);
}

/* Its other types need instructions that a processor may lack. */
static clgemm_type widened(clgemm_type type) {
    if (type == CLGEMM_S4 || type == CLGEMM_U4) return CLGEMM_S8;
    return is_integer(type) ? type : CLGEMM_F32;
}

static dnnl_memory_t create_memory(const call *c, const tensor *t) {
    static const dnnl_data_type_t types[] = {[CLGEMM_F32] = dnnl_f32,
                                             [CLGEMM_S8] = dnnl_s8,
                                             [CLGEMM_U8] = dnnl_u8,
                                             [CLGEMM_S32] = dnnl_s32};
    dnnl_data_type_t type = types[widened(t->type)];
    dnnl_dims_t sizes = {0};
    memcpy(sizes, t->sizes, sizeof t->sizes);
    dnnl_memory_desc_t described;
    dnnl_memory_t memory = NULL;
    void *allocate = DNNL_MEMORY_ALLOCATE; // NOLINT(performance-no-int-to-ptr): oneDNN's constant
#if DNNL_VERSION_MAJOR < 3
    ASSERT_DNNL(dnnl_memory_desc_init_by_strides(&described, t->rank, sizes, type, NULL));
    ASSERT_DNNL(dnnl_memory_create(&memory, &described, c->engine, allocate));
#else
    ASSERT_DNNL(dnnl_memory_desc_create_with_strides(&described, t->rank, sizes, type, NULL));
    ASSERT_DNNL(dnnl_memory_create(&memory, described, c->engine, allocate));
    dnnl_memory_desc_destroy(described);
#endif
    return memory;
}

static void *data_of(dnnl_memory_t memory) {
    void *data = NULL;
    ASSERT_DNNL(dnnl_memory_get_data_handle(memory, &data));
    return data;
}

layout call_bind(call *c, int arg, const tensor *t) {
    ck_assert_int_lt(c->arg_count, MAX_CALL_ARGS);
    dnnl_memory_t memory = create_memory(c, t);
    c->args[c->arg_count++] = (dnnl_exec_arg_t){arg, memory};
    ASSERT_OK(clgemm_encode(widened(t->type), t->values, t->count, data_of(memory), 0));
    layout bound = NULL;
    ASSERT_DNNL(dnnl_memory_get_memory_desc(memory, &bound));
    return bound;
}

void call_read(const call *c, int arg, tensor *t) {
    int at = 0;
    while (c->args[at].arg != arg) ck_assert_int_lt(++at, c->arg_count);
    ASSERT_OK(clgemm_decode(widened(t->type), data_of(c->args[at].memory), 0, t->count, t->values));
    for (size_t i = 0; i < t->count; i++) t->values[i] = rounded_to(t->type, t->values[i]);
}

static void bind_list(call *c, int arg, clgemm_type type, const tensor *t) {
    tensor list = {type, .rank = 1, .sizes = {(int64_t)t->count}, .count = t->count};
    list.values = t->values;
    call_bind(c, arg, &list);
}

void call_scale(call *c, const tensor *scales, int weights_mask, int output_mask) {
    int mask = scales->count == 1 ? 0 : (DNNL_VERSION_MAJOR < 3 ? output_mask : weights_mask);
#if DNNL_VERSION_MAJOR < 3
    bind_list(c, DNNL_ARG_ATTR_OUTPUT_SCALES, CLGEMM_F32, scales);
    const float *bound = data_of(c->args[c->arg_count - 1].memory);
    ASSERT_DNNL(dnnl_primitive_attr_set_output_scales(c->attributes, (dnnl_dim_t)scales->count,
                                                      mask, bound));
#else
    bind_list(c, DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS, CLGEMM_F32, scales);
    ASSERT_DNNL(dnnl_primitive_attr_set_scales_mask(c->attributes, DNNL_ARG_WEIGHTS, mask));
#endif
}

void call_zero_point(call *c, int arg, const tensor *zero) {
    ck_assert_uint_eq(zero->count, 1);
    bind_list(c, DNNL_ARG_ATTR_ZERO_POINTS | arg, CLGEMM_S32, zero);
#if DNNL_VERSION_MAJOR < 3
    ASSERT_DNNL(dnnl_primitive_attr_set_zero_points(c->attributes, arg, 1, 0,
                                                    &(int32_t){DNNL_RUNTIME_S32_VAL}));
#else
    ASSERT_DNNL(dnnl_primitive_attr_set_zero_points_mask(c->attributes, arg, 0));
#endif
}

void call_append_sum(call *c, double beta) {
#if DNNL_VERSION_MAJOR < 3
    ASSERT_DNNL(dnnl_post_ops_append_sum(c->post_ops, (float)beta));
#else
    ASSERT_DNNL(dnnl_post_ops_append_sum(c->post_ops, (float)beta, 0, dnnl_data_type_undef));
#endif
}

void call_append_unary(call *c, dnnl_alg_kind_t kind, double p, double q) {
#if DNNL_VERSION_MAJOR < 3
    ASSERT_DNNL(dnnl_post_ops_append_eltwise(c->post_ops, 1, kind, (float)p, (float)q));
#else
    ASSERT_DNNL(dnnl_post_ops_append_eltwise(c->post_ops, kind, (float)p, (float)q));
#endif
}

static int next_post_op(const call *c) {
    return DNNL_ARG_ATTR_MULTIPLE_POST_OP(dnnl_post_ops_len(c->post_ops));
}

void call_append_binary(call *c, dnnl_alg_kind_t kind, const tensor *operand) {
    layout bound = call_bind(c, next_post_op(c) | DNNL_ARG_SRC_1, operand);
    ASSERT_DNNL(dnnl_post_ops_append_binary(c->post_ops, kind, bound));
}

void call_append_prelu(call *c, const tensor *slopes) {
    int mask = 0;
    for (int d = 0; d < slopes->rank; d++) mask |= (slopes->sizes[d] > 1) << d;
    call_bind(c, next_post_op(c) | DNNL_ARG_WEIGHTS, slopes);
    ASSERT_DNNL(dnnl_post_ops_append_prelu(c->post_ops, mask));
}

static void execute(const call *c, dnnl_primitive_desc_t chosen) {
    dnnl_primitive_t primitive = NULL;
    dnnl_stream_t stream = NULL;
    ASSERT_DNNL(dnnl_primitive_create(&primitive, chosen));
    ASSERT_DNNL(dnnl_stream_create(&stream, c->engine, dnnl_stream_default_flags));
    ASSERT_DNNL(dnnl_primitive_execute(primitive, stream, c->arg_count, c->args));
    ASSERT_DNNL(dnnl_stream_wait(stream));
    dnnl_stream_destroy(stream);
    dnnl_primitive_destroy(primitive);
    dnnl_primitive_desc_destroy(chosen);
}

void call_matmul(call *c, layout a, layout b, layout d) {
    dnnl_primitive_desc_t chosen = NULL;
    ASSERT_DNNL(dnnl_primitive_attr_set_post_ops(c->attributes, c->post_ops));
#if DNNL_VERSION_MAJOR < 3
    dnnl_matmul_desc_t wanted;
    ASSERT_DNNL(dnnl_matmul_desc_init(&wanted, a, b, NULL, d));
    ASSERT_DNNL(dnnl_primitive_desc_create(&chosen, &wanted, c->attributes, c->engine, NULL));
#else
    ASSERT_DNNL(
        dnnl_matmul_primitive_desc_create(&chosen, c->engine, a, b, NULL, d, c->attributes));
#endif
    execute(c, chosen);
}

#define GEOMETRY(g) (g)->strides, (g)->dilations, (g)->pad_begin, (g)->pad_end

static dnnl_primitive_desc_t choose(const call *c, clgemm_operation pass, layout x, layout w,
                                    layout y, layout bias, const geometry *g) {
    const dnnl_alg_kind_t direct = dnnl_convolution_direct;
    dnnl_primitive_desc_t chosen = NULL;
    dnnl_primitive_desc_t forward =
        pass == CLGEMM_CONV_FORWARD ? NULL : choose(c, CLGEMM_CONV_FORWARD, x, w, y, NULL, g);
#if DNNL_VERSION_MAJOR < 3
    dnnl_convolution_desc_t wanted;
    if (pass == CLGEMM_CONV_FORWARD)
        ASSERT_DNNL(dnnl_dilated_convolution_forward_desc_init(&wanted, dnnl_forward, direct, x, w,
                                                               NULL, y, GEOMETRY(g)));
    else if (pass == CLGEMM_CONV_DATA)
        ASSERT_DNNL(dnnl_dilated_convolution_backward_data_desc_init(&wanted, direct, x, w, y,
                                                                     GEOMETRY(g)));
    else
        ASSERT_DNNL(dnnl_dilated_convolution_backward_weights_desc_init(&wanted, direct, x, w, bias,
                                                                        y, GEOMETRY(g)));
    ASSERT_DNNL(dnnl_primitive_desc_create(&chosen, &wanted, c->attributes, c->engine, forward));
#else
    if (pass == CLGEMM_CONV_FORWARD)
        ASSERT_DNNL(dnnl_convolution_forward_primitive_desc_create(
            &chosen, c->engine, dnnl_forward, direct, x, w, NULL, y, GEOMETRY(g), c->attributes));
    else if (pass == CLGEMM_CONV_DATA)
        ASSERT_DNNL(dnnl_convolution_backward_data_primitive_desc_create(
            &chosen, c->engine, direct, x, w, y, GEOMETRY(g), forward, c->attributes));
    else
        ASSERT_DNNL(dnnl_convolution_backward_weights_primitive_desc_create(
            &chosen, c->engine, direct, x, w, bias, y, GEOMETRY(g), forward, c->attributes));
#endif
    if (forward) dnnl_primitive_desc_destroy(forward);
    return chosen;
}

void call_convolution(call *c, clgemm_operation pass, layout x, layout w, layout y,
                      layout bias_gradient, const geometry *g) {
    ASSERT_DNNL(dnnl_primitive_attr_set_post_ops(c->attributes, c->post_ops));
    execute(c, choose(c, pass, x, w, y, bias_gradient, g));
}
