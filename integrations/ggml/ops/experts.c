// Mixtures of experts. MUL_MAT_ID multiplies weights (k, n, experts) by activations (k, 1 or used,
// tokens), as ids (used, tokens) choose, into (n, used, tokens).
#include "ops/walk.h"

static const Kernel ROUTE = {
    "route", {"ends", "reads", "writes", "out", "ids"}, sizeof(uint32_t), true};
static const Kernel ADD_ID = {"add_id", {"out", "in", "biases", "ids"}, 0, false};
static const Kernel ADD_SLICES = {"add_slices", {"out", "in", "weights"}, 0, false};

enum {
    FEW_TOKENS = 8,      // so few seldom share an expert, and are not worth sorting
    MOST_SLOTS = 1 << 24 // cl/route.cl counts them in f32
};

static bool can_run_experts(const Tensor *node) {
    int64_t rows = node->src[1]->ne[1];
    return can_multiply(node) && (rows == 1 || rows == node->ne[1]) &&
           library_can_address(node->src[2]) && kernels_can_address(node) &&
           ggml_nelements(node->src[2]) <= MOST_SLOTS;
}

// A product of experts, which may be the gate of the next.
typedef struct {
    const Tensor *node, *output;
    Gate gate; // all zero if it is not
} Experts;

static Product begin_product(const Experts *experts) {
    const Gate *gate = &experts->gate;
    Product product = {.problem = {.operation = CLGEMM_GEMM,
                                   .math = math_of(experts->node),
                                   .gate = gate->activation}};
    View weights = view_of(experts->node->src[0]);
    Axis matrices = axis_of(&weights, 2), k = axis_of(&weights, 0), n = axis_of(&weights, 1);
    if (gate->activation)
        add_operand(&product, CLGEMM_B, &weights, 4,
                    (Axis[]){matrices, {2, gate->up_stride}, k, n});
    else
        add_operand(&product, CLGEMM_B, &weights, 3, (Axis[]){matrices, k, n});
    return product;
}

// A matrix of one row for each slot, in a batch of (tokens, used). A gate adds a dimension.
static void add_slots(Product *product, int role, const Tensor *tensor, int64_t tokens) {
    View view = view_of(tensor);
    view.ne[2] = tokens;
    int rank = product->problem.gate ? 5 : 4;
    Axis axes[] = {axis_of(&view, 2), axis_of(&view, 1), {1, 0}, {1, 0}, {1, 0}};
    axes[rank - 1] = axis_of(&view, 0);
    add_operand(product, role, &view, rank, axes);
}

static Product indexed_product(const Experts *experts, int64_t tokens) {
    Product product = begin_product(experts);
    add_slots(&product, CLGEMM_A, experts->node->src[1], tokens);
    add_slots(&product, CLGEMM_D, experts->output, tokens);
    add_rows(&product, CLGEMM_B_INDEX, view_of(experts->node->src[2]), tokens, 2);
    return product;
}

// The rows of (columns, 1 or used, tokens) as one matrix, with room for `tokens`.
static View rows_of(View view, int64_t tokens) {
    if (view.ne[1] == 1) view.nb[1] = view.nb[2];
    view.ne[1] *= tokens;
    view.ne[2] = 1;
    return view;
}

// Whether the activations and the result could grow to `tokens` where they lie. They usually can,
// since ggml keeps the places that it reserved for the largest graph.
static bool has_room(const Experts *experts, int64_t tokens) {
    const Tensor *node = experts->node;
    View in = rows_of(view_of(node->src[1]), tokens),
         out = rows_of(view_of(experts->output), tokens);
    View weights = view_of(node->src[0]);
    return in.at.offset + view_bytes(&in) <= buffer_of(node->src[1])->size &&
           out.at.offset + view_bytes(&out) <= buffer_of(experts->output)->size &&
           !views_overlap(&in, &out) && !views_overlap(&weights, &out);
}

static View in_scratch(Walk *walk, Area *area, View view) {
    View token = view;
    token.ne[2] = 1;
    view.at = reuse_scratch(walk, area, MAX(view.nb[2], view_bytes(&token)), view.ne[2]);
    return view;
}

// Sorts the slots by expert, and multiplies each expert's rows together. The product has room for
// `tokens`, and leaves alone the rows after the last expert's. Where the tensors lack that room, it
// works on copies, so that the same plan serves.
static void record_grouped(Walk *walk, const Experts *experts, int64_t tokens, bool runs) {
    Script *script = walk->script;
    const Tensor *node = experts->node, *ids = node->src[2];
    int64_t matrices = node->src[0]->ne[2], slots[] = {ids->ne[0] * tokens, 1, 1, 1};
    View ends = script_scratch(script, GGML_TYPE_I32, (int64_t[]){matrices, 1, 1, 1});
    View reads = script_scratch(script, GGML_TYPE_I32, slots),
         writes = script_scratch(script, GGML_TYPE_I32, slots);
    View in = view_of(node->src[1]), out = view_of(experts->output);
    bool copies = runs && !has_room(experts, tokens);
    View a = copies ? in_scratch(walk, &walk->expert_inputs, in) : in;
    View d = copies ? in_scratch(walk, &walk->expert_outputs, out) : out;
    Launch copy_in = copy_launch(a, in), copy_out = copy_launch(out, d);
    Launch route = {&ROUTE,     NULL,         {ends, reads, writes, d, view_of(ids)},
                    ids->ne[1], matrices + 1, {.count = (uint32_t)in.ne[1]}};

    Product product = begin_product(experts);
    a = rows_of(a, tokens);
    d = rows_of(d, tokens);
    add_view(&product, CLGEMM_A, &a, 2);
    add_view(&product, CLGEMM_D, &d, 2);
    add_view(&product, CLGEMM_ROW_ENDS, &ends, 1);
    add_view(&product, CLGEMM_A_ROWS, &reads, 1);
    add_view(&product, CLGEMM_D_ROWS, &writes, 1);
    (copies ? script_launch : script_expect_launch)(script, &copy_in);
    (runs ? script_launch : script_expect_launch)(script, &route);
    (runs ? script_multiply : script_expect_product)(script, &product);
    (copies ? script_launch : script_expect_launch)(script, &copy_out);
}

