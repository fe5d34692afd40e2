#include "transformer.h"

#include "support/random.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>

enum { DIM = 64, HEADS = WIDTH / DIM, KEY_HEADS = 2, KEY_WIDTH = KEY_HEADS * DIM, HIDDEN = 512 };
enum { USED_EXPERTS = 2, KEY_PADDING = 32, MOST_NODES = 512 };

typedef struct ggml_tensor tensor;
typedef struct ggml_context context;

typedef struct {
    context *tensors, *caches;
    ggml_backend_buffer_t weights, memory;
    tensor *norm, *q, *k, *v, *out, *ffn_norm, *router, *gate, *down, *up, *keys, *values;
    tensor *q_bias, *k_bias, *v_bias, *q_norm, *k_norm;
} layer;

struct transformer {
    layer layers[LAYERS];
    ggml_backend_t backends[LAYERS + 1];
    int backend_count, length;
    ggml_backend_sched_t scheduler;
    context *nodes;
    struct ggml_cgraph *graph;
    tensor *in, *positions, *rows, *mask, *out;
};

static context *new_context(void) {
    size_t bytes = MOST_NODES * ggml_tensor_overhead() + ggml_graph_overhead();
    return ggml_init((struct ggml_init_params){.mem_size = bytes, .no_alloc = true});
}

static void randomise(tensor *weights, test_random *random) {
    int64_t count = ggml_nelements(weights), row = weights->ne[0];
    float *values = malloc((size_t)count * sizeof *values);
    void *stored = malloc(ggml_nbytes(weights));
    double limit = count == row ? 1.5 : 2 / sqrt((double)row);
    for (int64_t i = 0; i < count; i++) values[i] = (float)test_random_real(random, -limit, limit);
    ggml_quantize_chunk(weights->type, values, stored, 0, count / row, row, NULL);
    ggml_backend_tensor_set(weights, stored, 0, ggml_nbytes(weights));
    free(stored);
    free(values);
}

