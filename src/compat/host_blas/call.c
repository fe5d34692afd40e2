#include "compat/host_blas/call.h"

#include <string.h>

static cg_level3_sizes sizes_of(const clgemm_blas_call *blas) {
    return cg_level3_sizes_of(blas->routine, blas->side == CLGEMM_RIGHT, blas->m, blas->n, blas->k);
}

static bool has_matrix(clgemm_operation routine, int which) {
    return which == HB_A || !(which == HB_B ? cg_lacks_b(routine) : cg_has_triangular_a(routine));
}

hb_matrix hb_matrix_of(const hb_call *call, int which) {
    clgemm_blas_call blas = call->blas;
    if (!has_matrix(blas.routine, which)) return (hb_matrix){0};
    const cg_level3_sizes sizes = sizes_of(&blas);
    const int64_t *own = sizes.of[which == HB_C ? CLGEMM_D : which];
    int transpose = which == HB_C ? -1 : cg_transpose_of(blas.routine, which);
    bool is_transposed =
        transpose >= 0 && (transpose ? blas.trans_b : blas.trans_a) != CLGEMM_NO_TRANS;
    bool is_halved = which == HB_A ? cg_has_square_a(blas.routine)
                                   : which == HB_C && cg_writes_triangle(blas.routine);
    return (hb_matrix){call->data[which], own[is_transposed], own[!is_transposed],
                       hb_argument(&blas, which)->ld, is_halved ? blas.uplo : 0};
}

double hb_work_of(const hb_call *call) {
    const cg_level3_sizes sizes = sizes_of(&call->blas);
    clgemm_operation routine = call->blas.routine;
    double share = cg_lacks_b(routine) || cg_has_triangular_a(routine) ? 0.5 : 1;
    return (cg_is_complex(call->blas.type) ? 4 : 1) * share * (double)sizes.of[CLGEMM_D][0] *
           (double)sizes.of[CLGEMM_D][1] * (double)sizes.of[CLGEMM_A][1];
}

double hb_bytes_of(const hb_call *call) {
    double elements = 0;
    for (int which = 0; which < HB_MATRICES; which++) {
        hb_matrix matrix = hb_matrix_of(call, which);
        bool goes_both_ways =
            which == hb_output_of(call) && (which == HB_B || !hb_is_number(call->blas.beta, 0));
        elements += (double)matrix.rows * (double)matrix.cols * (matrix.uplo ? 0.5 : 1) *
                    (goes_both_ways ? 2 : 1);
    }
    return elements * (double)cg_bytes_of(call->blas.type, 1);
}

static bool is_either(unsigned value, unsigned first) {
    return value == first || value == first + 1;
}

static bool is_transpose(const clgemm_blas_call *blas, clgemm_transpose transpose) {
    if (cg_is_rank_update(blas->routine) && cg_is_complex(blas->type))
        return transpose == CLGEMM_NO_TRANS ||
               transpose == (cg_is_hermitian(blas->routine) ? CLGEMM_CONJ_TRANS : CLGEMM_TRANS);
    return transpose >= CLGEMM_NO_TRANS && transpose <= CLGEMM_CONJ_TRANS;
}

static bool has_valid_options(const clgemm_blas_call *blas) {
    clgemm_operation routine = blas->routine;
    if (routine == CLGEMM_GEMM)
        return is_transpose(blas, blas->trans_a) && is_transpose(blas, blas->trans_b);
    if (!is_either(blas->uplo, CLGEMM_UPPER)) return false;
    if (!cg_has_square_a(routine)) return is_transpose(blas, blas->trans_a);
    if (!is_either(blas->side, CLGEMM_LEFT)) return false;
    return !cg_has_triangular_a(routine) ||
           (is_transpose(blas, blas->trans_a) && is_either(blas->diag, CLGEMM_NON_UNIT));
}

bool hb_normalise(hb_call *call) {
    clgemm_blas_call *blas = &call->blas;
    if (!is_either(blas->order, CLGEMM_ROW_MAJOR) || !has_valid_options(blas) || blas->m < 0 ||
        blas->n < 0 || blas->k < 0)
        return false;
    if (cg_make_column_major(blas)) {
        char *first = call->data[HB_A];
        call->data[HB_A] = call->data[HB_B];
        call->data[HB_B] = first;
    }
    for (int which = 0; which < HB_MATRICES; which++) {
        hb_matrix matrix = hb_matrix_of(call, which);
        if (has_matrix(blas->routine, which) && (matrix.ld < 1 || matrix.ld < matrix.rows))
            return false;
    }
    return true;
}

void hb_set_scalars(hb_call *call, const void *alpha, const void *beta) {
    clgemm_blas_call *blas = &call->blas;
    clgemm_type real = cg_real_type(blas->type);
    bool is_beta_real = blas->routine == CLGEMM_HERK || blas->routine == CLGEMM_HER2K;
    clgemm_decode(blas->routine == CLGEMM_HERK ? real : blas->type, alpha, 0, 1, blas->alpha);
    if (beta) clgemm_decode(is_beta_real ? real : blas->type, beta, 0, 1, blas->beta);
}

bool hb_simplify(hb_call *call) {
    clgemm_blas_call *blas = &call->blas;
    hb_matrix output = hb_matrix_of(call, hb_output_of(call));
    if (output.rows == 0 || output.cols == 0) return false;
    if (!hb_is_number(blas->alpha, 0) && hb_work_of(call) > 0) return true;
    if (cg_has_square_a(blas->routine)) {
        blas->routine = CLGEMM_GEMM;
        blas->trans_a = blas->trans_b = CLGEMM_NO_TRANS;
        blas->c.ld = output.ld;
        call->data[HB_C] = output.data;
    }
    blas->k = 0;
    blas->a.ld = blas->b.ld = output.rows + output.cols;
    memset(blas->alpha, 0, sizeof blas->alpha);
    return !hb_is_number(blas->beta, 1);
}