// Moves the walk on, if one product can take the whole gate that starts at its node.
static Experts take_gate(Walk *walk, const Tensor *node) {
    Gate gate;
    bool fuses = find_gate(walk, &gate) && gate.up_stride && ggml_is_contiguous(gate.glu) &&
                 !tensors_overlap(gate.glu, gate.up->src[0]);
    for (int i = 0; fuses && i < GGML_MAX_SRC; i++)
        fuses = !tensors_overlap(gate.glu, node->src[i]);
    if (!fuses) return (Experts){.node = node, .output = node};
    walk->index = gate.end;
    return (Experts){node, gate.glu, gate};
}

static void record_experts(Walk *walk, const Tensor *node) {
    Experts experts = take_gate(walk, node);
    const Tensor *in = node->src[1];
    int64_t tokens = node->ne[2], most = walk->model->most_tokens;
    bool is_model = is_weights(node->src[0]);
    bool can_group = in->ne[1] == 1 || in->nb[2] == in->nb[1] * (size_t)in->ne[1];
    bool groups = can_group && tokens > FEW_TOKENS;
    // A model gets both plans at once, whichever its first graph needs.
    if (groups || (is_model && can_group))
        record_grouped(walk, &experts, is_model ? most : tokens, groups);
    bool has_range = is_model && (groups || tokens <= FEW_TOKENS);
    Product indexed = indexed_product(&experts, has_range ? FEW_TOKENS : tokens);
    if (has_range) add_range(&indexed, CLGEMM_SIZE_BATCH, tokens);
    if (!groups)
        script_multiply(walk->script, &indexed);
    else if (is_model)
        script_expect_product(walk->script, &indexed);
}

static bool can_add_id(const Tensor *node) {
    return is_float(node->type) && is_float(node->src[1]->type) && fits_kernels(node);
}

static void record_add_id(Walk *walk, const Tensor *node) {
    script_launch(walk->script, &(Launch){.kernel = &ADD_ID,
                                          .tensors = {view_of(node), view_of(node->src[0]),
                                                      view_of(node->src[1]), view_of(node->src[2])},
                                          .columns = node->ne[0],
                                          .rows = ggml_nrows(node)});
}

// Whether node `index` is the view of one slot of every token, and has one reader.
static bool is_slice(const struct ggml_cgraph *graph, int index, const Tensor *whole, int slot) {
    const Tensor *view = graph->nodes[index];
    return view->op == GGML_OP_VIEW && view->src[0] == whole &&
           view->view_offs == (size_t)slot * whole->nb[1] && view->ne[0] == whole->ne[0] &&
           view->ne[1] == whole->ne[2] && ggml_is_matrix(view) && view->nb[1] == whole->nb[2] &&
           ggml_node_get_use_count(graph, index) == 1 && !(view->flags & GGML_TENSOR_FLAG_OUTPUT);
}

// llama.cpp weights the experts' outputs, takes a view of each slot, and adds them one by one.
int end_of_sum_of_experts(const struct ggml_cgraph *graph, int index) {
    const Tensor *weighted = graph->nodes[index];
    if (weighted->op != GGML_OP_MUL || weighted->type != GGML_TYPE_F32 || weighted->ne[3] != 1)
        return 0;
    const Tensor *weights = weighted->src[1];
    if (weighted->ne[1] < 2 || index + 2 * weighted->ne[1] > graph->n_nodes) return 0;
    int used = (int)weighted->ne[1];
    if (weights->ne[0] != 1 || weights->ne[1] != used || weights->ne[2] != weighted->ne[2] ||
        !can_run(weighted) || !ggml_node_has_n_uses(graph, index, used))
        return 0;
    for (int slot = 0; slot < used; slot++)
        if (!is_slice(graph, index + 1 + slot, weighted, slot)) return 0;
    const Tensor *sum = graph->nodes[index + 1];
    for (int slot = 1; slot < used; slot++) {
        const Tensor *add = graph->nodes[index + used + slot];
        if (add->op != GGML_OP_ADD || add->src[0] != sum ||
            add->src[1] != graph->nodes[index + 1 + slot])
            return 0;
        if (slot + 1 < used && !ggml_node_has_n_uses(graph, index + used + slot, 1)) return 0;
        sum = add;
    }
    return index + 2 * used - 1;
}

bool record_sum_of_experts(Walk *walk) {
    int end = end_of_sum_of_experts(walk->graph, walk->index);
    if (!end) return false;
    const Tensor *weighted = walk->graph->nodes[walk->index], *sum = walk->graph->nodes[end];
    if (tensors_overlap(sum, weighted->src[0]) || tensors_overlap(sum, weighted->src[1]))
        return false;
    script_launch(walk->script, &(Launch){.kernel = &ADD_SLICES,
                                          .tensors = {view_of(sum), view_of(weighted->src[0]),
                                                      view_of(weighted->src[1])},
                                          .columns = sum->ne[0],
                                          .rows = sum->ne[1]});
    walk->index = end;
    return true;
}

const Operation experts_operation = {can_run_experts, record_experts};
const Operation add_id_operation = {can_add_id, record_add_id};
