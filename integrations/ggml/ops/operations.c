#include "ops/walk.h"

#include <string.h>

static const Operation *const operations[GGML_OP_COUNT] = {
    [GGML_OP_MUL_MAT] = &mul_mat_operation,
    [GGML_OP_MUL_MAT_ID] = &experts_operation,
    [GGML_OP_FLASH_ATTN_EXT] = &attention_operation,
    [GGML_OP_CONV_2D] = &convolution_operation,
    [GGML_OP_CONV_2D_DW] = &convolution_operation,
    [GGML_OP_CONV_3D] = &convolution_operation,
    [GGML_OP_CONV_TRANSPOSE_1D] = &convolution_operation,
    [GGML_OP_CONV_TRANSPOSE_2D] = &convolution_operation,
    [GGML_OP_IM2COL] = &im2col_operation,
    [GGML_OP_RMS_NORM] = &norm_operation,
    [GGML_OP_NORM] = &norm_operation,
    [GGML_OP_L2_NORM] = &norm_operation,
    [GGML_OP_ROPE] = &rope_operation,
    [GGML_OP_SOFT_MAX] = &softmax_operation,
    [GGML_OP_SUM_ROWS] = &sum_rows_operation,
    [GGML_OP_MEAN] = &sum_rows_operation,
    [GGML_OP_ARGSORT] = &argsort_operation,
    [GGML_OP_TOP_K] = &argsort_operation,
    [GGML_OP_ADD_ID] = &add_id_operation,
    [GGML_OP_GET_ROWS] = &get_rows_operation,
    [GGML_OP_SET_ROWS] = &set_rows_operation,
    [GGML_OP_CPY] = &copy_operation,
    [GGML_OP_CONT] = &copy_operation,
    [GGML_OP_DUP] = &copy_operation,
    [GGML_OP_REPEAT] = &repeat_operation,
    [GGML_OP_CONCAT] = &concat_operation,
    [GGML_OP_PAD] = &pad_operation,
};

// Elementwise operations have a table of their own.
static const Operation *operation_of(const Tensor *node) {
    return operations[node->op] ? operations[node->op] : &map_operation;
}

bool is_float(enum ggml_type type) {
    return type == GGML_TYPE_F32 || type == GGML_TYPE_F16 || type == GGML_TYPE_BF16;
}

// An RPC server is not told what its buffers are for, and a copy of weights is in a compute buffer.
// There the name tells.
bool is_weights(const Tensor *tensor) {
    return (tensor->buffer && tensor->buffer->usage == GGML_BACKEND_BUFFER_USAGE_WEIGHTS) ||
           strstr(tensor->name, ".weight");
}

bool fits_kernels(const Tensor *node) {
    for (int i = 0; i < GGML_MAX_SRC; i++)
        if (!kernels_can_address(node->src[i])) return false;
    return kernels_can_address(node);
}

bool can_run(const Tensor *node) {
    if (ggml_op_is_empty(node->op)) return true;
    // An empty input with an output that is not is a sum of nothing, which no model has.
    for (int i = 0; i < GGML_MAX_SRC; i++)
        if (node->src[i] && ggml_is_empty(node->src[i]) && !ggml_is_empty(node) &&
            node->op != GGML_OP_CONCAT && node->op != GGML_OP_SET_ROWS)
            return false;
    return operation_of(node)->can_run(node);
}

bool is_work(const Tensor *node) {
    return !ggml_op_is_empty(node->op) && !ggml_is_empty(node) &&
           (node->flags & GGML_TENSOR_FLAG_COMPUTE);
}

int next_work(const struct ggml_cgraph *graph, int index) {
    do index++;
    while (index < graph->n_nodes && !is_work(graph->nodes[index]));
    return index;
}

const Tensor *sole_reader(const struct ggml_cgraph *graph, int index) {
    int next = next_work(graph, index);
    if (next == graph->n_nodes || !ggml_node_has_n_uses(graph, index, 1)) return NULL;
    const Tensor *reader = graph->nodes[next], *node = graph->nodes[index];
    return (reader->src[0] == node || reader->src[1] == node) && can_run(reader) ? reader : NULL;
}

