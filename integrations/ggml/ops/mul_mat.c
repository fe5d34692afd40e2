// MUL_MAT, with the gate and the elementwise nodes that follow it. ggml multiplies weights (k, n)
// by activations (k, m), which are clgemm's B and A.
#include "ops/walk.h"

enum { MOST_FUSED_OPERANDS = MOST_OPERANDS - 3 };

typedef struct {
    const Tensor *node, *output; // the product, and the last node that is fused into it
    View result;                 // where that is stored
    clgemm_post_op gate;
    int64_t up_stride; // of a gate: the elements from the node's weights to the up projection's
    PostOp post_ops[MOST_POST_OPS];
    const Tensor *operands[MOST_POST_OPS]; // NULL for those that have none
    int post_op_count, operand_count;
} Fusion;

bool can_multiply(const Tensor *product) {
    const Tensor *weights = product->src[0], *activations = product->src[1];
    return library_can_address(weights) && weights->type != GGML_TYPE_I32 &&
           library_can_address(activations) && is_float(activations->type);
}

// ggml's own back ends round activations to the type of the weights, or to 8 bits for quantised
// ones. A model whose activations overflow f16 says so on the node.
int32_t math_of(const Tensor *product) {
    enum ggml_prec inputs = ggml_prec_get_src(product, 1), sums = ggml_prec_get_acc(product);
    enum ggml_type weights = product->src[0]->type;
    if (weights == GGML_TYPE_F32 || inputs == GGML_PREC_F32) return CLGEMM_MATH_STRICT;
    if (weights == GGML_TYPE_BF16) return CLGEMM_MATH_BF16;
    bool is_wide = inputs == GGML_PREC_BF16 || sums == GGML_PREC_BF16 || sums == GGML_PREC_F32;
    if (!is_wide) return CLGEMM_MATH_F16;
    return weights == GGML_TYPE_F16 ? CLGEMM_MATH_TF32 : CLGEMM_MATH_BF16;
}

static clgemm_post_op activation_of(const Tensor *node) {
    static const clgemm_post_op unary[GGML_UNARY_OP_COUNT] = {
        [GGML_UNARY_OP_RELU] = CLGEMM_RELU,       [GGML_UNARY_OP_GELU] = CLGEMM_GELU_TANH,
        [GGML_UNARY_OP_GELU_ERF] = CLGEMM_GELU,   [GGML_UNARY_OP_SILU] = CLGEMM_SILU,
        [GGML_UNARY_OP_SIGMOID] = CLGEMM_SIGMOID, [GGML_UNARY_OP_TANH] = CLGEMM_TANH,
    };
    static const clgemm_post_op gates[GGML_GLU_OP_COUNT] = {
        [GGML_GLU_OP_REGLU] = CLGEMM_RELU,
        [GGML_GLU_OP_GEGLU] = CLGEMM_GELU_TANH,
        [GGML_GLU_OP_GEGLU_ERF] = CLGEMM_GELU,
        [GGML_GLU_OP_SWIGLU] = CLGEMM_SILU,
    };
    return node->op == GGML_OP_GLU ? gates[ggml_get_glu_op(node)] : unary[ggml_get_unary_op(node)];
}

static void add_post_op(Fusion *fusion, PostOp post_op, const Tensor *operand) {
    fusion->operands[fusion->post_op_count] = operand;
    fusion->post_ops[fusion->post_op_count++] = post_op;
    fusion->operand_count += operand != NULL;
}

static bool may_write(const Fusion *fusion, const Tensor *output) {
    for (int i = 0; i < fusion->post_op_count; i++)
        if (!may_write_while_reading(output, fusion->operands[i])) return false;
    return ggml_is_contiguous(output) && !tensors_overlap(output, fusion->node->src[0]) &&
           !tensors_overlap(output, fusion->node->src[1]);
}

