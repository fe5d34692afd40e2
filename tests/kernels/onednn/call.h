/* One call to oneDNN on the CPU. This hides the differences between its versions 2 and 3. */
#ifndef TEST_KERNELS_ONEDNN_CALL_H
#define TEST_KERNELS_ONEDNN_CALL_H

#include "kernels/trial.h"

#include <dnnl.h>

enum { MAX_CALL_ARGS = 32 };

#if DNNL_VERSION_MAJOR < 3
typedef const dnnl_memory_desc_t *layout;
#else
typedef const_dnnl_memory_desc_t layout;
#endif

typedef struct {
    dnnl_engine_t engine;
    dnnl_primitive_attr_t attributes;
    dnnl_post_ops_t post_ops;
    dnnl_exec_arg_t args[MAX_CALL_ARGS];
    int arg_count;
} call;

/* In oneDNN's terms, where a dilation of 0 leaves no gaps. */
typedef struct {
    dnnl_dims_t strides, dilations, pad_begin, pad_end;
} geometry;

call call_begin(void);
void call_end(call *c);

/* Binds a dense copy of the values: as s8, u8 or s32 if they are integers, and otherwise as f32. */
layout call_bind(call *c, int arg, const tensor *t);
/* Reads back what was bound, rounded to the type of `t`. */
void call_read(const call *c, int arg, tensor *t);

/* Multiplies the integer sums by one scale, or by one for each column or output channel. The masks
 * name those dimensions of the weights and of the output. */
void call_scale(call *c, const tensor *scales, int weights_mask, int output_mask);
void call_zero_point(call *c, int arg, const tensor *zero);

void call_append_sum(call *c, double beta);
void call_append_unary(call *c, dnnl_alg_kind_t kind, double p, double q);
void call_append_binary(call *c, dnnl_alg_kind_t kind, const tensor *operand);
void call_append_prelu(call *c, const tensor *slopes);

void call_matmul(call *c, layout a, layout b, layout d);
/* `bias_gradient` is for the weights pass, and may be NULL. */
void call_convolution(call *c, clgemm_operation pass, layout x, layout w, layout y,
                      layout bias_gradient, const geometry *g);

#endif
