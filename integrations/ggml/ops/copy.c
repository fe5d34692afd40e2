// Operations that move elements: copies, and gathers and stores of rows.
#include "ops/walk.h"

static const Kernel COPY = {"copy", {"out", "in"}, 0, false};
static const Kernel GET_ROWS = {"get_rows", {"out", "in", "indices"}, 0, false};
static const Kernel SET_ROWS = {"set_rows", {"out", "in", "indices"}, 0, false};

// The formats in which a cache of keys and values may be kept.
static bool is_cache_format(enum ggml_type type) {
    return type == GGML_TYPE_Q8_0 || type == GGML_TYPE_Q4_0;
}

static bool can_move(enum ggml_type to, enum ggml_type from) {
    if (to == GGML_TYPE_I16) return from == to;
    return (is_float(to) || to == GGML_TYPE_I32) &&
           (is_float(from) || from == GGML_TYPE_I32 || is_cache_format(from));
}

// Narrower inputs often lie halfway between two codes, where ggml's CPUs differ among themselves.
static bool can_quantise(enum ggml_type to, enum ggml_type from) {
    return is_cache_format(to) && from == GGML_TYPE_F32;
}

Launch copy_launch(View to, View from) {
    return (Launch){&COPY, "SAME_SHAPE", {to, from}, to.ne[0], view_rows(&to), {.count = 0}};
}

static Launch store_launch(View to, View from, View indices) {
    int64_t blocks = from.ne[0] / ggml_blck_size(to.type);
    return (Launch){&SET_ROWS, NULL, {to, from, indices}, blocks, view_rows(&from), {.count = 0}};
}

static bool can_copy(const Tensor *node) {
    const Tensor *from = node->src[0];
    return fits_kernels(node) &&
           (can_move(node->type, from->type) ||
            (can_quantise(node->type, from->type) && ggml_are_same_shape(node, from)));
}

static void record_copy(Walk *walk, const Tensor *node) {
    const Tensor *source = node->src[0];
    View to = view_of(node), from = view_of(source);
    Launch launch =
        is_cache_format(to.type) ? store_launch(to, from, view_of(NULL)) : copy_launch(to, from);
    if (!ggml_are_same_shape(node, source)) {
        // A dense output can take the input's shape, which saves divisions for each element.
        if (ggml_is_contiguous(node))
            launch = copy_launch(dense_view(to.type, to.at, from.ne), from);
        else
            launch.variant = "RESHAPE";
    }
    script_launch(walk->script, &launch);
}

static bool can_rearrange(const Tensor *node) {
    return can_move(node->type, node->src[0]->type) && fits_kernels(node);
}

static void record_repeat(Walk *walk, const Tensor *node) {
    Launch launch = copy_launch(view_of(node), view_of(node->src[0]));
    launch.variant = "REPEAT";
    script_launch(walk->script, &launch);
}

// Copies `part` into `whole`, from the indices `start` on.
static void record_part(Walk *walk, const Tensor *whole, const Tensor *part, const int64_t *start) {
    if (ggml_is_empty(part)) return;
    View to = view_of(whole);
    for (int dim = 0; dim < GGML_MAX_DIMS; dim++) {
        to.at.offset += (size_t)start[dim] * to.nb[dim];
        to.ne[dim] = part->ne[dim];
    }
    Launch launch = copy_launch(to, view_of(part));
    script_launch(walk->script, &launch);
}

static void record_concat(Walk *walk, const Tensor *node) {
    int dim = ggml_get_op_params_i32(node, 0);
    int64_t start[GGML_MAX_DIMS] = {0};
    record_part(walk, node, node->src[0], start);
    start[dim] = node->src[0]->ne[dim];
    record_part(walk, node, node->src[1], start);
}

// The parameters are the padding before and after each dimension, and whether it wraps around.
static bool can_pad(const Tensor *node) {
    for (uint32_t i = 0; i < 2 * GGML_MAX_DIMS; i++)
        if (ggml_get_op_params_i32(node, i) < 0) return false;
    return !ggml_get_op_params_i32(node, 2 * GGML_MAX_DIMS) && is_float(node->type) &&
           can_rearrange(node);
}

static void record_pad(Walk *walk, const Tensor *node) {
    Launch clear = fill_launch(view_of(node), 0);
    script_launch(walk->script, &clear);
    int64_t start[GGML_MAX_DIMS];
    for (uint32_t dim = 0; dim < GGML_MAX_DIMS; dim++)
        start[dim] = ggml_get_op_params_i32(node, 2 * dim);
    record_part(walk, node, node->src[0], start);
}

static void record_get_rows(Walk *walk, const Tensor *node) {
    script_launch(walk->script, &(Launch){.kernel = &GET_ROWS,
                                          .tensors = {view_of(node), view_of(node->src[0]),
                                                      view_of(node->src[1])},
                                          .columns = node->ne[0],
                                          .rows = ggml_nrows(node)});
}

static bool can_set_rows(const Tensor *node) {
    enum ggml_type from = node->src[0]->type;
    return (can_move(node->type, from) || can_quantise(node->type, from)) && fits_kernels(node);
}

static void record_set_rows(Walk *walk, const Tensor *node) {
    if (ggml_is_empty(node->src[0])) return;
    Launch launch = store_launch(view_of(node), view_of(node->src[0]), view_of(node->src[1]));
    script_launch(walk->script, &launch);
}

const Operation copy_operation = {can_copy, record_copy};
const Operation repeat_operation = {can_rearrange, record_repeat};
const Operation concat_operation = {can_rearrange, record_concat};
const Operation pad_operation = {can_pad, record_pad};
const Operation get_rows_operation = {can_rearrange, record_get_rows};
const Operation set_rows_operation = {can_set_rows, record_set_rows};
