// How the routines of level 3 BLAS lay out their matrices. The library and the clgemm program share
// this. clgemm.h has the formulas.
#ifndef CLGEMM_IR_LEVEL3_H
#define CLGEMM_IR_LEVEL3_H

#include "clgemm.h"

static inline bool cg_is_level3(clgemm_operation routine) {
    return routine == CLGEMM_GEMM || (routine >= CLGEMM_GEMMT && routine <= CLGEMM_TRSM);
}
static inline bool cg_writes_triangle(clgemm_operation routine) {
    return routine >= CLGEMM_GEMMT && routine <= CLGEMM_HER2K;
}
// It multiplies by a transpose, and has one `trans` for all its inputs.
static inline bool cg_is_rank_update(clgemm_operation routine) {
    return routine >= CLGEMM_SYRK && routine <= CLGEMM_HER2K;
}
static inline bool cg_lacks_b(clgemm_operation routine) {
    return routine == CLGEMM_SYRK || routine == CLGEMM_HERK;
}
// Such a routine has a side.
static inline bool cg_has_square_a(clgemm_operation routine) {
    return routine >= CLGEMM_SYMM && routine <= CLGEMM_TRSM;
}
// Such a routine has no C.
static inline bool cg_has_triangular_a(clgemm_operation routine) {
    return routine == CLGEMM_TRMM || routine == CLGEMM_TRSM;
}
static inline bool cg_is_hermitian(clgemm_operation routine) {
    return routine == CLGEMM_HERK || routine == CLGEMM_HER2K || routine == CLGEMM_HEMM;
}

// The rows and columns of A, B and D, by their roles, after any transposes. C's are left as zeros.
typedef struct {
    int64_t of[CLGEMM_D + 1][2];
} cg_level3_sizes;

// Of m, n and k, it reads those that the routine has.
static inline cg_level3_sizes cg_level3_sizes_of(clgemm_operation routine, bool is_right, int64_t m,
                                                 int64_t n, int64_t k) {
    int64_t order = is_right ? n : m;
    if (cg_has_square_a(routine))
        return (cg_level3_sizes){{{order, order}, {m, n}, {0, 0}, {m, n}}};
    if (cg_is_rank_update(routine)) return (cg_level3_sizes){{{n, k}, {n, k}, {0, 0}, {n, n}}};
    if (routine == CLGEMM_GEMMT) m = n;
    return (cg_level3_sizes){{{m, k}, {k, n}, {0, 0}, {m, n}}};
}

// Which of a call's transposes applies to A or B: 0 for the first, 1 for the second, or else -1.
static inline int cg_transpose_of(clgemm_operation routine, int input) {
    if (cg_has_square_a(routine)) return cg_has_triangular_a(routine) && input == CLGEMM_A ? 0 : -1;
    return cg_is_rank_update(routine) ? 0 : input;
}

#endif
