// CLBlast's C functions. Callers declare them through CLBlast's own header, whose enums are ints.
#include "routines.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define GEMM_PARAMETERS(T)                                                                         \
    int layout, int trans_a, int trans_b, size_t m, size_t n, size_t k, T alpha, cl_mem a,         \
        size_t a_offset, size_t lda, cl_mem b, size_t b_offset, size_t ldb, T beta, cl_mem c,      \
        size_t c_offset, size_t ldc, cl_command_queue *queue, cl_event *event

#define GEMM_ARGS(type)                                                                            \
    (cb_gemm_args) {                                                                               \
        type, layout, trans_a, trans_b, m, n, k, &alpha, &beta, {a, a_offset, lda},                \
            {b, b_offset, ldb}, {                                                                  \
            c, c_offset, ldc                                                                       \
        }                                                                                          \
    }

#define GEMM(letter, T, type)                                                                      \
    CB_EXPORT int CLBlast##letter##gemm(GEMM_PARAMETERS(T)) {                                      \
        return cb_gemm(GEMM_ARGS(type), NULL, queue, event);                                       \
    }

#define GEMM_WITH_TEMP_BUFFER(letter, T, type)                                                     \
    CB_EXPORT int CLBlast##letter##gemmWithTempBuffer(GEMM_PARAMETERS(T), cl_mem temp) {           \
        return cb_gemm(GEMM_ARGS(type), temp, queue, event);                                       \
    }

#define GEMM_TEMP_BUFFER_SIZE(letter, type)                                                        \
    CB_EXPORT int CLBlast##letter##GemmTempBufferSize(                                             \
        int layout, int trans_a, int trans_b, size_t m, size_t n, size_t k, size_t a_offset,       \
        size_t lda, size_t b_offset, size_t ldb, size_t c_offset, size_t ldc,                      \
        cl_command_queue *queue, size_t *bytes) {                                                  \
        cb_gemm_args args = {type,                                                                 \
                             layout,                                                               \
                             trans_a,                                                              \
                             trans_b,                                                              \
                             m,                                                                    \
                             n,                                                                    \
                             k,                                                                    \
                             NULL,                                                                 \
                             NULL,                                                                 \
                             {NULL, a_offset, lda},                                                \
                             {NULL, b_offset, ldb},                                                \
                             {NULL, c_offset, ldc}};                                               \
        return cb_gemm_temp_size(args, queue, bytes);                                              \
    }

#define GEMM_BATCHED(letter, T, type)                                                              \
    CB_EXPORT int CLBlast##letter##gemmBatched(                                                    \
        int layout, int trans_a, int trans_b, size_t m, size_t n, size_t k, const T *alphas,       \
        cl_mem a, const size_t *a_offsets, size_t lda, cl_mem b, const size_t *b_offsets,          \
        size_t ldb, const T *betas, cl_mem c, const size_t *c_offsets, size_t ldc, size_t batch,   \
        cl_command_queue *queue, cl_event *event) {                                                \
        cb_gemm_args args = {type, layout, trans_a, trans_b,     m,           n,                   \
                             k,    alphas, betas,   {a, 0, lda}, {b, 0, ldb}, {c, 0, ldc}};        \
        const size_t *offsets[] = {a_offsets, b_offsets, c_offsets};                               \
        return cb_gemm_batched(args, offsets, batch, queue, event);                                \
    }

#define GEMM_STRIDED_BATCHED(letter, T, type)                                                      \
    CB_EXPORT int CLBlast##letter##gemmStridedBatched(                                             \
        int layout, int trans_a, int trans_b, size_t m, size_t n, size_t k, T alpha, cl_mem a,     \
        size_t a_offset, size_t lda, size_t a_stride, cl_mem b, size_t b_offset, size_t ldb,       \
        size_t b_stride, T beta, cl_mem c, size_t c_offset, size_t ldc, size_t c_stride,           \
        size_t batch, cl_command_queue *queue, cl_event *event) {                                  \
        const size_t strides[] = {a_stride, b_stride, c_stride};                                   \
        return cb_gemm_strided(GEMM_ARGS(type), strides, batch, queue, event);                     \
    }

#define GEMV(letter, T, type)                                                                      \
    CB_EXPORT int CLBlast##letter##gemv(                                                           \
        int layout, int trans, size_t m, size_t n, T alpha, cl_mem a, size_t a_offset, size_t lda, \
        cl_mem x, size_t x_offset, size_t x_inc, T beta, cl_mem y, size_t y_offset, size_t y_inc,  \
        cl_command_queue *queue, cl_event *event) {                                                \
        cb_gemv_args args = {type,                                                                 \
                             layout,                                                               \
                             trans,                                                                \
                             m,                                                                    \
                             n,                                                                    \
                             &alpha,                                                               \
                             &beta,                                                                \
                             {a, a_offset, lda},                                                   \
                             {x, x_offset, x_inc},                                                 \
                             {y, y_offset, y_inc}};                                                \
        return cb_gemv(args, queue, event);                                                        \
    }

#define CONVGEMM(letter, type)                                                                     \
    CB_EXPORT int CLBlast##letter##convgemm(                                                       \
        int mode, size_t channels, size_t height, size_t width, size_t filter_h, size_t filter_w,  \
        size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h,           \
        size_t dilation_w, size_t filters, size_t batch, cl_mem image, size_t image_offset,        \
        cl_mem filter, size_t filter_offset, cl_mem result, size_t result_offset,                  \
        cl_command_queue *queue, cl_event *event) {                                                \
        cb_conv_args args = {type,                                                                 \
                             mode,                                                                 \
                             channels,                                                             \
                             filters,                                                              \
                             batch,                                                                \
                             {{height, filter_h, pad_h, stride_h, dilation_h},                     \
                              {width, filter_w, pad_w, stride_w, dilation_w}},                     \
                             {image, image_offset, 0},                                             \
                             {filter, filter_offset, 0},                                           \
                             {result, result_offset, 0}};                                          \
        return cb_conv(args, queue, event);                                                        \
    }

#define GEMMS(letter, T, type)                                                                     \
    GEMM(letter, T, type)                                                                          \
    GEMM_WITH_TEMP_BUFFER(letter, T, type)                                                         \
    GEMM_TEMP_BUFFER_SIZE(letter, type)                                                            \
    GEMM_BATCHED(letter, T, type)                                                                  \
    GEMM_STRIDED_BATCHED(letter, T, type)

#define ROUTINES(letter, T, type)                                                                  \
    GEMMS(letter, T, type)                                                                         \
    GEMV(letter, T, type)                                                                          \
    CONVGEMM(letter, type)

ROUTINES(S, float, CLGEMM_F32)
ROUTINES(D, double, CLGEMM_F64)
ROUTINES(H, cl_half, CLGEMM_F16)
GEMMS(C, cl_float2, CLGEMM_C64)
GEMMS(Z, cl_double2, CLGEMM_C128)

CB_EXPORT int CLBlastClearCache(void) { return cb_clear_cache(); }
CB_EXPORT int CLBlastFillCache(cl_device_id device) { return cb_fill_cache(device); }
