// CLBlast's C++ templates. Namespace, type names and parameter types make up the mangled names, and
// so must stay exactly as CLBlast declares them.
#include "routines.h"

#include <complex>

namespace {

using c64 = std::complex<float>;
using c128 = std::complex<double>;

template <typename T> constexpr clgemm_type type_of = CLGEMM_NO_TYPE;
template <> constexpr clgemm_type type_of<float> = CLGEMM_F32;
template <> constexpr clgemm_type type_of<double> = CLGEMM_F64;
template <> constexpr clgemm_type type_of<cl_half> = CLGEMM_F16;
template <> constexpr clgemm_type type_of<c64> = CLGEMM_C64;
template <> constexpr clgemm_type type_of<c128> = CLGEMM_C128;

} // namespace

#pragma GCC visibility push(default)
namespace clblast {

enum class StatusCode : int;
enum class Layout : int;
enum class Transpose : int;
enum class Triangle : int;
enum class Diagonal : int;
enum class Side : int;
enum class KernelMode : int;

template <typename T>
static cb_gemm_args gemm_args(Layout layout, Transpose trans_a, Transpose trans_b, size_t m,
                              size_t n, size_t k, const T *alpha, const T *beta, cb_array a,
                              cb_array b, cb_array c) {
    return {type_of<T>, int(layout), int(trans_a), int(trans_b), m, n, k, alpha, beta, a, b, c};
}

template <typename T>
StatusCode Gemm(Layout layout, Transpose trans_a, Transpose trans_b, size_t m, size_t n, size_t k,
                T alpha, cl_mem a, size_t a_offset, size_t lda, cl_mem b, size_t b_offset,
                size_t ldb, T beta, cl_mem c, size_t c_offset, size_t ldc, cl_command_queue *queue,
                cl_event *event, cl_mem temp) {
    auto args = gemm_args(layout, trans_a, trans_b, m, n, k, &alpha, &beta, {a, a_offset, lda},
                          {b, b_offset, ldb}, {c, c_offset, ldc});
    return StatusCode(cb_gemm(args, temp, queue, event));
}

template <typename T>
StatusCode GemmTempBufferSize(Layout layout, Transpose trans_a, Transpose trans_b, size_t m,
                              size_t n, size_t k, size_t a_offset, size_t lda, size_t b_offset,
                              size_t ldb, size_t c_offset, size_t ldc, cl_command_queue *queue,
                              size_t &bytes) {
    auto args =
        gemm_args<T>(layout, trans_a, trans_b, m, n, k, nullptr, nullptr, {nullptr, a_offset, lda},
                     {nullptr, b_offset, ldb}, {nullptr, c_offset, ldc});
    return StatusCode(cb_gemm_temp_size(args, queue, &bytes));
}

template <typename T>
StatusCode GemmBatched(Layout layout, Transpose trans_a, Transpose trans_b, size_t m, size_t n,
                       size_t k, const T *alphas, cl_mem a, const size_t *a_offsets, size_t lda,
                       cl_mem b, const size_t *b_offsets, size_t ldb, const T *betas, cl_mem c,
                       const size_t *c_offsets, size_t ldc, size_t batch, cl_command_queue *queue,
                       cl_event *event) {
    auto args = gemm_args(layout, trans_a, trans_b, m, n, k, alphas, betas, {a, 0, lda},
                          {b, 0, ldb}, {c, 0, ldc});
    const size_t *offsets[] = {a_offsets, b_offsets, c_offsets};
    return StatusCode(cb_gemm_batched(args, offsets, batch, queue, event));
}

template <typename T>
StatusCode GemmStridedBatched(Layout layout, Transpose trans_a, Transpose trans_b, size_t m,
                              size_t n, size_t k, T alpha, cl_mem a, size_t a_offset, size_t lda,
                              size_t a_stride, cl_mem b, size_t b_offset, size_t ldb,
                              size_t b_stride, T beta, cl_mem c, size_t c_offset, size_t ldc,
                              size_t c_stride, size_t batch, cl_command_queue *queue,
                              cl_event *event) {
    auto args = gemm_args(layout, trans_a, trans_b, m, n, k, &alpha, &beta, {a, a_offset, lda},
                          {b, b_offset, ldb}, {c, c_offset, ldc});
    const size_t strides[] = {a_stride, b_stride, c_stride};
    return StatusCode(cb_gemm_strided(args, strides, batch, queue, event));
}

template <typename T>
StatusCode Symm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha, cl_mem a,
                size_t a_offset, size_t lda, cl_mem b, size_t b_offset, size_t ldb, T beta,
                cl_mem c, size_t c_offset, size_t ldc, cl_command_queue *queue, cl_event *event) {
    auto args = cb_symmetric_args(CLGEMM_SYMM, type_of<T>, int(layout), int(side), int(triangle), m,
                                  n, &alpha, {a, a_offset, lda}, {b, b_offset, ldb}, &beta,
                                  {c, c_offset, ldc});
    return StatusCode(cb_level3(args, queue, event));
}

