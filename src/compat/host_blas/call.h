// A level 3 call on the host's memory.
#ifndef CLGEMM_COMPAT_HOST_BLAS_CALL_H
#define CLGEMM_COMPAT_HOST_BLAS_CALL_H

#include "ir/level3.h"
#include "ir/types.h"

#define HB_EXPORT __attribute__((visibility("default")))

enum { HB_A, HB_B, HB_C, HB_MATRICES };

typedef struct {
    clgemm_blas_call blas;   // with no buffers
    char *data[HB_MATRICES]; // only the output's is written
} hb_call;

// A column-major matrix as it is stored.
typedef struct {
    char *data; // NULL for one that the routine lacks
    int64_t rows, cols, ld;
    clgemm_uplo uplo; // the half that is used; 0 for all of it
} hb_matrix;

static inline clgemm_matrix *hb_argument(clgemm_blas_call *blas, int which) {
    if (which == HB_A) return &blas->a;
    return which == HB_B ? &blas->b : &blas->c;
}
static inline int hb_output_of(const hb_call *call) {
    return cg_has_triangular_a(call->blas.routine) ? HB_B : HB_C;
}
static inline bool hb_is_number(const double *scalar, double real) {
    return scalar[0] == real && scalar[1] == 0;
}

// The functions below take column-major calls.
hb_matrix hb_matrix_of(const hb_call *call, int which);
// The real multiply-adds, and the bytes that go to a device or come back.
double hb_work_of(const hb_call *call);
double hb_bytes_of(const hb_call *call);

// Makes the call column-major. False if the reference BLAS would refuse it.
bool hb_normalise(hb_call *call);
// `beta` may be NULL.
void hb_set_scalars(hb_call *call, const void *alpha, const void *beta);
// Where the reference reads neither A nor B, this makes the call one with a k of 0. False if it
// changes nothing at all.
bool hb_simplify(hb_call *call);

#endif
