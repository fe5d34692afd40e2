// CLBlast's routines for any real type. The C functions and the C++ templates both forward here.
// Each returns a CLBlast status code.
#ifndef CLGEMM_COMPAT_ROUTINES_H
#define CLGEMM_COMPAT_ROUTINES_H

#include <clgemm.h>

#define CB_EXPORT __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

// Offsets and steps count elements. `ld` is a matrix's leading dimension or a vector's increment.
typedef struct {
    cl_mem buffer;
    size_t offset, ld;
} cb_array;

// `alpha` and `beta` point at values of `type`: one each, or in cb_gemm_batched one for each
// product.
typedef struct {
    clgemm_type type;
    int layout, trans_a, trans_b;
    size_t m, n, k;
    const void *alpha, *beta;
    cb_array a, b, c;
} cb_gemm_args;

typedef struct {
    clgemm_type type;
    int layout, trans;
    size_t m, n;
    const void *alpha, *beta;
    cb_array a, x, y;
} cb_gemv_args;

typedef struct {
    size_t size, filter, pad, stride, dilation;
} cb_axis;

typedef struct {
    clgemm_type type;
    int mode;
    size_t channels, filters, batch;
    cb_axis axes[2]; // height, width
    cb_array image, filter, result;
} cb_conv_args;

// `temp` may be NULL.
int cb_gemm(cb_gemm_args args, cl_mem temp, cl_command_queue *queue, cl_event *event);
// Ignores the buffers and scalars of `args`.
int cb_gemm_temp_size(cb_gemm_args args, cl_command_queue *queue, size_t *bytes);
// `offsets` and `strides` are those of A, B and C.
int cb_gemm_batched(cb_gemm_args args, const size_t *const offsets[3], size_t batch,
                    cl_command_queue *queue, cl_event *event);
int cb_gemm_strided(cb_gemm_args args, const size_t strides[3], size_t batch,
                    cl_command_queue *queue, cl_event *event);
int cb_gemv(cb_gemv_args args, cl_command_queue *queue, cl_event *event);
int cb_conv(cb_conv_args args, cl_command_queue *queue, cl_event *event);
int cb_clear_cache(void);
int cb_fill_cache(cl_device_id device);

#ifdef __cplusplus
}
#endif
#endif
