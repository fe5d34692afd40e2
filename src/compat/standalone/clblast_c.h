/* The part of CLBlast's C interface that clgemm implements: level 3 BLAS, Gemv and Convgemm.
 *
 * Offsets, strides and leading dimensions count elements. `event` may be NULL. */
#ifndef CLBLAST_CLBLAST_C_H_
#define CLBLAST_CLBLAST_C_H_

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/opencl.h>
#endif

/* The release of CLBlast whose interface this is. */
#define CLBLAST_VERSION_MAJOR 1
#define CLBLAST_VERSION_MINOR 5
#define CLBLAST_VERSION_PATCH 3
/* Defined only by this header, for programs that can do without CLBlast's other routines. */
#define CLBLAST_IS_CLGEMM 1

#ifdef __cplusplus
extern "C" {
#endif

/* Those above -1000 are OpenCL's own codes. clblast.h uses this list too. */
#define CLBLAST_STATUS_CODES(X)                                                                    \
    X(Success, 0)                                                                                  \
    X(OpenCLCompilerNotAvailable, -3)                                                              \
    X(TempBufferAllocFailure, -4)                                                                  \
    X(OpenCLOutOfResources, -5)                                                                    \
    X(OpenCLOutOfHostMemory, -6)                                                                   \
    X(OpenCLBuildProgramFailure, -11)                                                              \
    X(InvalidValue, -30)                                                                           \
    X(InvalidCommandQueue, -36)                                                                    \
    X(InvalidMemObject, -38)                                                                       \
    X(InvalidBinary, -42)                                                                          \
    X(InvalidBuildOptions, -43)                                                                    \
    X(InvalidProgram, -44)                                                                         \
    X(InvalidProgramExecutable, -45)                                                               \
    X(InvalidKernelName, -46)                                                                      \
    X(InvalidKernelDefinition, -47)                                                                \
    X(InvalidKernel, -48)                                                                          \
    X(InvalidArgIndex, -49)                                                                        \
    X(InvalidArgValue, -50)                                                                        \
    X(InvalidArgSize, -51)                                                                         \
    X(InvalidKernelArgs, -52)                                                                      \
    X(InvalidLocalNumDimensions, -53)                                                              \
    X(InvalidLocalThreadsTotal, -54)                                                               \
    X(InvalidLocalThreadsDim, -55)                                                                 \
    X(InvalidGlobalOffset, -56)                                                                    \
    X(InvalidEventWaitList, -57)                                                                   \
    X(InvalidEvent, -58)                                                                           \
    X(InvalidOperation, -59)                                                                       \
    X(InvalidBufferSize, -61)                                                                      \
    X(InvalidGlobalWorkSize, -63)                                                                  \
    X(InsufficientMemoryY, -1007)                                                                  \
    X(InsufficientMemoryX, -1008)                                                                  \
    X(InsufficientMemoryC, -1009)                                                                  \
    X(InsufficientMemoryB, -1010)                                                                  \
    X(InsufficientMemoryA, -1011)                                                                  \
    X(InvalidIncrementY, -1012)                                                                    \
    X(InvalidIncrementX, -1013)                                                                    \
    X(InvalidLeadDimC, -1014)                                                                      \
    X(InvalidLeadDimB, -1015)                                                                      \
    X(InvalidLeadDimA, -1016)                                                                      \
    X(InvalidDimension, -1017)                                                                     \
    X(InvalidVectorY, -1018)                                                                       \
    X(InvalidVectorX, -1019)                                                                       \
    X(InvalidMatrixC, -1020)                                                                       \
    X(InvalidMatrixB, -1021)                                                                       \
    X(InvalidMatrixA, -1022)                                                                       \
    X(NotImplemented, -1024)                                                                       \
    X(UnexpectedError, -2039)                                                                      \
    X(UnknownError, -2040)                                                                         \
    X(DatabaseError, -2041)                                                                        \
    X(InsufficientMemoryScalar, -2042)                                                             \
    X(InvalidVectorScalar, -2043)                                                                  \
    X(NoDoublePrecision, -2044)                                                                    \
    X(NoHalfPrecision, -2045)                                                                      \
    X(InvalidLocalMemUsage, -2046)                                                                 \
    X(MissingOverrideParameter, -2047)                                                             \
    X(InvalidOverrideKernel, -2048)                                                                \
    X(InvalidBatchCount, -2049)                                                                    \
    X(InsufficientMemoryTemp, -2050)

#define CLBLAST_CONSTANT(name, value) CLBlast##name = (value),
typedef enum CLBlastStatusCode_ { CLBLAST_STATUS_CODES(CLBLAST_CONSTANT) } CLBlastStatusCode;
#undef CLBLAST_CONSTANT

typedef enum CLBlastLayout_ { CLBlastLayoutRowMajor = 101, CLBlastLayoutColMajor } CLBlastLayout;
typedef enum CLBlastTranspose_ {
    CLBlastTransposeNo = 111,
    CLBlastTransposeYes,
    CLBlastTransposeConjugate
} CLBlastTranspose;
typedef enum CLBlastTriangle_ { CLBlastTriangleUpper = 121, CLBlastTriangleLower } CLBlastTriangle;
typedef enum CLBlastDiagonal_ { CLBlastDiagonalNonUnit = 131, CLBlastDiagonalUnit } CLBlastDiagonal;
typedef enum CLBlastSide_ { CLBlastSideLeft = 141, CLBlastSideRight } CLBlastSide;
typedef enum CLBlastKernelMode_ {
    CLBlastKernelModeCrossCorrelation = 151,
    CLBlastKernelModeConvolution
} CLBlastKernelMode;

/* Runs of parameters. */
#define CLBLAST_MATRIX(name) cl_mem name, size_t name##_offset, size_t name##_ld
#define CLBLAST_VECTOR(name) cl_mem name, size_t name##_offset, size_t name##_inc
#define CLBLAST_LISTED(name) cl_mem name, const size_t *name##_offsets, size_t name##_ld
#define CLBLAST_STRIDED(name) CLBLAST_MATRIX(name), size_t name##_stride
#define CLBLAST_PRODUCT                                                                            \
    CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m,    \
        size_t n, size_t k
#define CLBLAST_SYMMETRIC                                                                          \
    CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, size_t n
#define CLBLAST_UPDATE                                                                             \
    CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose transpose, size_t n, size_t k
#define CLBLAST_TRIANGULAR                                                                         \
    CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, CLBlastTranspose transpose,  \
        CLBlastDiagonal diagonal, size_t m, size_t n
#define CLBLAST_QUEUE cl_command_queue *queue, cl_event *event

/* L is the letter of a type, as in CLBlastSgemm, and T is its scalar. */
#define CLBLAST_GEMMS(L, T)                                                                        \
    CLBlastStatusCode CLBlast##L##gemm(CLBLAST_PRODUCT, T alpha, CLBLAST_MATRIX(a),                \
                                       CLBLAST_MATRIX(b), T beta, CLBLAST_MATRIX(c),               \
                                       CLBLAST_QUEUE);                                             \
    CLBlastStatusCode CLBlast##L##gemmWithTempBuffer(CLBLAST_PRODUCT, T alpha, CLBLAST_MATRIX(a),  \
                                                     CLBLAST_MATRIX(b), T beta, CLBLAST_MATRIX(c), \
                                                     CLBLAST_QUEUE, cl_mem temp);                  \
    CLBlastStatusCode CLBlast##L##GemmTempBufferSize(                                              \
        CLBLAST_PRODUCT, size_t a_offset, size_t a_ld, size_t b_offset, size_t b_ld,               \
        size_t c_offset, size_t c_ld, cl_command_queue *queue, size_t *bytes);                     \
    CLBlastStatusCode CLBlast##L##gemmBatched(CLBLAST_PRODUCT, const T *alphas, CLBLAST_LISTED(a), \
                                              CLBLAST_LISTED(b), const T *betas,                   \
                                              CLBLAST_LISTED(c), size_t batch, CLBLAST_QUEUE);     \
    CLBlastStatusCode CLBlast##L##gemmStridedBatched(                                              \
        CLBLAST_PRODUCT, T alpha, CLBLAST_STRIDED(a), CLBLAST_STRIDED(b), T beta,                  \
        CLBLAST_STRIDED(c), size_t batch, CLBLAST_QUEUE)

