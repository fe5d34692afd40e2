// Problems in the terms of other libraries. A problem that has no such form is refused.
#ifndef CLGEMM_TOOL_SHAPES_H
#define CLGEMM_TOOL_SHAPES_H

#include <clgemm.h>

typedef struct {
    clgemm_type type;
    int rank;
    int64_t sizes[CLGEMM_MAX_RANK], strides[CLGEMM_MAX_RANK];
} tensor_form;

tensor_form form_of(const clgemm_problem *problem, clgemm_role role);
// Whether the tensor is dense, with dimension 1 either in its place or last.
bool is_dense_form(const tensor_form *tensor, bool channels_last);

typedef struct {
    clgemm_role role;
    clgemm_type type;
    bool transposed;
    int64_t ld, batch_stride;
} blas_matrix;

// A column-major product. For a row-major D it is the transposed one, and `left` is B.
typedef struct {
    int64_t m, n, k, batch;
    blas_matrix left, right, out;
    double alpha, beta; // C lies as D does
    unsigned math;
} blas_shape;

bool blas_shape_of(const clgemm_problem *problem, blas_shape *shape);
// For libraries that have one type for all three matrices, and overwrite C.
bool classic_blas_shape_of(const clgemm_problem *problem, blas_shape *shape);

// A convolution in one type, with equal padding at both ends, alpha 1 and beta 0.
typedef struct {
    clgemm_operation pass;
    clgemm_role x_role, w_role, y_role;
    tensor_form x, w, y;
    int dims;
    int64_t stride[3], dilation[3], pad[3], groups;
    unsigned math;
} conv_shape;

bool conv_shape_of(const clgemm_problem *problem, conv_shape *shape);

#endif
