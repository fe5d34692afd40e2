// What the files of this folder share: the place in the graph, and the table of operations.
#ifndef GGML_CLGEMM_WALK_H
#define GGML_CLGEMM_WALK_H

#include "ops/operations.h"

#include "ggml-impl.h"

enum {
    MOST_MASKS = 4,
    MOST_NARROWED = 2 // a gated product reads one and writes the other
};

// Scratch memory that one layer after another uses.
typedef struct {
    Location at;
    size_t bytes;
} Area;

typedef struct {
    const Tensor *tensor;
    int last_reader;
    Area area;
} Narrowed;

typedef struct {
    Script *script;
    const Model *model;
    const struct ggml_cgraph *graph;
    int first; // the node at which the step that is being recorded starts
    int index; // of the last node that has been recorded, or is being
    struct {
        const Tensor *tensor;
        View copy;
    } masks[MOST_MASKS]; // which the layers share
    Narrowed narrowed[MOST_NARROWED];
    Area projections, expert_inputs, expert_outputs;
} Walk;

typedef struct {
    bool (*can_run)(const Tensor *node);
    // It may fuse later nodes, and then moves the walk on to the last of them.
    void (*record)(Walk *walk, const Tensor *node);
} Operation;

extern const Operation add_id_operation, argsort_operation, attention_operation, concat_operation,
    convolution_operation, copy_operation, experts_operation, get_rows_operation, im2col_operation,
    map_operation, mul_mat_operation, norm_operation, pad_operation, repeat_operation,
    rope_operation, set_rows_operation, softmax_operation, sum_rows_operation;

bool is_work(const Tensor *node);
// The first node after `index` that computes something, or the count of nodes.
int next_work(const struct ggml_cgraph *graph, int index);
// That node, if nothing else reads node `index`, which then need not be stored. Or NULL.
const Tensor *sole_reader(const struct ggml_cgraph *graph, int index);
bool has_one_reader(const struct ggml_cgraph *graph, const Tensor *tensor);
// The other input of an ADD or MUL that keeps the shape and type of `input`, and whose other input
// matches it or has size 1 in each dimension. Or NULL.
const Tensor *other_operand(const Tensor *binary, const Tensor *input);

bool is_float(enum ggml_type type);
bool is_weights(const Tensor *tensor);
// Whether the plug-in's own kernels can address the node and all its inputs.
bool fits_kernels(const Tensor *node);

// Memory for a row of each token, which is good until the area's next use.
Location reuse_scratch(Walk *walk, Area *area, size_t row_bytes, int64_t tokens);
// Where node `index` must be stored, and where a MUL_MAT then finds its activations.
View result_of(Walk *walk, int index);
View activations_of(const Walk *walk, const Tensor *product);

Launch copy_launch(View to, View from);
Launch fill_launch(View to, float value);
Launch norm_launch(const Tensor *norm, View to, View from, View weight);
// The heads of `in` go first to `out`, then to the caches of two SET_ROWS. Each of the three may be
// absent. All but the values are rotated as `rope` says.
void record_rotation(Walk *walk, const Tensor *rope, View in, View out, const Tensor *keys,
                     const Tensor *values);

// The permissions that a product of weights has.
int32_t math_of(const Tensor *product);
bool can_multiply(const Tensor *product);

// Two products of one operation, and the GLU that alone reads them.
typedef struct {
    const Tensor *up, *glu;
    int end; // the GLU's index
    clgemm_post_op activation;
    int64_t up_stride; // elements from the gate's weights to up's; 0 if no product can take both
} Gate;

// Whether the walk's node is the first of them.
bool find_gate(const Walk *walk, Gate *gate);

// Fusions that start at the walk's node. They record nothing unless they return true.
bool record_projections(Walk *walk);
bool record_sum_of_experts(Walk *walk);
// The node whose output the sum of experts that starts at `index` is, or 0.
int end_of_sum_of_experts(const struct ggml_cgraph *graph, int index);

#endif
