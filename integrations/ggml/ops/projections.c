// The start of an attention layer: three products give queries, keys and values, the first two are
// rotated, and the last two are stored in a cache. Here the products write side by side in scratch
// memory, so that those with adjacent weights are one product, and one kernel does the rest.
#include "ops/walk.h"

#include <string.h>

enum { QUERIES, KEYS, VALUES, BRANCHES };
enum { MOST_NODES = 6 * BRANCHES };

// Its nodes, in their order. Those that it lacks are NULL.
typedef struct {
    const Tensor *product, *add, *norm, *mul, *rope, *store;
} Branch;

typedef struct {
    const struct ggml_cgraph *graph;
    const Tensor *nodes[MOST_NODES]; // from the walk's to the second store, without views
    int count, unclaimed, last;
    Branch branches[BRANCHES];
} Match;

// ---- Matching

static bool find_nodes(Match *match, int index) {
    int stores = 0;
    for (; index < match->graph->n_nodes && match->count < MOST_NODES;
         index = next_work(match->graph, index)) {
        const Tensor *node = match->nodes[match->count++] = match->graph->nodes[index];
        if (!can_run(node)) return false;
        if (node->op == GGML_OP_SET_ROWS) match->branches[KEYS + stores++].store = node;
        if (node->op == GGML_OP_ROPE && !match->branches[QUERIES].rope)
            match->branches[QUERIES].rope = node;
        match->last = index;
        if (KEYS + stores == BRANCHES) return match->branches[QUERIES].rope != NULL;
    }
    return false;
}

static const Tensor *before_reshapes(const Match *match, const Tensor *tensor) {
    while ((tensor->op == GGML_OP_RESHAPE || tensor->op == GGML_OP_VIEW) &&
           has_one_reader(match->graph, tensor) && ggml_is_contiguous(tensor) &&
           ggml_nelements(tensor) == ggml_nelements(tensor->src[0]))
        tensor = tensor->src[0];
    return tensor;
}

// If `*cursor` is the result of an `op` among the nodes, and has one reader, this gives that node
// and moves the cursor to its input.
static const Tensor *claim(Match *match, const Tensor **cursor, enum ggml_op op) {
    const Tensor *node = before_reshapes(match, *cursor);
    if (node->op != op || node->type != GGML_TYPE_F32 || node->view_src ||
        !has_one_reader(match->graph, node))
        return NULL;
    for (int i = 0; i < match->count; i++) {
        if (match->nodes[i] != node) continue;
        match->unclaimed--;
        *cursor = node->src[0];
        return node;
    }
    return NULL;
}

static void claim_branch(Match *match, int which) {
    Branch *branch = &match->branches[which];
    const Tensor *cursor = (which == QUERIES ? branch->rope : branch->store)->src[0];
    match->unclaimed--;
    if (which == KEYS) branch->rope = claim(match, &cursor, GGML_OP_ROPE);
    if (which != VALUES) branch->mul = claim(match, &cursor, GGML_OP_MUL);
    if (branch->mul) branch->norm = claim(match, &cursor, GGML_OP_RMS_NORM);
    branch->add = claim(match, &cursor, GGML_OP_ADD);
    branch->product = claim(match, &cursor, GGML_OP_MUL_MAT);
}

// Whether `binary` has rows of `width`, and applies the same weights to each.
static bool applies_vector(const Tensor *binary, int64_t width) {
    const Tensor *vector = binary->src[1];
    return binary->ne[0] == width && vector->ne[0] == width && ggml_is_vector(vector) &&
           ggml_is_contiguous(vector) && vector->op == GGML_OP_NONE;
}

static bool is_plain(const Branch *branch, const Tensor *activations, int64_t dim) {
    const Tensor *product = branch->product, *store = branch->store;
    if (!product || product->src[1] != activations || !ggml_is_matrix(product) ||
        !is_weights(product->src[0]) || !ggml_is_contiguous(product->src[0]) ||
        product->ne[0] % dim)
        return false;
    if (branch->add && !applies_vector(branch->add, product->ne[0])) return false;
    if (branch->mul &&
        !(branch->norm && branch->norm->ne[0] == dim && applies_vector(branch->mul, dim)))
        return false;
    if (branch->rope && !(branch->rope->ne[0] == dim && branch->rope->ne[2] == product->ne[1] &&
                          branch->rope->ne[3] == 1))
        return false;
    return !store || (is_float(store->type) && ggml_are_same_shape(store->src[0], product));
}

