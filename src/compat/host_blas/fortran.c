// The Fortran interface, with integers of 32 bits.
#include "compat/host_blas/offload.h"
#include "compat/host_blas/system.h"

#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

// The letters stand for values from `first` on. Any other gives 0.
static int value_of(const char *letter, const char *letters, int first) {
    const char *at =
        strchr(letters, *letter >= 'a' && *letter <= 'z' ? *letter - 'a' + 'A' : *letter);
    return at && *at ? first + (int)(at - letters) : 0;
}

static int transpose_of(const char *letter) { return value_of(letter, "NTC", CLGEMM_NO_TRANS); }
static int uplo_of(const char *letter) { return value_of(letter, "UL", CLGEMM_UPPER); }
static int side_of(const char *letter) { return value_of(letter, "LR", CLGEMM_LEFT); }
static int diag_of(const char *letter) { return value_of(letter, "NU", CLGEMM_NON_UNIT); }

#define INPUT(name) const void *name, const int *ld##name
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a parameter
#define OUTPUT(name) void *name, const int *ld##name
#define CALL_SYSTEM(signature, type, routine, ...)                                                 \
    ((signature *)hb_system_function(HB_FORTRAN, type, routine))(__VA_ARGS__)

#define GEMM(name, type)                                                                           \
    HB_EXPORT void name(const char *trans_a, const char *trans_b, const int *m, const int *n,      \
                        const int *k, const void *alpha, INPUT(a), INPUT(b), const void *beta,     \
                        OUTPUT(c)) {                                                               \
        if (!hb_offload(hb_gemm_call(type, CLGEMM_COL_MAJOR, transpose_of(trans_a),                \
                                     transpose_of(trans_b), *m, *n, *k, a, *lda, b, *ldb, c,       \
                                     *ldc),                                                        \
                        alpha, beta))                                                              \
            CALL_SYSTEM(hb_gemm, type, CLGEMM_GEMM, trans_a, trans_b, m, n, k, alpha, a, lda, b,   \
                        ldb, beta, c, ldc, 1, 1);                                                  \
    }

#define RANK_K(name, routine, type)                                                                \
    HB_EXPORT void name(const char *uplo, const char *trans, const int *n, const int *k,           \
                        const void *alpha, INPUT(a), const void *beta, OUTPUT(c)) {                \
        if (!hb_offload(hb_update_call(routine, type, CLGEMM_COL_MAJOR, uplo_of(uplo),             \
                                       transpose_of(trans), *n, *k, a, *lda, a, *lda, c, *ldc),    \
                        alpha, beta))                                                              \
            CALL_SYSTEM(hb_rank_k, type, routine, uplo, trans, n, k, alpha, a, lda, beta, c, ldc,  \
                        1, 1);                                                                     \
    }

#define RANK_2K(name, routine, type)                                                               \
    HB_EXPORT void name(const char *uplo, const char *trans, const int *n, const int *k,           \
                        const void *alpha, INPUT(a), INPUT(b), const void *beta, OUTPUT(c)) {      \
        if (!hb_offload(hb_update_call(routine, type, CLGEMM_COL_MAJOR, uplo_of(uplo),             \
                                       transpose_of(trans), *n, *k, a, *lda, b, *ldb, c, *ldc),    \
                        alpha, beta))                                                              \
            CALL_SYSTEM(hb_two_inputs, type, routine, uplo, trans, n, k, alpha, a, lda, b, ldb,    \
                        beta, c, ldc, 1, 1);                                                       \
    }

#define SYMMETRIC(name, routine, type)                                                             \
    HB_EXPORT void name(const char *side, const char *uplo, const int *m, const int *n,            \
                        const void *alpha, INPUT(a), INPUT(b), const void *beta, OUTPUT(c)) {      \
        if (!hb_offload(hb_symmetric_call(routine, type, CLGEMM_COL_MAJOR, side_of(side),          \
                                          uplo_of(uplo), *m, *n, a, *lda, b, *ldb, c, *ldc),       \
                        alpha, beta))                                                              \
            CALL_SYSTEM(hb_two_inputs, type, routine, side, uplo, m, n, alpha, a, lda, b, ldb,     \
                        beta, c, ldc, 1, 1);                                                       \
    }

#define TRIANGULAR(name, routine, type)                                                            \
    HB_EXPORT void name(const char *side, const char *uplo, const char *trans, const char *diag,   \
                        const int *m, const int *n, const void *alpha, INPUT(a), OUTPUT(b)) {      \
        if (!hb_offload(hb_triangular_call(routine, type, CLGEMM_COL_MAJOR, side_of(side),         \
                                           uplo_of(uplo), transpose_of(trans), diag_of(diag), *m,  \
                                           *n, a, *lda, b, *ldb),                                  \
                        alpha, NULL))                                                              \
            CALL_SYSTEM(hb_triangular, type, routine, side, uplo, trans, diag, m, n, alpha, a,     \
                        lda, b, ldb, 1, 1, 1, 1);                                                  \
    }

#define ROUTINES(letter, type)                                                                     \
    GEMM(letter##gemm_, type)                                                                      \
    RANK_K(letter##syrk_, CLGEMM_SYRK, type)                                                       \
    RANK_2K(letter##syr2k_, CLGEMM_SYR2K, type)                                                    \
    SYMMETRIC(letter##symm_, CLGEMM_SYMM, type)                                                    \
    TRIANGULAR(letter##trmm_, CLGEMM_TRMM, type)                                                   \
    TRIANGULAR(letter##trsm_, CLGEMM_TRSM, type)

#define HERMITIAN_ROUTINES(letter, type)                                                           \
    RANK_K(letter##herk_, CLGEMM_HERK, type)                                                       \
    RANK_2K(letter##her2k_, CLGEMM_HER2K, type)                                                    \
    SYMMETRIC(letter##hemm_, CLGEMM_HEMM, type)

ROUTINES(s, CLGEMM_F32)
ROUTINES(d, CLGEMM_F64)
ROUTINES(c, CLGEMM_C64)
ROUTINES(z, CLGEMM_C128)
HERMITIAN_ROUTINES(c, CLGEMM_C64)
HERMITIAN_ROUTINES(z, CLGEMM_C128)
