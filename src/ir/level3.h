// How the routines of level 3 BLAS lay out their matrices. The libraries and the clgemm program
// share this. clgemm.h has the formulas.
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

static inline const char *cg_routine_name(clgemm_operation routine) {
    static const char *const names[] = {"gemmt", "syrk", "herk", "syr2k", "her2k",
                                        "symm",  "hemm", "trmm", "trsm"};
    return routine == CLGEMM_GEMM ? "gemm" : names[routine - CLGEMM_GEMMT];
}

// What a Hermitian routine is for real numbers; any other stays itself.
static inline clgemm_operation cg_real_routine(clgemm_operation routine) {
    return cg_is_hermitian(routine) ? (clgemm_operation)(routine - 1) : routine;
}

static inline char cg_blas_letter(clgemm_type type) {
    if (type == CLGEMM_F32 || type == CLGEMM_F64) return type == CLGEMM_F32 ? 's' : 'd';
    return type == CLGEMM_C64 ? 'c' : 'z';
}

static inline clgemm_uplo cg_other_triangle(clgemm_uplo uplo) {
    return uplo == CLGEMM_UPPER ? CLGEMM_LOWER : CLGEMM_UPPER;
}

// A row-major call is the column-major one that computes the transposed result. Gives whether A and
// B have changed places.
static inline bool cg_make_column_major(clgemm_blas_call *call) {
    const clgemm_blas_call old = *call;
    if (old.order == CLGEMM_COL_MAJOR) return false;
    call->order = CLGEMM_COL_MAJOR;
    call->uplo = cg_other_triangle(old.uplo);
    call->side = old.side == CLGEMM_LEFT ? CLGEMM_RIGHT : CLGEMM_LEFT;
    if (!cg_writes_triangle(old.routine)) {
        call->m = old.n;
        call->n = old.m;
    }
    if (cg_is_rank_update(old.routine)) {
        clgemm_transpose transpose =
            cg_is_hermitian(old.routine) ? CLGEMM_CONJ_TRANS : CLGEMM_TRANS;
        call->trans_a = old.trans_a == CLGEMM_NO_TRANS ? transpose : CLGEMM_NO_TRANS;
        if (old.routine == CLGEMM_HER2K) call->alpha[1] = -old.alpha[1];
    }
    if (cg_transpose_of(old.routine, CLGEMM_B) != 1) return false;
    call->a = old.b;
    call->b = old.a;
    call->trans_a = old.trans_b;
    call->trans_b = old.trans_a;
    return true;
}

// The letters and integers of a column-major call, as Fortran takes them.
typedef struct {
    char side, uplo, trans_a, trans_b, diag;
    int m, n, k, lda, ldb, ldc;
} cg_fortran_call;

static inline char cg_transpose_letter(clgemm_transpose transpose) {
    if (transpose == CLGEMM_CONJ_TRANS) return 'C';
    return transpose == CLGEMM_TRANS ? 'T' : 'N';
}

static inline cg_fortran_call cg_fortran_call_of(const clgemm_blas_call *call) {
    return (cg_fortran_call){call->side == CLGEMM_RIGHT ? 'R' : 'L',
                             call->uplo == CLGEMM_UPPER ? 'U' : 'L',
                             cg_transpose_letter(call->trans_a),
                             cg_transpose_letter(call->trans_b),
                             call->diag == CLGEMM_UNIT ? 'U' : 'N',
                             (int)call->m,
                             (int)call->n,
                             (int)call->k,
                             (int)call->a.ld,
                             (int)call->b.ld,
                             (int)call->c.ld};
}

#endif