static void create_layer(layer *at, transformer_kind kind, ggml_backend_t backend,
                         test_random *random) {
    context *ctx = at->tensors = new_context();
    int matrices = kind.experts ? kind.experts : 1;
    at->norm = ggml_new_tensor_1d(ctx, GGML_TYPE_F32, WIDTH);
    at->q = ggml_new_tensor_2d(ctx, kind.weights, WIDTH, WIDTH);
    at->k = ggml_new_tensor_2d(ctx, kind.weights, WIDTH, KEY_WIDTH);
    at->v = ggml_new_tensor_2d(ctx, kind.is_like_qwen ? GGML_TYPE_Q5_0 : kind.weights, WIDTH,
                               KEY_WIDTH);
    if (kind.is_like_qwen) {
        at->q_bias = ggml_new_tensor_1d(ctx, GGML_TYPE_F32, WIDTH);
        at->k_bias = ggml_new_tensor_1d(ctx, GGML_TYPE_F32, KEY_WIDTH);
        at->v_bias = ggml_new_tensor_1d(ctx, GGML_TYPE_F32, KEY_WIDTH);
        at->q_norm = ggml_new_tensor_1d(ctx, GGML_TYPE_F32, DIM);
        at->k_norm = ggml_new_tensor_1d(ctx, GGML_TYPE_F32, DIM);
    }
    at->out = ggml_new_tensor_2d(ctx, kind.weights, WIDTH, WIDTH);
    at->ffn_norm = ggml_new_tensor_1d(ctx, GGML_TYPE_F32, WIDTH);
    if (kind.experts) at->router = ggml_new_tensor_2d(ctx, GGML_TYPE_F32, WIDTH, kind.experts);
    at->gate = ggml_new_tensor_3d(ctx, kind.weights, WIDTH, HIDDEN, matrices);
    at->down = ggml_new_tensor_3d(ctx, kind.weights, HIDDEN, WIDTH, matrices);
    at->up = ggml_new_tensor_3d(ctx, kind.has_mixed_up ? GGML_TYPE_F16 : kind.weights, WIDTH,
                                HIDDEN, matrices);
    at->weights = ggml_backend_alloc_ctx_tensors(ctx, backend);
    ggml_backend_buffer_set_usage(at->weights, GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
    for (tensor *each = ggml_get_first_tensor(ctx); each; each = ggml_get_next_tensor(ctx, each))
        randomise(each, random);

    at->caches = new_context();
    at->keys = ggml_new_tensor_2d(at->caches, kind.cache, KEY_WIDTH, CONTEXT);
    at->values = ggml_new_tensor_2d(at->caches, kind.cache, KEY_WIDTH, CONTEXT);
    at->memory = ggml_backend_alloc_ctx_tensors(at->caches, backend);
    ggml_backend_buffer_clear(at->memory, 0);
}

static tensor *normalised(context *ctx, tensor *x, tensor *weight) {
    return ggml_mul(ctx, ggml_rms_norm(ctx, x, 1e-5f), weight);
}

static tensor *heads_of(context *ctx, tensor *x, tensor *weights, tensor *bias, tensor *norm) {
    tensor *all = ggml_mul_mat(ctx, weights, x);
    if (bias) all = ggml_add(ctx, all, bias);
    tensor *heads = ggml_reshape_3d(ctx, all, DIM, weights->ne[1] / DIM, x->ne[1]);
    return norm ? normalised(ctx, heads, norm) : heads;
}

/* Stores the new tokens, and gives all that the mask covers. */
static tensor *cached(transformer *model, tensor *cache, tensor *heads) {
    context *ctx = model->nodes;
    tensor *rows = ggml_view_2d(ctx, heads, KEY_WIDTH, heads->ne[2], heads->nb[2], 0);
    ggml_build_forward_expand(model->graph, ggml_set_rows(ctx, cache, rows, model->rows));
    size_t head_bytes = ggml_row_size(cache->type, DIM);
    tensor *all =
        ggml_view_3d(ctx, cache, DIM, KEY_HEADS, model->mask->ne[0], head_bytes, cache->nb[1], 0);
    return ggml_permute(ctx, all, 0, 2, 1, 3);
}

static tensor *attention(transformer *model, const layer *at, tensor *x) {
    context *ctx = model->nodes;
    tensor *q = ggml_rope(ctx, heads_of(ctx, x, at->q, at->q_bias, at->q_norm), model->positions,
                          DIM, GGML_ROPE_TYPE_NEOX);
    tensor *k = ggml_rope(ctx, heads_of(ctx, x, at->k, at->k_bias, at->k_norm), model->positions,
                          DIM, GGML_ROPE_TYPE_NEOX);
    tensor *v = heads_of(ctx, x, at->v, at->v_bias, NULL);
    ggml_build_forward_expand(model->graph, q);
    ggml_build_forward_expand(model->graph, v);
    tensor *keys = cached(model, at->keys, k), *values = cached(model, at->values, v);
    tensor *out = ggml_flash_attn_ext(ctx, ggml_permute(ctx, q, 0, 2, 1, 3), keys, values,
                                      model->mask, 1 / sqrtf(DIM), 0, 0);
    return ggml_mul_mat(ctx, at->out, ggml_reshape_2d(ctx, out, WIDTH, x->ne[1]));
}

static tensor *dense(context *ctx, const layer *at, tensor *x) {
    tensor *up = ggml_mul_mat(ctx, at->up, x), *gate = ggml_mul_mat(ctx, at->gate, x);
    return ggml_mul_mat(ctx, at->down, ggml_swiglu_split(ctx, gate, up));
}

static tensor *mixture(transformer *model, const layer *at, tensor *x) {
    context *ctx = model->nodes;
    int64_t tokens = x->ne[1];
    /* The router reads the model's input, so that rounding cannot change its choice. */
    tensor *chances = ggml_soft_max(ctx, ggml_mul_mat(ctx, at->router, model->in));
    tensor *ids = ggml_argsort_top_k(ctx, chances, USED_EXPERTS);
    tensor *weights =
        ggml_get_rows(ctx, ggml_reshape_3d(ctx, chances, 1, chances->ne[0], tokens), ids);
    weights = ggml_reshape_2d(ctx, weights, USED_EXPERTS, tokens);
    weights = ggml_div(ctx, weights, ggml_sum_rows(ctx, weights));
    weights = ggml_reshape_3d(ctx, weights, 1, USED_EXPERTS, tokens);
    ggml_build_forward_expand(model->graph, weights);

    x = ggml_reshape_3d(ctx, x, WIDTH, 1, tokens);
    tensor *up = ggml_mul_mat_id(ctx, at->up, x, ids),
           *gate = ggml_mul_mat_id(ctx, at->gate, x, ids);
    tensor *all = ggml_mul_mat_id(ctx, at->down, ggml_swiglu_split(ctx, gate, up), ids);
    all = ggml_mul(ctx, all, weights);
    tensor *slots[USED_EXPERTS];
    for (size_t i = 0; i < USED_EXPERTS; i++) {
        slots[i] = ggml_view_2d(ctx, all, WIDTH, tokens, all->nb[2], i * all->nb[1]);
        ggml_build_forward_expand(model->graph, slots[i]);
    }
    return ggml_add(ctx, slots[0], slots[1]);
}

static tensor *new_input(context *ctx, enum ggml_type type, int columns, int rows) {
    tensor *input = ggml_new_tensor_2d(ctx, type, columns, rows);
    ggml_set_input(input);
    return input;
}

static void build_graph(transformer *model, int tokens, int keys) {
    ggml_backend_sched_reset(model->scheduler);
    ggml_free(model->nodes);
    context *ctx = model->nodes = new_context();
    model->graph = ggml_new_graph(ctx);
    model->positions = new_input(ctx, GGML_TYPE_I32, tokens, 1);
    model->rows = new_input(ctx, GGML_TYPE_I64, tokens, 1);
    model->mask = new_input(ctx, GGML_TYPE_F16, keys, tokens);
    tensor *x = model->in = new_input(ctx, GGML_TYPE_F32, WIDTH, tokens);
    for (const layer *at = model->layers; at < model->layers + LAYERS; at++) {
        x = ggml_add(ctx, attention(model, at, normalised(ctx, x, at->norm)), x);
        tensor *normal = normalised(ctx, x, at->ffn_norm);
        x = ggml_add(ctx, at->router ? mixture(model, at, normal) : dense(ctx, at, normal), x);
    }
    model->out = x;
    ggml_set_output(x);
    ggml_build_forward_expand(model->graph, x);
}

transformer *transformer_create(transformer_kind kind, ggml_backend_dev_t devices[LAYERS]) {
    transformer *model = calloc(1, sizeof *model);
    test_random random = {1};
    for (int i = 0; i < LAYERS; i++) {
        if (i == 0 || devices[i] != devices[i - 1])
            model->backends[model->backend_count++] = ggml_backend_dev_init(devices[i], NULL);
        create_layer(&model->layers[i], kind, model->backends[model->backend_count - 1], &random);
    }
    if (ggml_backend_dev_type(devices[LAYERS - 1]) != GGML_BACKEND_DEVICE_TYPE_CPU)
        model->backends[model->backend_count++] =
            ggml_backend_init_by_type(GGML_BACKEND_DEVICE_TYPE_CPU, NULL);
    model->scheduler = ggml_backend_sched_new(model->backends, NULL, model->backend_count,
                                              MOST_NODES, false, true);
    build_graph(model, MOST_TOKENS, CONTEXT);
    ck_assert(ggml_backend_sched_reserve(model->scheduler, model->graph));
    return model;
}

void transformer_destroy(transformer *model) {
    ggml_backend_sched_free(model->scheduler);
    ggml_free(model->nodes);
    for (layer *at = model->layers; at < model->layers + LAYERS; at++) {
        ggml_backend_buffer_free(at->weights);
        ggml_backend_buffer_free(at->memory);
        ggml_free(at->tensors);
        ggml_free(at->caches);
    }
    for (int i = 0; i < model->backend_count; i++) ggml_backend_free(model->backends[i]);
    free(model);
}

static void set_places(transformer *model, int count, int keys) {
    static ggml_fp16_t mask[MOST_TOKENS * CONTEXT];
    int32_t positions[MOST_TOKENS];
    int64_t rows[MOST_TOKENS];
    for (int i = 0; i < count; i++) {
        rows[i] = positions[i] = model->length + i;
        for (int key = 0; key < keys; key++)
            mask[i * keys + key] = ggml_fp32_to_fp16(key <= positions[i] ? 0 : -INFINITY);
    }
    ggml_backend_tensor_set(model->positions, positions, 0, ggml_nbytes(model->positions));
    ggml_backend_tensor_set(model->rows, rows, 0, ggml_nbytes(model->rows));
    ggml_backend_tensor_set(model->mask, mask, 0, ggml_nbytes(model->mask));
}

void transformer_run(transformer *model, int count, const float *in, float *out) {
    int keys = GGML_PAD(model->length + count, KEY_PADDING);
    if (!model->length || model->mask->ne[0] != keys || model->mask->ne[1] != count) {
        build_graph(model, count, keys);
        ck_assert(ggml_backend_sched_alloc_graph(model->scheduler, model->graph));
    }
    set_places(model, count, keys);
    ggml_backend_tensor_set(model->in, in, 0, ggml_nbytes(model->in));
    ck_assert_int_eq(ggml_backend_sched_graph_compute(model->scheduler, model->graph),
                     GGML_STATUS_SUCCESS);
    ggml_backend_tensor_get(model->out, out, 0, ggml_nbytes(model->out));
    model->length += count;
}

int transformer_splits(const transformer *model) {
    return ggml_backend_sched_get_n_splits(model->scheduler);
}
