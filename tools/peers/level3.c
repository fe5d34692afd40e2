#include "peers/level3.h"

#include "peers/shapes.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

const peer *peer_for(const peer *library, const clgemm_problem *problem) {
    static const peer *const others[] = {&cublas_level3_peer, &clblast_level3_peer,
                                         &openblas_level3_peer};
    clgemm_operation operation = CLGEMM_GEMM;
    clgemm_problem_get_operation(problem, &operation);
    bool is_real_gemm = operation == CLGEMM_GEMM && !cg_is_complex(form_of(problem, CLGEMM_A).type);
    for (int i = 0; cg_is_level3(operation) && !is_real_gemm && i < CG_COUNT(others); i++)
        if (strcmp(others[i]->name, library->name) == 0) return others[i];
    return library;
}

// False if the matrix does not lie so.
static bool read_pitch(const tool_model *model, int slot, bool by_column, clgemm_matrix *matrix) {
    const tool_tensor *tensor = &model->tensors[slot];
    int fast = model->rank - 1 - by_column;
    int slow = model->rank - 2 + by_column;
    matrix->ld = tensor->sizes[slow] > 1 ? tensor->strides[slow] : tensor->sizes[fast];
    return (tensor->sizes[fast] == 1 || tensor->strides[fast] == 1) &&
           matrix->ld >= tensor->sizes[fast] && matrix->ld <= INT_MAX;
}

static bool read_input(const tool_model *model, int input, clgemm_blas_call *call) {
    clgemm_matrix *matrix = input == CLGEMM_A ? &call->a : &call->b;
    bool by_column = call->order == CLGEMM_COL_MAJOR;
    bool conjugates = model->conjugates[input];
    clgemm_transpose transpose = CLGEMM_NO_TRANS;
    if (conjugates || !read_pitch(model, input, by_column, matrix))
        transpose = conjugates ? CLGEMM_CONJ_TRANS : CLGEMM_TRANS;
    int which = cg_transpose_of(call->routine, input);
    if (which == input) *(input == CLGEMM_A ? &call->trans_a : &call->trans_b) = transpose;
    bool is_allowed = which == input || transpose == (which < 0 ? CLGEMM_NO_TRANS : call->trans_a);
    if (cg_is_rank_update(call->routine) && cg_is_complex(call->type) &&
        transpose != CLGEMM_NO_TRANS)
        is_allowed &= conjugates == cg_is_hermitian(call->routine);
    return (is_allowed &&
            (transpose == CLGEMM_NO_TRANS || read_pitch(model, input, !by_column, matrix))) ||
           REFUSE("BLAS cannot describe how %s lies", clgemm_role_name((clgemm_role)input));
}

static bool read_call(const tool_model *model, clgemm_blas_call *call) {
    const tool_tensor *d = &model->tensors[CLGEMM_D];
    *call = (clgemm_blas_call){model->operation,
                               d->type,
                               CLGEMM_ROW_MAJOR,
                               model->side,
                               model->uplo,
                               CLGEMM_NO_TRANS,
                               CLGEMM_NO_TRANS,
                               model->diag,
                               d->sizes[model->rank - 2],
                               d->sizes[model->rank - 1],
                               model->tensors[CLGEMM_A].sizes[model->rank - 1],
                               .alpha = {model->alpha, model->alpha_imag}};
    if (model->operation == CLGEMM_GEMMT) return REFUSE("it has no gemmt");
    if (tool_tensor_elements(d, model->rank - 2) != 1 || call->k == 0)
        return REFUSE("it is timed on one problem that is not empty");
    if (model->tensors[CLGEMM_C].type)
        return REFUSE("it overwrites c, so only beta=0 can be repeated");
    if (!read_pitch(model, CLGEMM_D, false, &call->c)) call->order = CLGEMM_COL_MAJOR;
    if (!read_pitch(model, CLGEMM_D, call->order == CLGEMM_COL_MAJOR, &call->c))
        return REFUSE("d lies neither by rows nor by columns");
    if (!read_input(model, CLGEMM_A, call) ||
        (!cg_lacks_b(call->routine) && !read_input(model, CLGEMM_B, call)))
        return false;
    if (!cg_has_triangular_a(call->routine)) return true;
    if (call->trans_a != CLGEMM_NO_TRANS) call->uplo = cg_other_triangle(call->uplo);
    return call->b.ld == call->c.ld || REFUSE("it overwrites b, which must lie as d does");
}

bool level3_shape_of(const clgemm_problem *problem, level3_shape *shape) {
    tool_model model;
    clgemm_blas_call *call = &shape->call;
    if (tool_model_describe(problem, &model) != TOOL_OK || !read_call(&model, call)) return false;
    bool swaps = cg_make_column_major(call);
    if (!cg_is_complex(call->type)) call->routine = cg_real_routine(call->routine);
    shape->a = swaps ? CLGEMM_B : CLGEMM_A;
    shape->b = swaps ? CLGEMM_A : CLGEMM_B;
    shape->output_bytes = model.tensors[CLGEMM_D].bytes;
    snprintf(shape->name, sizeof shape->name, "%c%s", cg_blas_letter(call->type),
             cg_routine_name(call->routine));
    clgemm_encode(call->type, call->alpha, 1, &shape->alpha, 0);
    clgemm_encode(call->type, call->beta, 1, &shape->beta, 0);
    return true;
}
