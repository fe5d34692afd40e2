// Decides where a call runs, and shares its tiles among the devices.
#ifndef CLGEMM_COMPAT_HOST_BLAS_OFFLOAD_H
#define CLGEMM_COMPAT_HOST_BLAS_OFFLOAD_H

#include "compat/host_blas/call.h"

// True if the call is done. Otherwise nothing has been written, and it is for the system's BLAS.
// That holds for bad arguments too, so that they are reported just as they would be without this
// library. `beta` is NULL for a routine that has none.
bool hb_offload(hb_call call, const void *alpha, const void *beta);

// The calls, from their arguments. The enumerations have the values of CBLAS.

static inline hb_call hb_gemm_call(clgemm_type type, int order, int trans_a, int trans_b, int m,
                                   int n, int k, const void *a, int lda, const void *b, int ldb,
                                   void *c, int ldc) {
    return (hb_call){{CLGEMM_GEMM, type, (clgemm_order)order, .trans_a = (clgemm_transpose)trans_a,
                      .trans_b = (clgemm_transpose)trans_b, .m = m, .n = n, .k = k, .a.ld = lda,
                      .b.ld = ldb, .c.ld = ldc},
                     {(char *)a, (char *)b, c}};
}

static inline hb_call hb_update_call(clgemm_operation routine, clgemm_type type, int order,
                                     int uplo, int trans, int n, int k, const void *a, int lda,
                                     const void *b, int ldb, void *c, int ldc) {
    hb_call call =
        hb_gemm_call(type, order, trans, CLGEMM_NO_TRANS, n, n, k, a, lda, b, ldb, c, ldc);
    call.blas.routine = routine;
    call.blas.uplo = (clgemm_uplo)uplo;
    return call;
}

static inline hb_call hb_symmetric_call(clgemm_operation routine, clgemm_type type, int order,
                                        int side, int uplo, int m, int n, const void *a, int lda,
                                        const void *b, int ldb, void *c, int ldc) {
    hb_call call =
        hb_update_call(routine, type, order, uplo, CLGEMM_NO_TRANS, n, 0, a, lda, b, ldb, c, ldc);
    call.blas.side = (clgemm_side)side;
    call.blas.m = m;
    return call;
}

static inline hb_call hb_triangular_call(clgemm_operation routine, clgemm_type type, int order,
                                         int side, int uplo, int trans, int diag, int m, int n,
                                         const void *a, int lda, void *b, int ldb) {
    hb_call call =
        hb_symmetric_call(routine, type, order, side, uplo, m, n, a, lda, b, ldb, b, ldb);
    call.blas.trans_a = (clgemm_transpose)trans;
    call.blas.diag = (clgemm_diag)diag;
    return call;
}

#endif