// Takes the node after the walk's as a post-op, if it is one.
static bool fuse_next(Walk *walk, Fusion *fusion) {
    const Tensor *next = sole_reader(walk->graph, walk->index);
    if (!next || fusion->post_op_count == MOST_POST_OPS || !may_write(fusion, next)) return false;
    const Tensor *operand = other_operand(next, fusion->output);
    if (operand && fusion->operand_count < MOST_FUSED_OPERANDS &&
        may_write_while_reading(next, operand))
        add_post_op(fusion, (PostOp){.op = next->op == GGML_OP_ADD ? CLGEMM_ADD : CLGEMM_MUL},
                    operand);
    else if (next->op == GGML_OP_SCALE)
        add_post_op(fusion,
                    (PostOp){CLGEMM_LINEAR, ggml_get_op_params_f32(next, 0),
                             ggml_get_op_params_f32(next, 1)},
                    NULL);
    else if (next->op == GGML_OP_UNARY && activation_of(next))
        add_post_op(fusion, (PostOp){.op = activation_of(next)}, NULL);
    else
        return false;
    fusion->output = next;
    walk->index = next_work(walk->graph, walk->index);
    return true;
}

// Whether the rows of all matrices lie evenly, so that they can count as one matrix.
static bool has_even_rows(const Tensor *tensor) {
    size_t next = tensor->nb[1] * (size_t)tensor->ne[1];
    for (int dim = 2; dim < GGML_MAX_DIMS; dim++) {
        if (tensor->ne[dim] > 1 && tensor->nb[dim] != next) return false;
        next *= (size_t)tensor->ne[dim];
    }
    return true;
}

// Whether it is one matrix of weights for all tokens.
static bool is_linear_layer(const Fusion *fusion) {
    const Tensor *node = fusion->node;
    for (int i = 0; i < fusion->post_op_count; i++) {
        const Tensor *operand = fusion->operands[i];
        if (!operand || ggml_nrows(operand) == 1) continue;
        if (ggml_nrows(operand) != ggml_nrows(node) || !has_even_rows(operand)) return false;
    }
    return ggml_is_matrix(node->src[0]) && has_even_rows(node->src[1]);
}

// With a model's weights, one plan serves every count of tokens.
static void describe_linear_layer(Product *product, const Fusion *fusion, const Walk *walk) {
    const Tensor *node = fusion->node;
    int64_t tokens = ggml_nrows(node), rows = tokens;
    if (is_weights(node->src[0])) {
        rows = walk->model->most_tokens;
        add_range(product, CLGEMM_SIZE_M, tokens);
    }
    int rank = fusion->gate ? 3 : 2;
    View weights = view_of(node->src[0]);
    Axis axes[] = {{2, fusion->up_stride}, axis_of(&weights, 0), axis_of(&weights, 1)};
    add_rows(product, CLGEMM_A, activations_of(walk, node), rows, rank);
    add_operand(product, CLGEMM_B, &weights, rank, fusion->gate ? axes : axes + 1);
    add_rows(product, CLGEMM_D, fusion->result, rows, rank);
    for (int i = 0; i < fusion->post_op_count; i++) {
        const Tensor *operand = fusion->operands[i];
        if (!operand) continue;
        // With one token, only its buffer tells a bias from a residual.
        bool is_bias = ggml_nrows(operand) < tokens || (tokens == 1 && is_weights(operand));
        add_rows(product, CLGEMM_POST_OPERAND + i, view_of(operand), is_bias ? 1 : rows, rank);
    }
}

// Adjacent matrices of activations share one of weights. So each batch dimension becomes two: one
// along the weights, and one over which they are broadcast.
static void add_batch(Product *product, int role, View view, const Tensor *node) {
    Axis axes[MOST_RANK];
    int rank = 0;
    for (int dim = GGML_MAX_DIMS - 1; dim >= 2; dim--) {
        int64_t own = node->src[0]->ne[dim], sharers = node->ne[dim] / own,
                stride = axis_of(&view, dim).stride;
        bool is_whole = role != CLGEMM_B && view.ne[dim] > 1;
        axes[rank++] = is_whole ? (Axis){own, stride * sharers} : axis_of(&view, dim);
        axes[rank++] = (Axis){is_whole ? sharers : 1, stride};
    }
    axes[rank++] = axis_of(&view, role == CLGEMM_B ? 0 : 1);
    axes[rank++] = axis_of(&view, role == CLGEMM_B ? 1 : 0);
    add_operand(product, role, &view, rank, axes);
}

