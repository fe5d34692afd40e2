// CLBlast's routines for any type. The C functions and the C++ templates both forward here.
// Each returns a CLBlast status code.
#ifndef CLGEMM_COMPAT_ROUTINES_H
#define CLGEMM_COMPAT_ROUTINES_H

#include <clgemm.h>

#if defined(_WIN32) && defined(clgemm_clblast_EXPORTS)
#define CB_EXPORT __declspec(dllexport)
#elif defined(_WIN32)
#define CB_EXPORT
#else
#define CB_EXPORT __attribute__((visibility("default")))
#endif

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

// The other level 3 routines. `type` is the matrices'; a scalar that the routine has as a real
// number is one. These functions give a valid value to each member that the routine lacks.
typedef struct {
    clgemm_operation routine;
    clgemm_type type;
    int layout, side, triangle, trans, diagonal;
    size_t m, n, k;
    const void *alpha, *beta;
    cb_array a, b, c;
} cb_level3_args;

static inline cb_level3_args cb_symmetric_args(clgemm_operation routine, clgemm_type type,
                                               int layout, int side, int triangle, size_t m,
                                               size_t n, const void *alpha, cb_array a, cb_array b,
                                               const void *beta, cb_array c) {
    cb_level3_args args = {
        routine, type, layout, side, triangle, CLGEMM_NO_TRANS, CLGEMM_NON_UNIT, m, n, 0,
        alpha,   beta, a,      b,    c};
    return args;
}

static inline cb_level3_args cb_update_args(clgemm_operation routine, clgemm_type type, int layout,
                                            int triangle, int trans, size_t n, size_t k,
                                            const void *alpha, cb_array a, cb_array b,
                                            const void *beta, cb_array c) {
    cb_level3_args args = {routine, type, layout, CLGEMM_LEFT, triangle, trans, CLGEMM_NON_UNIT,
                           n,       n,    k,      alpha,       beta,     a,     b,
                           c};
    return args;
}

static inline cb_level3_args cb_triangular_args(clgemm_operation routine, clgemm_type type,
                                                int layout, int side, int triangle, int trans,
                                                int diagonal, size_t m, size_t n, const void *alpha,
                                                cb_array a, cb_array b) {
    cb_level3_args args = {routine, type, layout, side, triangle, trans, diagonal, m,
                           n,       0,    alpha,  NULL, a,        b,     b};
    return args;
}

// `temp` may be NULL.
int cb_gemm(cb_gemm_args args, cl_mem temp, cl_command_queue *queue, cl_event *event);
// Ignores the buffers and scalars of `args`.
int cb_gemm_temp_size(cb_gemm_args args, cl_command_queue *queue, size_t *bytes);
// `offsets` and `strides` are those of A, B and C.
int cb_gemm_batched(cb_gemm_args args, const size_t *const offsets[3], size_t batch,
                    cl_command_queue *queue, cl_event *event);
int cb_gemm_strided(cb_gemm_args args, const size_t strides[3], size_t batch,
                    cl_command_queue *queue, cl_event *event);
int cb_level3(cb_level3_args args, cl_command_queue *queue, cl_event *event);
int cb_gemv(cb_gemv_args args, cl_command_queue *queue, cl_event *event);
int cb_conv(cb_conv_args args, cl_command_queue *queue, cl_event *event);
int cb_clear_cache(void);
int cb_fill_cache(cl_device_id device);

#ifdef __cplusplus
}
#endif
#endif