#define CLBLAST_REAL(L, T)                                                                         \
    CLBlastStatusCode CLBlast##L##gemv(CLBlastLayout layout, CLBlastTranspose transpose, size_t m, \
                                       size_t n, T alpha, CLBLAST_MATRIX(a), CLBLAST_VECTOR(x),    \
                                       T beta, CLBLAST_VECTOR(y), CLBLAST_QUEUE);                  \
    CLBlastStatusCode CLBlast##L##convgemm(                                                        \
        CLBlastKernelMode mode, size_t channels, size_t height, size_t width, size_t filter_h,     \
        size_t filter_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w,             \
        size_t dilation_h, size_t dilation_w, size_t filters, size_t batch, cl_mem image,          \
        size_t image_offset, cl_mem filter, size_t filter_offset, cl_mem result,                   \
        size_t result_offset, CLBLAST_QUEUE)

#define CLBLAST_LEVEL3(L, T)                                                                       \
    CLBlastStatusCode CLBlast##L##symm(CLBLAST_SYMMETRIC, T alpha, CLBLAST_MATRIX(a),              \
                                       CLBLAST_MATRIX(b), T beta, CLBLAST_MATRIX(c),               \
                                       CLBLAST_QUEUE);                                             \
    CLBlastStatusCode CLBlast##L##syrk(CLBLAST_UPDATE, T alpha, CLBLAST_MATRIX(a), T beta,         \
                                       CLBLAST_MATRIX(c), CLBLAST_QUEUE);                          \
    CLBlastStatusCode CLBlast##L##syr2k(CLBLAST_UPDATE, T alpha, CLBLAST_MATRIX(a),                \
                                        CLBLAST_MATRIX(b), T beta, CLBLAST_MATRIX(c),              \
                                        CLBLAST_QUEUE);                                            \
    CLBlastStatusCode CLBlast##L##trmm(CLBLAST_TRIANGULAR, T alpha, CLBLAST_MATRIX(a),             \
                                       CLBLAST_MATRIX(b), CLBLAST_QUEUE);                          \
    CLBlastStatusCode CLBlast##L##trsm(CLBLAST_TRIANGULAR, T alpha, CLBLAST_MATRIX(a),             \
                                       CLBLAST_MATRIX(b), CLBLAST_QUEUE)

