// Operations on whole rows: norms, sums, softmax and sorting.
#include "ops/walk.h"

#include <math.h>

static const Kernel NORM = {"norm", {"out", "in", "weight", "bias"}, sizeof(Scalars), true};
static const Kernel SUM_ROWS = {"sum_rows", {"out", "in"}, sizeof(Scalars), true};
static const Kernel SOFTMAX = {"softmax", {"out", "in", "mask", "sinks"}, sizeof(Softmax), true};
static const Kernel ARGSORT = {"argsort", {"out", "in"}, 0, false};

enum { NORM_WEIGHT = 2, NORM_BIAS = 3 };
enum { LONGEST_SORT = 1024 }; // its work grows with the square

static Launch row_launch(const Kernel *kernel, const Tensor *node) {
    const Tensor *in = node->src[0];
    return (Launch){.kernel = kernel,
                    .tensors = {view_of(node), view_of(in)},
                    .columns = in->ne[0],
                    .rows = ggml_nrows(in)};
}

static bool can_reduce(const Tensor *node) {
    return is_float(node->src[0]->type) && fits_kernels(node);
}

// Takes the next node into the norm if it is `op`, with its operand as tensor `slot`.
static void fuse_into_norm(Walk *walk, Launch *launch, const Tensor *norm, enum ggml_op op,
                           int slot) {
    const Tensor *reader = sole_reader(walk->graph, walk->index);
    const Tensor *operand =
        reader && reader->op == op ? other_operand(reader, walk->graph->nodes[walk->index]) : NULL;
    if (!operand) return;
    View out = view_of(reader);
    if (!may_write_while_reading(reader, norm->src[0]) ||
        !may_write_while_reading(reader, operand) ||
        views_overlap(&out, &launch->tensors[NORM_WEIGHT]))
        return;
    launch->tensors[slot] = view_of(operand);
    walk->index = next_work(walk->graph, walk->index);
}

Launch norm_launch(const Tensor *norm, View to, View from, View weight) {
    static const char *const variants[GGML_OP_COUNT] = {
        [GGML_OP_RMS_NORM] = "RMS", [GGML_OP_NORM] = "LAYER", [GGML_OP_L2_NORM] = "L2"};
    Scalars epsilon = {ggml_get_op_params_f32(norm, 0), 0};
    return (Launch){&NORM,
                    variants[norm->op],
                    {to, from, weight},
                    (from.ne[0] + PACK - 1) / PACK,
                    view_rows(&from),
                    {.scalars = epsilon}};
}

static void record_norm(Walk *walk, const Tensor *node) {
    Launch launch = norm_launch(node, view_of(node), view_of(node->src[0]), view_of(NULL));
    fuse_into_norm(walk, &launch, node, GGML_OP_MUL, NORM_WEIGHT);
    fuse_into_norm(walk, &launch, node, GGML_OP_ADD, NORM_BIAS);
    launch.tensors[0] = result_of(walk, walk->index);
    script_launch(walk->script, &launch);
}

static void record_sum_rows(Walk *walk, const Tensor *node) {
    Launch launch = row_launch(&SUM_ROWS, node);
    launch.settings.scalars.p = node->op == GGML_OP_MEAN ? (float)launch.columns : 1;
    script_launch(walk->script, &launch);
}

static bool can_softmax(const Tensor *node) {
    return node->type == GGML_TYPE_F32 && can_reduce(node);
}

static void record_softmax(Walk *walk, const Tensor *node) {
    float max_bias = fmaxf(ggml_get_op_params_f32(node, 1), 0);
    uint32_t steep_heads = 1;
    while (2 * (int64_t)steep_heads <= node->ne[2]) steep_heads *= 2;
    Launch launch = row_launch(&SOFTMAX, node);
    launch.tensors[2] = view_of(node->src[1]);
    launch.tensors[3] = view_of(node->src[2]);
    launch.settings.softmax = (Softmax){.scale = ggml_get_op_params_f32(node, 0),
                                        .steep_heads = steep_heads,
                                        .steep_base = exp2f(-max_bias / (float)steep_heads),
                                        .gentle_base = exp2f(-max_bias / (float)steep_heads / 2)};
    script_launch(walk->script, &launch);
}

static bool can_sort(const Tensor *node) {
    return node->src[0]->ne[0] <= LONGEST_SORT && can_reduce(node);
}

static void record_sort(Walk *walk, const Tensor *node) {
    bool ascends =
        node->op == GGML_OP_ARGSORT && ggml_get_op_params_i32(node, 0) == GGML_SORT_ORDER_ASC;
    Launch launch = row_launch(&ARGSORT, node);
    launch.variant = ascends ? "ASCENDING" : "DESCENDING";
    script_launch(walk->script, &launch);
}

const Operation norm_operation = {can_reduce, record_norm};
const Operation sum_rows_operation = {can_reduce, record_sum_rows};
const Operation softmax_operation = {can_softmax, record_softmax};
const Operation argsort_operation = {can_sort, record_sort};
