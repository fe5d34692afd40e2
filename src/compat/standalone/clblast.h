// The part of CLBlast's C++ interface that clgemm implements. It needs C++11. Everything here is
// inline and calls the C functions, so it suits any compiler, whichever built the library.
#ifndef CLBLAST_CLBLAST_H_
#define CLBLAST_CLBLAST_H_

#include "clblast_c.h"

#include <complex>
#include <tuple>
#include <type_traits>

namespace clblast {
// It keeps these templates apart from the compiled ones of the same names.
inline namespace clgemm {

#define CLBLAST_CONSTANT(name, value) k##name = (value),
enum class StatusCode { CLBLAST_STATUS_CODES(CLBLAST_CONSTANT) };
#undef CLBLAST_CONSTANT

enum class Layout { kRowMajor = CLBlastLayoutRowMajor, kColMajor };
enum class Transpose { kNo = CLBlastTransposeNo, kYes, kConjugate };
enum class Triangle { kUpper = CLBlastTriangleUpper, kLower };
enum class Diagonal { kNonUnit = CLBlastDiagonalNonUnit, kUnit };
enum class Side { kLeft = CLBlastSideLeft, kRight };
enum class KernelMode { kCrossCorrelation = CLBlastKernelModeCrossCorrelation, kConvolution };

namespace detail {

// The place of a type in the order S, D, C, Z, H.
template <typename T> struct place;
template <> struct place<float> : std::integral_constant<size_t, 0> {};
template <> struct place<double> : std::integral_constant<size_t, 1> {};
template <> struct place<std::complex<float>> : std::integral_constant<size_t, 2> {};
template <> struct place<std::complex<double>> : std::integral_constant<size_t, 3> {};
template <> struct place<cl_half> : std::integral_constant<size_t, 4> {};

template <typename T, typename... Functions>
typename std::tuple_element<place<T>::value, std::tuple<Functions...>>::type
pick(Functions... functions) {
    return std::get<place<T>::value>(std::make_tuple(functions...));
}

// An argument as the C function's parameter.
template <typename To, typename From> To convert(From value) { return static_cast<To>(value); }

template <typename To, typename Real> To convert(std::complex<Real> value) {
    return To{{value.real(), value.imag()}};
}

template <typename To, typename Real> To convert(const std::complex<Real> *values) {
    return reinterpret_cast<To>(values);
}

template <typename... Parameters, typename... Arguments>
StatusCode call(CLBlastStatusCode (*function)(Parameters...), Arguments... arguments) {
    return static_cast<StatusCode>(function(convert<Parameters>(arguments)...));
}

} // namespace detail

template <typename T>
StatusCode Gemm(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m, size_t n,
                size_t k, T alpha, CLBLAST_MATRIX(a), CLBLAST_MATRIX(b), T beta, CLBLAST_MATRIX(c),
                cl_command_queue *queue, cl_event *event = nullptr, cl_mem temp = nullptr) {
    return detail::call(detail::pick<T>(CLBlastSgemmWithTempBuffer, CLBlastDgemmWithTempBuffer,
                                        CLBlastCgemmWithTempBuffer, CLBlastZgemmWithTempBuffer,
                                        CLBlastHgemmWithTempBuffer),
                        layout, a_transpose, b_transpose, m, n, k, alpha, a, a_offset, a_ld, b,
                        b_offset, b_ld, beta, c, c_offset, c_ld, queue, event, temp);
}

template <typename T>
StatusCode GemmTempBufferSize(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                              size_t n, size_t k, size_t a_offset, size_t a_ld, size_t b_offset,
                              size_t b_ld, size_t c_offset, size_t c_ld, cl_command_queue *queue,
                              size_t &bytes) {
    return detail::call(detail::pick<T>(CLBlastSGemmTempBufferSize, CLBlastDGemmTempBufferSize,
                                        CLBlastCGemmTempBufferSize, CLBlastZGemmTempBufferSize,
                                        CLBlastHGemmTempBufferSize),
                        layout, a_transpose, b_transpose, m, n, k, a_offset, a_ld, b_offset, b_ld,
                        c_offset, c_ld, queue, &bytes);
}

template <typename T>
StatusCode GemmBatched(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                       size_t n, size_t k, const T *alphas, CLBLAST_LISTED(a), CLBLAST_LISTED(b),
                       const T *betas, CLBLAST_LISTED(c), size_t batch, cl_command_queue *queue,
                       cl_event *event = nullptr) {
    return detail::call(detail::pick<T>(CLBlastSgemmBatched, CLBlastDgemmBatched,
                                        CLBlastCgemmBatched, CLBlastZgemmBatched,
                                        CLBlastHgemmBatched),
                        layout, a_transpose, b_transpose, m, n, k, alphas, a, a_offsets, a_ld, b,
                        b_offsets, b_ld, betas, c, c_offsets, c_ld, batch, queue, event);
}

template <typename T>
StatusCode GemmStridedBatched(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                              size_t n, size_t k, T alpha, CLBLAST_STRIDED(a), CLBLAST_STRIDED(b),
                              T beta, CLBLAST_STRIDED(c), size_t batch, cl_command_queue *queue,
                              cl_event *event = nullptr) {
    return detail::call(detail::pick<T>(CLBlastSgemmStridedBatched, CLBlastDgemmStridedBatched,
                                        CLBlastCgemmStridedBatched, CLBlastZgemmStridedBatched,
                                        CLBlastHgemmStridedBatched),
                        layout, a_transpose, b_transpose, m, n, k, alpha, a, a_offset, a_ld,
                        a_stride, b, b_offset, b_ld, b_stride, beta, c, c_offset, c_ld, c_stride,
                        batch, queue, event);
}

template <typename T>
StatusCode Symm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha,
                CLBLAST_MATRIX(a), CLBLAST_MATRIX(b), T beta, CLBLAST_MATRIX(c),
                cl_command_queue *queue, cl_event *event = nullptr) {
    return detail::call(detail::pick<T>(CLBlastSsymm, CLBlastDsymm, CLBlastCsymm, CLBlastZsymm),
                        layout, side, triangle, m, n, alpha, a, a_offset, a_ld, b, b_offset, b_ld,
                        beta, c, c_offset, c_ld, queue, event);
}

template <typename T>
StatusCode Hemm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha,
                CLBLAST_MATRIX(a), CLBLAST_MATRIX(b), T beta, CLBLAST_MATRIX(c),
                cl_command_queue *queue, cl_event *event = nullptr) {
    return detail::call(detail::pick<T>(nullptr, nullptr, CLBlastChemm, CLBlastZhemm), layout, side,
                        triangle, m, n, alpha, a, a_offset, a_ld, b, b_offset, b_ld, beta, c,
                        c_offset, c_ld, queue, event);
}