#define CLBLAST_HERMITIAN(L, T, Real)                                                              \
    CLBlastStatusCode CLBlast##L##hemm(CLBLAST_SYMMETRIC, T alpha, CLBLAST_MATRIX(a),              \
                                       CLBLAST_MATRIX(b), T beta, CLBLAST_MATRIX(c),               \
                                       CLBLAST_QUEUE);                                             \
    CLBlastStatusCode CLBlast##L##herk(CLBLAST_UPDATE, Real alpha, CLBLAST_MATRIX(a), Real beta,   \
                                       CLBLAST_MATRIX(c), CLBLAST_QUEUE);                          \
    CLBlastStatusCode CLBlast##L##her2k(CLBLAST_UPDATE, T alpha, CLBLAST_MATRIX(a),                \
                                        CLBLAST_MATRIX(b), Real beta, CLBLAST_MATRIX(c),           \
                                        CLBLAST_QUEUE)

CLBLAST_GEMMS(S, float);
CLBLAST_GEMMS(D, double);
CLBLAST_GEMMS(H, cl_half);
CLBLAST_GEMMS(C, cl_float2);
CLBLAST_GEMMS(Z, cl_double2);
CLBLAST_REAL(S, float);
CLBLAST_REAL(D, double);
CLBLAST_REAL(H, cl_half);
CLBLAST_LEVEL3(S, float);
CLBLAST_LEVEL3(D, double);
CLBLAST_LEVEL3(C, cl_float2);
CLBLAST_LEVEL3(Z, cl_double2);
CLBLAST_HERMITIAN(C, cl_float2, float);
CLBLAST_HERMITIAN(Z, cl_double2, double);

CLBlastStatusCode CLBlastClearCache(void);
CLBlastStatusCode CLBlastFillCache(cl_device_id device);

#ifdef __cplusplus
}
#endif
#endif
