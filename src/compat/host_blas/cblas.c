// The CBLAS interface, whose enumerations are ints.
#include "compat/host_blas/offload.h"
#include "compat/host_blas/system.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

// A real scalar is passed by value, and a complex one by address.
typedef const void *complex_scalar;
#define ADDRESS(scalar) _Generic((scalar), complex_scalar : (scalar), default : &(scalar))

#define INPUT(name) const void *name, int ld##name
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a parameter
#define OUTPUT(name) void *name, int ld##name
#define CALL_SYSTEM(name, type, routine, ...)                                                      \
    ((__typeof__(name) *)hb_system_function(HB_CBLAS, type, routine))(__VA_ARGS__)

#define GEMM(name, T, type)                                                                        \
    HB_EXPORT void name(int order, int trans_a, int trans_b, int m, int n, int k, T alpha,         \
                        INPUT(a), INPUT(b), T beta, OUTPUT(c)) {                                   \
        if (!hb_offload(                                                                           \
                hb_gemm_call(type, order, trans_a, trans_b, m, n, k, a, lda, b, ldb, c, ldc),      \
                ADDRESS(alpha), ADDRESS(beta)))                                                    \
            CALL_SYSTEM(name, type, CLGEMM_GEMM, order, trans_a, trans_b, m, n, k, alpha, a, lda,  \
                        b, ldb, beta, c, ldc);                                                     \
    }

#define RANK_K(name, routine, T, type)                                                             \
    HB_EXPORT void name(int order, int uplo, int trans, int n, int k, T alpha, INPUT(a), T beta,   \
                        OUTPUT(c)) {                                                               \
        if (!hb_offload(                                                                           \
                hb_update_call(routine, type, order, uplo, trans, n, k, a, lda, a, lda, c, ldc),   \
                ADDRESS(alpha), ADDRESS(beta)))                                                    \
            CALL_SYSTEM(name, type, routine, order, uplo, trans, n, k, alpha, a, lda, beta, c,     \
                        ldc);                                                                      \
    }

#define RANK_2K(name, routine, T, Beta, type)                                                      \
    HB_EXPORT void name(int order, int uplo, int trans, int n, int k, T alpha, INPUT(a), INPUT(b), \
                        Beta beta, OUTPUT(c)) {                                                    \
        if (!hb_offload(                                                                           \
                hb_update_call(routine, type, order, uplo, trans, n, k, a, lda, b, ldb, c, ldc),   \
                ADDRESS(alpha), ADDRESS(beta)))                                                    \
            CALL_SYSTEM(name, type, routine, order, uplo, trans, n, k, alpha, a, lda, b, ldb,      \
                        beta, c, ldc);                                                             \
    }

#define SYMMETRIC(name, routine, T, type)                                                          \
    HB_EXPORT void name(int order, int side, int uplo, int m, int n, T alpha, INPUT(a), INPUT(b),  \
                        T beta, OUTPUT(c)) {                                                       \
        if (!hb_offload(                                                                           \
                hb_symmetric_call(routine, type, order, side, uplo, m, n, a, lda, b, ldb, c, ldc), \
                ADDRESS(alpha), ADDRESS(beta)))                                                    \
            CALL_SYSTEM(name, type, routine, order, side, uplo, m, n, alpha, a, lda, b, ldb, beta, \
                        c, ldc);                                                                   \
    }

#define TRIANGULAR(name, routine, T, type)                                                         \
    HB_EXPORT void name(int order, int side, int uplo, int trans, int diag, int m, int n, T alpha, \
                        INPUT(a), OUTPUT(b)) {                                                     \
        if (!hb_offload(hb_triangular_call(routine, type, order, side, uplo, trans, diag, m, n, a, \
                                           lda, b, ldb),                                           \
                        ADDRESS(alpha), NULL))                                                     \
            CALL_SYSTEM(name, type, routine, order, side, uplo, trans, diag, m, n, alpha, a, lda,  \
                        b, ldb);                                                                   \
    }

#define ROUTINES(letter, T, type)                                                                  \
    GEMM(cblas_##letter##gemm, T, type)                                                            \
    RANK_K(cblas_##letter##syrk, CLGEMM_SYRK, T, type)                                             \
    RANK_2K(cblas_##letter##syr2k, CLGEMM_SYR2K, T, T, type)                                       \
    SYMMETRIC(cblas_##letter##symm, CLGEMM_SYMM, T, type)                                          \
    TRIANGULAR(cblas_##letter##trmm, CLGEMM_TRMM, T, type)                                         \
    TRIANGULAR(cblas_##letter##trsm, CLGEMM_TRSM, T, type)

#define HERMITIAN_ROUTINES(letter, Real, type)                                                     \
    RANK_K(cblas_##letter##herk, CLGEMM_HERK, Real, type)                                          \
    RANK_2K(cblas_##letter##her2k, CLGEMM_HER2K, complex_scalar, Real, type)                       \
    SYMMETRIC(cblas_##letter##hemm, CLGEMM_HEMM, complex_scalar, type)

ROUTINES(s, float, CLGEMM_F32)
ROUTINES(d, double, CLGEMM_F64)
ROUTINES(c, complex_scalar, CLGEMM_C64)
ROUTINES(z, complex_scalar, CLGEMM_C128)
HERMITIAN_ROUTINES(c, float, CLGEMM_C64)
HERMITIAN_ROUTINES(z, double, CLGEMM_C128)
