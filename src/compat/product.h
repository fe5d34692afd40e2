// What Gemm, its batched forms and Gemv all come down to: C = alpha * A * B + beta * C, by strides.
#ifndef CLGEMM_COMPAT_PRODUCT_H
#define CLGEMM_COMPAT_PRODUCT_H

#include "routines.h"
#include "status.h"

enum { CB_MATRICES = 3 };

typedef struct {
    cb_operand_name name;
    cb_array array;
    size_t rows, cols;
    bool by_column;
    size_t batch_stride;
} cb_matrix;

typedef struct {
    clgemm_type type;
    size_t batch;
    double alpha[2], beta[2];        // real and imaginary parts
    bool conjugates[CB_C];           // A and B
    cb_matrix matrices[CB_MATRICES]; // indexed by CB_A, CB_B and CB_C
    cl_mem temp;                     // the caller's workspace, or NULL
} cb_product;

// The length of a contiguous line, which is the least leading dimension.
size_t cb_line(const cb_matrix *matrix);
// The elements from the first of one matrix to its last.
size_t cb_span(const cb_matrix *matrix);

// Takes element `index` of each array as the product's scalars.
int cb_product_set_scalars(cb_product *product, const void *alphas, const void *betas,
                           size_t index);
// Checks a matrix's buffer, unless reference BLAS would not touch it.
int cb_product_check_buffer(const cb_product *product, int which);
int cb_check_ld(const cb_matrix *matrix);
// Both checks, for each matrix in turn.
int cb_product_check(const cb_product *product);
// The workspace that serves the product for any scalars.
int cb_product_temp_size(const cb_product *product, const clgemm_context *context, size_t *bytes);
// Enqueues a product whose buffers have been checked. `after` and `event` may be NULL.
int cb_product_enqueue(const cb_product *product, clgemm_context *context, cl_command_queue queue,
                       cl_event after, cl_event *event);
// The same, in the session of `queue`.
int cb_product_run(const cb_product *product, cl_command_queue *queue, cl_event *event);

#endif