bool has_one_reader(const struct ggml_cgraph *graph, const Tensor *tensor) {
    size_t place = ggml_hash_find(&graph->visited_hash_set, tensor);
    return place != GGML_HASHSET_FULL && ggml_bitset_get(graph->visited_hash_set.used, place) &&
           graph->use_counts[place] == 1 && !(tensor->flags & GGML_TENSOR_FLAG_OUTPUT);
}

const Tensor *other_operand(const Tensor *binary, const Tensor *input) {
    if (binary->op != GGML_OP_ADD && binary->op != GGML_OP_MUL) return NULL;
    if (binary->type != input->type || !ggml_are_same_shape(binary, input)) return NULL;
    const Tensor *other = binary->src[binary->src[0] == input ? 1 : 0];
    for (int dim = 0; dim < GGML_MAX_DIMS; dim++)
        if (other->ne[dim] != 1 && other->ne[dim] != input->ne[dim]) return NULL;
    return other;
}

// It has room for the largest batch, so that the scratch memory need not grow later.
Location reuse_scratch(Walk *walk, Area *area, size_t row_bytes, int64_t tokens) {
    int64_t sizes[] = {(int64_t)row_bytes, MAX(tokens, walk->model->most_tokens), 1, 1};
    size_t bytes = row_bytes * (size_t)sizes[1];
    if (bytes > area->bytes)
        *area = (Area){script_scratch(walk->script, GGML_TYPE_I8, sizes).at, bytes};
    return area->at;
}

int64_t tokens_of(const Tensor *node) {
    if (node->op == GGML_OP_MUL_MAT) return ggml_nrows(node);
    return node->op == GGML_OP_MUL_MAT_ID ? node->ne[2] : 0;
}

void survey_graph(Model *model, const struct ggml_cgraph *graph) {
    enum { USUAL_BATCH = 512 }; // llama.cpp's, which an RPC server learns only from a long prompt
    for (int i = 0; i < graph->n_nodes; i++) {
        const Tensor *node = graph->nodes[i];
        int64_t tokens = tokens_of(node);
        if (tokens <= model->most_tokens || !is_weights(node->src[0])) continue;
        model->most_tokens = MAX(model->most_tokens, USUAL_BATCH);
        while (model->most_tokens < tokens) model->most_tokens *= 2;
    }
}

void keep_inputs_of_fusions(const struct ggml_cgraph *graph,
                            struct ggml_backend_graph_optimize_params *params) {
    for (int i = 0; i < graph->n_nodes; i++) {
        Tensor *node = graph->nodes[i];
        const Tensor *up = node->op == GGML_OP_GLU ? node->src[1] : NULL;
        // An empty gate counts too: with another count of nodes, ggml would plan its memory anew.
        if (up && (up->op == GGML_OP_MUL_MAT || up->op == GGML_OP_MUL_MAT_ID))
            params->add_alloc_dep(params->user_data, up->src[1], node);
        int end = end_of_sum_of_experts(graph, i);
        for (int input = 0; end && input < 2; input++)
            params->add_alloc_dep(params->user_data, node->src[input], graph->nodes[end]);
    }
}

bool record_graph(Script *script, const Model *model, const struct ggml_cgraph *graph) {
    Walk walk = {.script = script, .model = model, .graph = graph, .index = -1};
    while ((walk.index = next_work(graph, walk.index)) < graph->n_nodes) {
        const Tensor *node = graph->nodes[walk.index];
        // An RPC client sends its graphs without asking what the server can run.
        if (!can_run(node)) {
            GGML_LOG_ERROR("%s: cannot run %s (%s) on %s\n", script->device->name,
                           ggml_op_desc(node), node->name,
                           ggml_type_name(node->src[0] ? node->src[0]->type : node->type));
            return false;
        }
        walk.first = walk.index;
        if (!record_projections(&walk) && !record_sum_of_experts(&walk))
            operation_of(node)->record(&walk, node);
    }
    return true;
}
