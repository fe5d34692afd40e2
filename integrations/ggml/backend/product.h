// Work for clgemm: a problem, and the memory of one call.
#ifndef GGML_CLGEMM_PRODUCT_H
#define GGML_CLGEMM_PRODUCT_H

#include "backend/view.h"

enum {
    MOST_OPERANDS = 6,
    MOST_POST_OPS = 4,
    MOST_RANK = 6,
    MOST_RANGES = 2,
    MOST_SPATIAL_DIMS = 3
};

typedef struct {
    clgemm_type type;
    int32_t role, rank, alignment;
    int64_t sizes[MOST_RANK], strides[MOST_RANK];
} Operand;

typedef struct {
    clgemm_post_op op;
    float p, q;
} PostOp;

// Its bytes are the key of its plan, so it has no padding.
typedef struct {
    clgemm_operation operation;
    clgemm_post_op gate;
    int32_t math, operand_count, post_op_count, range_count;
    Operand operands[MOST_OPERANDS];
    PostOp post_ops[MOST_POST_OPS];
    clgemm_range ranges[MOST_RANGES];
    struct {
        int64_t dims, groups;
        int64_t strides[MOST_SPATIAL_DIMS], dilations[MOST_SPATIAL_DIMS], pads[MOST_SPATIAL_DIMS];
    } convolution;
    float scale, softcap; // of attention
} Problem;

typedef struct {
    Location operands[MOST_OPERANDS];
    int64_t sizes[MOST_RANGES];
} Binding;

typedef struct {
    Problem problem;
    Binding binding;
} Product;

// One dimension of an operand.
typedef struct {
    int64_t size, stride; // in elements
} Axis;

// CLGEMM_NO_TYPE for a type that clgemm lacks.
clgemm_type library_type(enum ggml_type type);
// Whether clgemm can address the tensor's elements. One that is NULL passes.
bool library_can_address(const Tensor *tensor);

Axis axis_of(const View *view, int dim);
// The axes go from the outermost to the innermost.
void add_operand(Product *product, int role, const View *view, int rank, const Axis *axes);
// The view's own dimensions, up to `rank`.
void add_view(Product *product, int role, const View *view, int rank);
// The view as one matrix of `rows`, which lie evenly.
void add_rows(Product *product, int role, View view, int64_t rows, int rank);
// Makes the plan serve every `role` from 1 to what the operands state, and this call have `size`.
void add_range(Product *product, clgemm_role role, int64_t size);

clgemm_plan *plan_compile(const Device *device, const Problem *problem);
void plan_destroy(void *plan);
bool plan_enqueue(const Device *device, const clgemm_plan *plan, const Problem *problem,
                  const Binding *binding, cl_mem scratch, cl_mem workspace);

#endif
