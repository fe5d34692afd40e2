// FLASH_ATTN_EXT. Its inputs are (dim, length, heads, batch), and its output (dim, heads, queries,
// batch).
#include "ops/walk.h"

enum { QUERIES, KEYS, VALUES, MASK, SINKS, KEY_ROWS }; // the node's inputs
enum { SCALE, MAX_BIAS, SOFTCAP };                     // and its parameters

static bool is_cache(const Tensor *tensor) {
    return library_can_address(tensor) &&
           (is_float(tensor->type) || tensor->type == GGML_TYPE_Q8_0 ||
            tensor->type == GGML_TYPE_Q4_0);
}

static bool can_attend(const Tensor *node) {
    const Tensor *queries = node->src[QUERIES], *mask = node->src[MASK];
    for (int dim = 2; mask && dim < GGML_MAX_DIMS; dim++)
        if (mask->ne[dim] != 1 && mask->ne[dim] != queries->ne[dim]) return false;
    return is_float(queries->type) && library_can_address(queries) && is_cache(node->src[KEYS]) &&
           is_cache(node->src[VALUES]) && node->src[KEYS]->ne[2] == node->src[VALUES]->ne[2] &&
           kernels_can_address(mask) && !node->src[KEY_ROWS] &&
           ggml_get_op_params_f32(node, MAX_BIAS) == 0 &&
           ggml_get_op_params_f32(node, SOFTCAP) >= 0;
}

// The keys that the cache has room for. Without a cache, there are as many as tokens.
static int64_t most_keys(const Tensor *keys, const Model *model) {
    const Tensor *cache = keys->view_src;
    bool has_cache = cache && cache->op == GGML_OP_NONE && cache->nb[1] == keys->nb[1];
    return MAX(has_cache ? cache->ne[1] : model->most_tokens, keys->ne[1]);
}

// A plan for ranges has fixed strides, but the rows of a mask are as long as the keys in use. So
// several rows are spread out, once for all layers.
static View spread_mask(Walk *walk, const Tensor *mask, int64_t queries, const int64_t *room) {
    int slot = 0;
    while (slot + 1 < MOST_MASKS && walk->masks[slot].tensor && walk->masks[slot].tensor != mask)
        slot++;
    View *copy = &walk->masks[slot].copy, from = view_of(mask);
    bool is_new = walk->masks[slot].tensor != mask || copy->ne[0] != room[0];
    if (is_new) *copy = script_scratch(walk->script, from.type, room);
    walk->masks[slot].tensor = mask;

    View to = *copy;
    to.ne[0] = from.ne[0];
    to.ne[1] = from.ne[1] = queries;
    Launch launch = copy_launch(to, from);
    bool is_needed = queries > 1 && from.nb[1] != to.nb[1];
    if (is_new) (is_needed ? script_launch : script_expect_launch)(walk->script, &launch);
    return is_needed ? *copy : dense_view(from.type, from.at, room);
}

static void record_attention(Walk *walk, const Tensor *node) {
    Product product = {.problem = {.operation = CLGEMM_ATTENTION,
                                   .math = node->src[KEYS]->type == GGML_TYPE_BF16
                                               ? CLGEMM_MATH_BF16
                                               : CLGEMM_MATH_F16,
                                   .scale = ggml_get_op_params_f32(node, SCALE),
                                   .softcap = ggml_get_op_params_f32(node, SOFTCAP)}};
    View q = view_of(node->src[QUERIES]), k = view_of(node->src[KEYS]),
         v = view_of(node->src[VALUES]);
    View mask = view_of(node->src[MASK]), sinks = view_of(node->src[SINKS]),
         out = result_of(walk, walk->index);
    int64_t queries = q.ne[1], most = walk->model->most_tokens;
    // The strides between sequences, and between the masks of heads, change with the sizes.
    if (queries <= most && q.ne[3] == 1 && mask.ne[2] <= 1) {
        add_range(&product, CLGEMM_SIZE_M, queries);
        add_range(&product, CLGEMM_SIZE_N, k.ne[1]);
        q.ne[1] = out.ne[2] = most;
        k.ne[1] = v.ne[1] = most_keys(node->src[KEYS], walk->model);
        if (mask.exists)
            mask = spread_mask(walk, node->src[MASK], queries, (int64_t[]){k.ne[1], most, 1, 1});
    }
    mask.ne[1] = q.ne[1];
    add_view(&product, CLGEMM_A, &q, 4);
    add_view(&product, CLGEMM_B, &k, 4);
    add_view(&product, CLGEMM_V, &v, 4);
    add_operand(&product, CLGEMM_D, &out, 4,
                (Axis[]){axis_of(&out, 3), axis_of(&out, 1), axis_of(&out, 2), axis_of(&out, 0)});
    if (mask.exists) add_view(&product, CLGEMM_MASK, &mask, 4);
    if (sinks.exists) add_view(&product, CLGEMM_SINKS, &sinks, 1);
    script_multiply(walk->script, &product);
}

const Operation attention_operation = {can_attend, record_attention};
