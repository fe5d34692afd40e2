// Activations that only products of weights read, and would round to f16, are kept in f16 in
// scratch memory. That saves each product a pass to convert them.
#include "ops/walk.h"

enum { LOOK_AHEAD = 32 }; // nodes, within which a layer has all readers of its activations

static bool reads_as_f16(const Tensor *node, const Tensor *activations) {
    return node->op == GGML_OP_MUL_MAT && node->src[1] == activations && is_work(node) &&
           is_weights(node->src[0]) && ggml_is_matrix(node->src[0]) && can_multiply(node) &&
           math_of(node) == CLGEMM_MATH_F16;
}

// The index of the last reader of node `index`, if all of them read it as f16. Or 0. The graph's
// last node does not count, since llama-imatrix ends a graph at a product to see its activations.
static int last_reader(const struct ggml_cgraph *graph, int index) {
    const Tensor *node = graph->nodes[index];
    if (node->flags & GGML_TENSOR_FLAG_OUTPUT) return 0;
    int unseen = ggml_node_get_use_count(graph, index);
    for (int i = index + 1; i < MIN(index + LOOK_AHEAD, graph->n_nodes - 1); i++)
        if (reads_as_f16(graph->nodes[i], node) && --unseen == 0) return i;
    return 0;
}

// The node that shows node `index` to its readers: itself, or a reshaping of it.
static int shown_by(const struct ggml_cgraph *graph, int index) {
    if (index + 1 == graph->n_nodes || !ggml_node_has_n_uses(graph, index, 1)) return index;
    const Tensor *next = graph->nodes[index + 1];
    return next->op == GGML_OP_RESHAPE && next->src[0] == graph->nodes[index] ? index + 1 : index;
}

View result_of(Walk *walk, int index) {
    const struct ggml_cgraph *graph = walk->graph;
    const Tensor *node = graph->nodes[index];
    // A CPU multiplies in f32, and would only have to widen them again.
    if (walk->script->device->is_cpu || node->type != GGML_TYPE_F32 || node->view_src ||
        !ggml_is_contiguous(node))
        return view_of(node);
    int shown = shown_by(graph, index), end = last_reader(graph, shown);
    for (Narrowed *slot = walk->narrowed; end && slot < walk->narrowed + MOST_NARROWED; slot++) {
        if (slot->tensor && slot->last_reader >= walk->first) continue;
        slot->tensor = graph->nodes[shown];
        slot->last_reader = end;
        Location at =
            reuse_scratch(walk, &slot->area, ggml_row_size(GGML_TYPE_F16, slot->tensor->ne[0]),
                          ggml_nrows(slot->tensor));
        return dense_view(GGML_TYPE_F16, at, node->ne);
    }
    return view_of(node);
}

View activations_of(const Walk *walk, const Tensor *product) {
    const Tensor *tensor = product->src[1];
    for (const Narrowed *slot = walk->narrowed; slot < walk->narrowed + MOST_NARROWED; slot++)
        if (slot->tensor == tensor) return dense_view(GGML_TYPE_F16, slot->area.at, tensor->ne);
    return view_of(tensor);
}
