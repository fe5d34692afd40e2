// CLBlast's C functions for level 3, apart from Gemm. Its enums are ints.
#include "routines.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define MATRIX(name) cl_mem name, size_t name##_offset, size_t ld##name
#define ARRAY(name) ((cb_array){name, name##_offset, ld##name})

#define SYMMETRIC(function, routine, T, type)                                                      \
    CB_EXPORT int function(int layout, int side, int triangle, size_t m, size_t n, T alpha,        \
                           MATRIX(a), MATRIX(b), T beta, MATRIX(c), cl_command_queue *queue,       \
                           cl_event *event) {                                                      \
        return cb_level3(cb_symmetric_args(routine, type, layout, side, triangle, m, n, &alpha,    \
                                           ARRAY(a), ARRAY(b), &beta, ARRAY(c)),                   \
                         queue, event);                                                            \
    }

#define RANK_K(function, routine, T, type)                                                         \
    CB_EXPORT int function(int layout, int triangle, int trans, size_t n, size_t k, T alpha,       \
                           MATRIX(a), T beta, MATRIX(c), cl_command_queue *queue,                  \
                           cl_event *event) {                                                      \
        return cb_level3(cb_update_args(routine, type, layout, triangle, trans, n, k, &alpha,      \
                                        ARRAY(a), ARRAY(a), &beta, ARRAY(c)),                      \
                         queue, event);                                                            \
    }

#define RANK_2K(function, routine, T, Beta, type)                                                  \
    CB_EXPORT int function(int layout, int triangle, int trans, size_t n, size_t k, T alpha,       \
                           MATRIX(a), MATRIX(b), Beta beta, MATRIX(c), cl_command_queue *queue,    \
                           cl_event *event) {                                                      \
        return cb_level3(cb_update_args(routine, type, layout, triangle, trans, n, k, &alpha,      \
                                        ARRAY(a), ARRAY(b), &beta, ARRAY(c)),                      \
                         queue, event);                                                            \
    }

#define TRIANGULAR(function, routine, T, type)                                                     \
    CB_EXPORT int function(int layout, int side, int triangle, int trans, int diagonal, size_t m,  \
                           size_t n, T alpha, MATRIX(a), MATRIX(b), cl_command_queue *queue,       \
                           cl_event *event) {                                                      \
        return cb_level3(cb_triangular_args(routine, type, layout, side, triangle, trans,          \
                                            diagonal, m, n, &alpha, ARRAY(a), ARRAY(b)),           \
                         queue, event);                                                            \
    }

#define ROUTINES(letter, T, type)                                                                  \
    SYMMETRIC(CLBlast##letter##symm, CLGEMM_SYMM, T, type)                                         \
    RANK_K(CLBlast##letter##syrk, CLGEMM_SYRK, T, type)                                            \
    RANK_2K(CLBlast##letter##syr2k, CLGEMM_SYR2K, T, T, type)                                      \
    TRIANGULAR(CLBlast##letter##trmm, CLGEMM_TRMM, T, type)                                        \
    TRIANGULAR(CLBlast##letter##trsm, CLGEMM_TRSM, T, type)

#define HERMITIAN_ROUTINES(letter, T, Real, type)                                                  \
    SYMMETRIC(CLBlast##letter##hemm, CLGEMM_HEMM, T, type)                                         \
    RANK_K(CLBlast##letter##herk, CLGEMM_HERK, Real, type)                                         \
    RANK_2K(CLBlast##letter##her2k, CLGEMM_HER2K, T, Real, type)

ROUTINES(S, float, CLGEMM_F32)
ROUTINES(D, double, CLGEMM_F64)
ROUTINES(C, cl_float2, CLGEMM_C64)
ROUTINES(Z, cl_double2, CLGEMM_C128)
HERMITIAN_ROUTINES(C, cl_float2, float, CLGEMM_C64)
HERMITIAN_ROUTINES(Z, cl_double2, double, CLGEMM_C128)