static bool rotate_alike(const Tensor *a, const Tensor *b) {
    return b && b != a && a->src[1] == b->src[1] && a->src[2] == b->src[2] &&
           memcmp(a->op_params, b->op_params, sizeof a->op_params) == 0;
}

static bool find_match(Match *match, const Walk *walk) {
    const Tensor *first = walk->graph->nodes[walk->index];
    if (first->op != GGML_OP_MUL_MAT || !is_weights(first->src[0]) ||
        !find_nodes(match, walk->index))
        return false;
    const Tensor *rope = match->branches[QUERIES].rope;
    match->unclaimed = match->count;
    for (int i = 0; i < BRANCHES; i++) {
        const Branch *branch = &match->branches[i];
        claim_branch(match, i);
        if (!is_plain(branch, first->src[1], rope->ne[0])) return false;
        if (branch->store && tensors_overlap(rope, branch->store->src[1])) return false;
    }
    return !match->unclaimed && !rope->view_src && rotate_alike(rope, match->branches[KEYS].rope);
}

// ---- Recording

static const Tensor *bias_of(const Branch *branch) {
    return branch->add ? branch->add->src[1] : NULL;
}

static bool can_merge(const Branch *a, const Branch *b) {
    bool biases_follow = a->add && b->add ? follows(bias_of(a), bias_of(b)) : a->add == b->add;
    return biases_follow && follows(a->product->src[0], b->product->src[0]) &&
           math_of(a->product) == math_of(b->product);
}

// The weights and the bias start with those of `branch`, and have the columns of `result`.
static void record_product(Walk *walk, const Branch *branch, View result) {
    Product product = {.problem = {.operation = CLGEMM_GEMM, .math = math_of(branch->product)}};
    View weights = view_of(branch->product->src[0]), bias = view_of(bias_of(branch));
    weights.ne[1] = bias.ne[0] = result.ne[0];
    add_range(&product, CLGEMM_SIZE_M, result.ne[1]);
    add_rows(&product, CLGEMM_A, activations_of(walk, branch->product), walk->model->most_tokens,
             2);
    add_operand(&product, CLGEMM_B, &weights, 2,
                (Axis[]){axis_of(&weights, 0), axis_of(&weights, 1)});
    add_rows(&product, CLGEMM_D, result, walk->model->most_tokens, 2);
    if (bias.exists) add_view(&product, CLGEMM_BIAS, &bias, 1);
    script_multiply(walk->script, &product);
}

static View columns_of(View all, int64_t first, int64_t end) {
    all.at.offset += (size_t)first * all.nb[0];
    all.ne[0] = end - first;
    return all;
}

bool record_projections(Walk *walk) {
    Match match = {.graph = walk->graph};
    if (!find_match(&match, walk)) return false;
    const Branch *branches = match.branches;
    const Tensor *rope = branches[QUERIES].rope;
    int64_t starts[BRANCHES + 1] = {0}, dim = rope->ne[0], tokens = rope->ne[2];
    for (int i = 0; i < BRANCHES; i++) starts[i + 1] = starts[i] + branches[i].product->ne[0];
    Location at = reuse_scratch(walk, &walk->projections,
                                ggml_row_size(GGML_TYPE_F32, starts[BRANCHES]), tokens);
    View all = dense_view(GGML_TYPE_F32, at, (int64_t[]){starts[BRANCHES], tokens, 1, 1});

    for (int first = 0, end = 1; end <= BRANCHES; end++) {
        if (end < BRANCHES && can_merge(&branches[end - 1], &branches[end])) continue;
        record_product(walk, &branches[first], columns_of(all, starts[first], starts[end]));
        first = end;
    }
    for (int i = 0; i < BRANCHES; i++) {
        if (!branches[i].norm) continue;
        View heads = split_heads(columns_of(all, starts[i], starts[i + 1]), dim);
        Launch launch =
            norm_launch(branches[i].norm, heads, heads, view_of(branches[i].mul->src[1]));
        script_launch(walk->script, &launch);
    }
    record_rotation(walk, rope, split_heads(all, dim), view_of(rope), branches[KEYS].store,
                    branches[VALUES].store);
    walk->index = match.last;
    return true;
}