template <typename T>
StatusCode Syrk(Layout layout, Triangle triangle, Transpose transpose, size_t n, size_t k, T alpha,
                CLBLAST_MATRIX(a), T beta, CLBLAST_MATRIX(c), cl_command_queue *queue,
                cl_event *event = nullptr) {
    return detail::call(detail::pick<T>(CLBlastSsyrk, CLBlastDsyrk, CLBlastCsyrk, CLBlastZsyrk),
                        layout, triangle, transpose, n, k, alpha, a, a_offset, a_ld, beta, c,
                        c_offset, c_ld, queue, event);
}

// T is the type of the real scalars.
template <typename T>
StatusCode Herk(Layout layout, Triangle triangle, Transpose transpose, size_t n, size_t k, T alpha,
                CLBLAST_MATRIX(a), T beta, CLBLAST_MATRIX(c), cl_command_queue *queue,
                cl_event *event = nullptr) {
    return detail::call(detail::pick<std::complex<T>>(nullptr, nullptr, CLBlastCherk, CLBlastZherk),
                        layout, triangle, transpose, n, k, alpha, a, a_offset, a_ld, beta, c,
                        c_offset, c_ld, queue, event);
}

template <typename T>
StatusCode Syr2k(Layout layout, Triangle triangle, Transpose transpose, size_t n, size_t k, T alpha,
                 CLBLAST_MATRIX(a), CLBLAST_MATRIX(b), T beta, CLBLAST_MATRIX(c),
                 cl_command_queue *queue, cl_event *event = nullptr) {
    return detail::call(detail::pick<T>(CLBlastSsyr2k, CLBlastDsyr2k, CLBlastCsyr2k, CLBlastZsyr2k),
                        layout, triangle, transpose, n, k, alpha, a, a_offset, a_ld, b, b_offset,
                        b_ld, beta, c, c_offset, c_ld, queue, event);
}