template <typename T>
StatusCode Hemm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha, cl_mem a,
                size_t a_offset, size_t lda, cl_mem b, size_t b_offset, size_t ldb, T beta,
                cl_mem c, size_t c_offset, size_t ldc, cl_command_queue *queue, cl_event *event) {
    auto args = cb_symmetric_args(CLGEMM_HEMM, type_of<T>, int(layout), int(side), int(triangle), m,
                                  n, &alpha, {a, a_offset, lda}, {b, b_offset, ldb}, &beta,
                                  {c, c_offset, ldc});
    return StatusCode(cb_level3(args, queue, event));
}

template <typename T>
StatusCode Syrk(Layout layout, Triangle triangle, Transpose trans, size_t n, size_t k, T alpha,
                cl_mem a, size_t a_offset, size_t lda, T beta, cl_mem c, size_t c_offset,
                size_t ldc, cl_command_queue *queue, cl_event *event) {
    auto args = cb_update_args(CLGEMM_SYRK, type_of<T>, int(layout), int(triangle), int(trans), n,
                               k, &alpha, {a, a_offset, lda}, {}, &beta, {c, c_offset, ldc});
    return StatusCode(cb_level3(args, queue, event));
}

template <typename T>
StatusCode Herk(Layout layout, Triangle triangle, Transpose trans, size_t n, size_t k, T alpha,
                cl_mem a, size_t a_offset, size_t lda, T beta, cl_mem c, size_t c_offset,
                size_t ldc, cl_command_queue *queue, cl_event *event) {
    auto args =
        cb_update_args(CLGEMM_HERK, type_of<std::complex<T>>, int(layout), int(triangle),
                       int(trans), n, k, &alpha, {a, a_offset, lda}, {}, &beta, {c, c_offset, ldc});
    return StatusCode(cb_level3(args, queue, event));
}

template <typename T>
StatusCode Syr2k(Layout layout, Triangle triangle, Transpose trans, size_t n, size_t k, T alpha,
                 cl_mem a, size_t a_offset, size_t lda, cl_mem b, size_t b_offset, size_t ldb,
                 T beta, cl_mem c, size_t c_offset, size_t ldc, cl_command_queue *queue,
                 cl_event *event) {
    auto args =
        cb_update_args(CLGEMM_SYR2K, type_of<T>, int(layout), int(triangle), int(trans), n, k,
                       &alpha, {a, a_offset, lda}, {b, b_offset, ldb}, &beta, {c, c_offset, ldc});
    return StatusCode(cb_level3(args, queue, event));
}

template <typename T, typename U>
StatusCode Her2k(Layout layout, Triangle triangle, Transpose trans, size_t n, size_t k, T alpha,
                 cl_mem a, size_t a_offset, size_t lda, cl_mem b, size_t b_offset, size_t ldb,
                 U beta, cl_mem c, size_t c_offset, size_t ldc, cl_command_queue *queue,
                 cl_event *event) {
    auto args =
        cb_update_args(CLGEMM_HER2K, type_of<T>, int(layout), int(triangle), int(trans), n, k,
                       &alpha, {a, a_offset, lda}, {b, b_offset, ldb}, &beta, {c, c_offset, ldc});
    return StatusCode(cb_level3(args, queue, event));
}

template <typename T>
StatusCode Trmm(Layout layout, Side side, Triangle triangle, Transpose trans, Diagonal diagonal,
                size_t m, size_t n, T alpha, cl_mem a, size_t a_offset, size_t lda, cl_mem b,
                size_t b_offset, size_t ldb, cl_command_queue *queue, cl_event *event) {
    auto args = cb_triangular_args(CLGEMM_TRMM, type_of<T>, int(layout), int(side), int(triangle),
                                   int(trans), int(diagonal), m, n, &alpha, {a, a_offset, lda},
                                   {b, b_offset, ldb});
    return StatusCode(cb_level3(args, queue, event));
}