static void describe_batch(Product *product, const Fusion *fusion, const Walk *walk) {
    const Tensor *node = fusion->node;
    add_batch(product, CLGEMM_A, activations_of(walk, node), node);
    add_batch(product, CLGEMM_B, view_of(node->src[0]), node);
    add_batch(product, CLGEMM_D, fusion->result, node);
    for (int i = 0; i < fusion->post_op_count; i++)
        if (fusion->operands[i])
            add_batch(product, CLGEMM_POST_OPERAND + i, view_of(fusion->operands[i]), node);
}

static void record_fusion(Walk *walk, const Fusion *fusion) {
    Product product = {.problem = {.operation = CLGEMM_GEMM,
                                   .math = math_of(fusion->node),
                                   .gate = fusion->gate,
                                   .post_op_count = fusion->post_op_count}};
    for (int i = 0; i < fusion->post_op_count; i++)
        product.problem.post_ops[i] = fusion->post_ops[i];
    if (is_linear_layer(fusion))
        describe_linear_layer(&product, fusion, walk);
    else
        describe_batch(&product, fusion, walk);
    script_multiply(walk->script, &product);
}

static int64_t up_stride_of(const Tensor *gate, const Tensor *up) {
    const Tensor *first = gate->src[0], *second = up->src[0];
    bool are_twins = ggml_are_same_shape(first, second) && gate->src[1] == up->src[1] &&
                     gate->src[2] == up->src[2] && math_of(gate) == math_of(up);
    return are_twins && follows(first, second) ? ggml_nelements(first) : 0;
}

bool find_gate(const Walk *walk, Gate *gate) {
    const struct ggml_cgraph *graph = walk->graph;
    int up_index = next_work(graph, walk->index);
    if (up_index == graph->n_nodes || !ggml_node_has_n_uses(graph, walk->index, 1)) return false;
    const Tensor *node = graph->nodes[walk->index], *up = graph->nodes[up_index],
                 *glu = sole_reader(graph, up_index);
    if (up->op != node->op || !can_run(up) || !glu || glu->op != GGML_OP_GLU || glu->src[0] != node)
        return false;
    *gate = (Gate){up, glu, next_work(graph, up_index), activation_of(glu), up_stride_of(node, up)};
    return gate->activation != 0;
}

// The three nodes of a gate become one product. Failing that they become two, with the activation
// and the multiplication as post-ops.
static bool record_gate(Walk *walk, const Tensor *node) {
    Gate gate;
    if (!find_gate(walk, &gate)) return false;
    Fusion first = {.node = node, .output = node, .result = view_of(node)},
           second = {.node = gate.up, .output = gate.glu};
    if (!may_write(&second, gate.glu) || !may_write_while_reading(gate.glu, node)) return false;
    second.result = result_of(walk, gate.end);
    if (gate.up_stride && is_linear_layer(&first) && may_write(&first, gate.glu)) {
        second.node = node;
        second.gate = gate.activation;
        second.up_stride = gate.up_stride;
    } else {
        add_post_op(&first, (PostOp){.op = gate.activation}, NULL);
        add_post_op(&second, (PostOp){.op = CLGEMM_MUL}, node);
        record_fusion(walk, &first);
    }
    record_fusion(walk, &second);
    walk->index = gate.end;
    return true;
}

static void record_mul_mat(Walk *walk, const Tensor *node) {
    if (record_gate(walk, node)) return;
    Fusion fusion = {.node = node, .output = node};
    while (fuse_next(walk, &fusion)) {
    }
    fusion.result = result_of(walk, walk->index);
    record_fusion(walk, &fusion);
}

const Operation mul_mat_operation = {can_multiply, record_mul_mat};