template <typename T, typename U>
StatusCode Her2k(Layout layout, Triangle triangle, Transpose transpose, size_t n, size_t k, T alpha,
                 CLBLAST_MATRIX(a), CLBLAST_MATRIX(b), U beta, CLBLAST_MATRIX(c),
                 cl_command_queue *queue, cl_event *event = nullptr) {
    return detail::call(detail::pick<T>(nullptr, nullptr, CLBlastCher2k, CLBlastZher2k), layout,
                        triangle, transpose, n, k, alpha, a, a_offset, a_ld, b, b_offset, b_ld,
                        beta, c, c_offset, c_ld, queue, event);
}

template <typename T>
StatusCode Trmm(Layout layout, Side side, Triangle triangle, Transpose transpose, Diagonal diagonal,
                size_t m, size_t n, T alpha, CLBLAST_MATRIX(a), CLBLAST_MATRIX(b),
                cl_command_queue *queue, cl_event *event = nullptr) {
    return detail::call(detail::pick<T>(CLBlastStrmm, CLBlastDtrmm, CLBlastCtrmm, CLBlastZtrmm),
                        layout, side, triangle, transpose, diagonal, m, n, alpha, a, a_offset, a_ld,
                        b, b_offset, b_ld, queue, event);
}

template <typename T>
StatusCode Trsm(Layout layout, Side side, Triangle triangle, Transpose transpose, Diagonal diagonal,
                size_t m, size_t n, T alpha, CLBLAST_MATRIX(a), CLBLAST_MATRIX(b),
                cl_command_queue *queue, cl_event *event = nullptr) {
    return detail::call(detail::pick<T>(CLBlastStrsm, CLBlastDtrsm, CLBlastCtrsm, CLBlastZtrsm),
                        layout, side, triangle, transpose, diagonal, m, n, alpha, a, a_offset, a_ld,
                        b, b_offset, b_ld, queue, event);
}

template <typename T>
StatusCode Gemv(Layout layout, Transpose transpose, size_t m, size_t n, T alpha, CLBLAST_MATRIX(a),
                CLBLAST_VECTOR(x), T beta, CLBLAST_VECTOR(y), cl_command_queue *queue,
                cl_event *event = nullptr) {
    return detail::call(detail::pick<T>(CLBlastSgemv, CLBlastDgemv, nullptr, nullptr, CLBlastHgemv),
                        layout, transpose, m, n, alpha, a, a_offset, a_ld, x, x_offset, x_inc, beta,
                        y, y_offset, y_inc, queue, event);
}

template <typename T>
StatusCode Convgemm(KernelMode mode, size_t channels, size_t height, size_t width, size_t filter_h,
                    size_t filter_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w,
                    size_t dilation_h, size_t dilation_w, size_t filters, size_t batch,
                    cl_mem image, size_t image_offset, cl_mem filter, size_t filter_offset,
                    cl_mem result, size_t result_offset, cl_command_queue *queue,
                    cl_event *event = nullptr) {
    return detail::call(
        detail::pick<T>(CLBlastSconvgemm, CLBlastDconvgemm, nullptr, nullptr, CLBlastHconvgemm),
        mode, channels, height, width, filter_h, filter_w, pad_h, pad_w, stride_h, stride_w,
        dilation_h, dilation_w, filters, batch, image, image_offset, filter, filter_offset, result,
        result_offset, queue, event);
}

inline StatusCode ClearCache() { return detail::call(CLBlastClearCache); }
inline StatusCode FillCache(cl_device_id device) { return detail::call(CLBlastFillCache, device); }

} // namespace clgemm
} // namespace clblast

#endif