template <typename T>
StatusCode Trsm(Layout layout, Side side, Triangle triangle, Transpose trans, Diagonal diagonal,
                size_t m, size_t n, T alpha, cl_mem a, size_t a_offset, size_t lda, cl_mem b,
                size_t b_offset, size_t ldb, cl_command_queue *queue, cl_event *event) {
    auto args = cb_triangular_args(CLGEMM_TRSM, type_of<T>, int(layout), int(side), int(triangle),
                                   int(trans), int(diagonal), m, n, &alpha, {a, a_offset, lda},
                                   {b, b_offset, ldb});
    return StatusCode(cb_level3(args, queue, event));
}

template <typename T>
StatusCode Gemv(Layout layout, Transpose trans, size_t m, size_t n, T alpha, cl_mem a,
                size_t a_offset, size_t lda, cl_mem x, size_t x_offset, size_t x_inc, T beta,
                cl_mem y, size_t y_offset, size_t y_inc, cl_command_queue *queue, cl_event *event) {
    return StatusCode(cb_gemv({type_of<T>, int(layout), int(trans), m, n, &alpha, &beta,
                               cb_array{a, a_offset, lda}, cb_array{x, x_offset, x_inc},
                               cb_array{y, y_offset, y_inc}},
                              queue, event));
}

template <typename T>
StatusCode Convgemm(KernelMode mode, size_t channels, size_t height, size_t width, size_t filter_h,
                    size_t filter_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w,
                    size_t dilation_h, size_t dilation_w, size_t filters, size_t batch,
                    cl_mem image, size_t image_offset, cl_mem filter, size_t filter_offset,
                    cl_mem result, size_t result_offset, cl_command_queue *queue, cl_event *event) {
    cb_conv_args args = {type_of<T>,
                         int(mode),
                         channels,
                         filters,
                         batch,
                         {{height, filter_h, pad_h, stride_h, dilation_h},
                          {width, filter_w, pad_w, stride_w, dilation_w}},
                         {image, image_offset, 0},
                         {filter, filter_offset, 0},
                         {result, result_offset, 0}};
    return StatusCode(cb_conv(args, queue, event));
}

StatusCode ClearCache() { return StatusCode(cb_clear_cache()); }
StatusCode FillCache(cl_device_id device) { return StatusCode(cb_fill_cache(device)); }

#define INSTANTIATE_GEMM(T)                                                                        \
    template decltype(Gemm<T>) Gemm<T>;                                                            \
    template decltype(GemmTempBufferSize<T>) GemmTempBufferSize<T>;                                \
    template decltype(GemmBatched<T>) GemmBatched<T>;                                              \
    template decltype(GemmStridedBatched<T>) GemmStridedBatched<T>

#define INSTANTIATE_REAL(T)                                                                        \
    template decltype(Gemv<T>) Gemv<T>;                                                            \
    template decltype(Convgemm<T>) Convgemm<T>

#define INSTANTIATE_LEVEL3(T)                                                                      \
    template decltype(Symm<T>) Symm<T>;                                                            \
    template decltype(Syrk<T>) Syrk<T>;                                                            \
    template decltype(Syr2k<T>) Syr2k<T>;                                                          \
    template decltype(Trmm<T>) Trmm<T>;                                                            \
    template decltype(Trsm<T>) Trsm<T>

#define INSTANTIATE_HERMITIAN(T, Real)                                                             \
    template decltype(Hemm<T>) Hemm<T>;                                                            \
    template decltype(Herk<Real>) Herk<Real>;                                                      \
    template decltype(Her2k<T, Real>) Her2k<T, Real>

INSTANTIATE_GEMM(float);
INSTANTIATE_GEMM(double);
INSTANTIATE_GEMM(cl_half);
INSTANTIATE_GEMM(c64);
INSTANTIATE_GEMM(c128);
INSTANTIATE_REAL(float);
INSTANTIATE_REAL(double);
INSTANTIATE_REAL(cl_half);
INSTANTIATE_LEVEL3(float);
INSTANTIATE_LEVEL3(double);
INSTANTIATE_LEVEL3(c64);
INSTANTIATE_LEVEL3(c128);
INSTANTIATE_HERMITIAN(c64, float);
INSTANTIATE_HERMITIAN(c128, double);

} // namespace clblast
#pragma GCC visibility pop
