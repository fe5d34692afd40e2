// Rotary position embedding, fused with the store of keys into their cache.
#include "ops/walk.h"

#include <math.h>

static const Kernel ROPE = {
    "rope",
    {"in", "positions", "divisors", "out", "keys", "key_rows", "values", "value_rows"},
    sizeof(Rope),
    false};

// Places among the node's parameters.
enum {
    DIMS = 1,
    MODE = 2,
    TRAINED_CONTEXT = 4,
    BASE = 5,
    COMPRESSION = 6,
    RAMP_HEIGHT = 7,
    MAGNITUDE = 8,
    BETA_FAST = 9,
    BETA_SLOW = 10,
    SECTIONS = 11,
    FIRST = 15
};

static uint32_t count_at(const Tensor *node, uint32_t place) {
    return (uint32_t)ggml_get_op_params_i32(node, place);
}

static const char *variant_of(const Tensor *node) {
    switch (count_at(node, MODE)) {
    case GGML_ROPE_TYPE_NORMAL: return "ADJACENT";
    case GGML_ROPE_TYPE_NEOX: return "HALVES";
    case GGML_ROPE_TYPE_MROPE: return "SECTIONS";
    case GGML_ROPE_TYPE_IMROPE: return "INTERLEAVED";
    case GGML_ROPE_TYPE_VISION: return "VISION";
    default: return NULL;
    }
}

static bool can_rotate(const Tensor *node) {
    // After an empty section, ggml does not start the frequencies of a vision model again.
    for (uint32_t i = 1; i < GGML_MROPE_SECTIONS && count_at(node, MODE) == GGML_ROPE_TYPE_VISION;
         i++)
        if (count_at(node, SECTIONS + i) && !count_at(node, SECTIONS + i - 1)) return false;
    return variant_of(node) && is_float(node->type) && node->ne[0] % 2 == 0 && fits_kernels(node);
}

static Rope settings_of(const Tensor *node) {
    int dims = ggml_get_op_params_i32(node, DIMS);
    float base = ggml_get_op_params_f32(node, BASE), ramp[2];
    ggml_rope_yarn_corr_dims(dims, ggml_get_op_params_i32(node, TRAINED_CONTEXT), base,
                             ggml_get_op_params_f32(node, BETA_FAST),
                             ggml_get_op_params_f32(node, BETA_SLOW), ggml_rope_get_truncate(node),
                             ramp);
    Rope rope = {
        .first = count_at(node, FIRST),
        .pairs = (uint32_t)(count_at(node, MODE) == GGML_ROPE_TYPE_VISION ? dims : dims / 2),
        .end0 = count_at(node, SECTIONS),
        .ratio = powf(base, -2 / (float)dims),
        .compression = ggml_get_op_params_f32(node, COMPRESSION),
        .magnitude = ggml_get_op_params_f32(node, MAGNITUDE),
        .ramp_start = ramp[0],
        .ramp_length = fmaxf(ramp[1] - ramp[0], 0.001f),
        .ramp_height = ggml_get_op_params_f32(node, RAMP_HEIGHT),
    };
    rope.end1 = rope.end0 + count_at(node, SECTIONS + 1);
    rope.end2 = rope.end1 + count_at(node, SECTIONS + 2);
    rope.end3 = rope.end2 + count_at(node, SECTIONS + 3);
    if (rope.ramp_height != 0) rope.magnitude *= 1 - 0.1f * logf(rope.compression); // YaRN's
    return rope;
}

// Sharing the sine saves arithmetic, but a GPU with few tokens needs the work-items more.
static uint32_t heads_at_once(const Device *device, const View *in) {
    enum { MANY_TOKENS = 64, SHARING_HEADS = 4 };
    if (device->is_cpu) return (uint32_t)in->ne[1];
    return in->ne[2] < MANY_TOKENS ? 1 : SHARING_HEADS;
}

// The SET_ROWS that alone reads the walk's node, through a view with a token in each row. Or NULL.
static const Tensor *store_after(const Walk *walk, const Tensor *node) {
    const struct ggml_cgraph *graph = walk->graph;
    int next = next_work(graph, walk->index);
    if (next == graph->n_nodes || !ggml_node_has_n_uses(graph, walk->index, 1)) return NULL;
    const Tensor *store = graph->nodes[next], *view = graph->nodes[walk->index + 1];
    if (store->op != GGML_OP_SET_ROWS || store->src[0] != view || !is_float(store->type) ||
        !can_run(store))
        return NULL;
    bool is_private = view->src[0] == node &&
                      ggml_node_get_use_count(graph, walk->index + 1) == 1 &&
                      !(view->flags & GGML_TENSOR_FLAG_OUTPUT);
    bool is_tokens = ggml_is_contiguous(view) && view->ne[0] == node->ne[0] * node->ne[1] &&
                     view->ne[1] == node->ne[2] && ggml_is_matrix(view) && node->ne[3] == 1;
    return is_private && is_tokens && !tensors_overlap(store, node->src[0]) ? store : NULL;
}

static View cache_of(const Tensor *store, int64_t dim) {
    return store ? split_heads(view_of(store), dim) : view_of(NULL);
}

static View rows_of(const Tensor *store) { return view_of(store ? store->src[1] : NULL); }

void record_rotation(Walk *walk, const Tensor *rope, View in, View out, const Tensor *keys,
                     const Tensor *values) {
    Rope settings = settings_of(rope);
    settings.heads_at_once = heads_at_once(walk->script->device, &in);
    int64_t dim = in.ne[0],
            bundles = (in.ne[1] + settings.heads_at_once - 1) / settings.heads_at_once;
    Launch launch = {.kernel = &ROPE,
                     .variant = variant_of(rope),
                     .tensors = {in, view_of(rope->src[1]), view_of(rope->src[2]), out,
                                 cache_of(keys, dim), rows_of(keys), cache_of(values, dim),
                                 rows_of(values)},
                     .columns = dim / 2,
                     .rows = bundles * in.ne[2] * in.ne[3],
                     .settings.rope = settings};
    script_launch(walk->script, &launch);
}

static void record_rope(Walk *walk, const Tensor *node) {
    const Tensor *store = store_after(walk, node);
    record_rotation(walk, node, view_of(node->src[0]), view_of(store ? NULL : node), store, NULL);
    if (store) walk->index = next_work(walk->graph, walk->index);
}

const Operation rope_operation = {can_rotate, record_rope};
