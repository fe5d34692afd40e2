// The level 3 routines other than Gemm. CLBlast's enumerations have the values of clgemm's.
#include "product.h"
#include "sessions.h"

#include "ir/level3.h"

static int check_enum(int value, int first) {
    return value == first || value == first + 1 ? CL_SUCCESS : CL_INVALID_VALUE;
}

static int check_enums(const cb_level3_args *args) {
    CB_TRY(cb_check_layout(args->layout));
    CB_TRY(cb_check_transpose(args->trans));
    CB_TRY(check_enum(args->side, CLGEMM_LEFT));
    CB_TRY(check_enum(args->triangle, CLGEMM_UPPER));
    return check_enum(args->diagonal, CLGEMM_NON_UNIT);
}

// In a rank update, CLBlast takes either transpose for the one that the formula has.
static clgemm_transpose transpose_of(const cb_level3_args *args) {
    if (!cg_is_rank_update(args->routine) || args->trans == CB_NO_TRANS)
        return (clgemm_transpose)args->trans;
    return cg_is_hermitian(args->routine) ? CLGEMM_CONJ_TRANS : CLGEMM_TRANS;
}

static int read_scalars(const cb_level3_args *args, clgemm_blas_call *call) {
    clgemm_type real = args->type == CLGEMM_C64 ? CLGEMM_F32 : CLGEMM_F64;
    bool is_beta_real = args->routine == CLGEMM_HERK || args->routine == CLGEMM_HER2K;
    clgemm_status status = clgemm_decode(args->routine == CLGEMM_HERK ? real : args->type,
                                         args->alpha, 0, 1, call->alpha);
    if (!status && args->beta)
        status = clgemm_decode(is_beta_real ? real : args->type, args->beta, 0, 1, call->beta);
    return cb_translate(status, args->type);
}

// `role` says which of the routine's sizes the matrix has.
static int read_matrix(const cb_level3_args *args, cb_operand_name name, clgemm_role role,
                       cb_array array, clgemm_matrix *read) {
    cg_level3_sizes sizes =
        cg_level3_sizes_of(args->routine, args->side == CLGEMM_RIGHT, cb_signed(args->m),
                           cb_signed(args->n), cb_signed(args->k));
    bool is_transposed = role != CLGEMM_D && cg_transpose_of(args->routine, (int)role) == 0 &&
                         args->trans != CB_NO_TRANS;
    const cb_matrix matrix = {.name = name,
                              .array = array,
                              .rows = (size_t)sizes.of[role][0],
                              .cols = (size_t)sizes.of[role][1],
                              .by_column = (args->layout == CB_COL_MAJOR) != is_transposed};
    bool has_results = sizes.of[CLGEMM_D][0] && sizes.of[CLGEMM_D][1];
    *read = (clgemm_matrix){array.buffer, array.offset, cb_signed(array.ld), 0};
    CB_TRY(cb_check_ld(&matrix));
    return cb_check_buffer(name, array.buffer, args->type, array.offset,
                           has_results ? cb_span(&matrix) : 0);
}

int cb_level3(cb_level3_args args, cl_command_queue *queue, cl_event *event) {
    CB_TRY(check_enums(&args));
    clgemm_blas_call call = {.routine = args.routine,
                             .type = args.type,
                             .order = (clgemm_order)args.layout,
                             .side = (clgemm_side)args.side,
                             .uplo = (clgemm_uplo)args.triangle,
                             .trans_a = transpose_of(&args),
                             .diag = (clgemm_diag)args.diagonal,
                             .m = cb_signed(args.m),
                             .n = cb_signed(args.n),
                             .k = cb_signed(args.k)};
    CB_TRY(read_scalars(&args, &call));
    CB_TRY(read_matrix(&args, CB_A, CLGEMM_A, args.a, &call.a));
    if (!cg_lacks_b(args.routine)) CB_TRY(read_matrix(&args, CB_B, CLGEMM_B, args.b, &call.b));
    if (!cg_has_triangular_a(args.routine))
        CB_TRY(read_matrix(&args, CB_C, CLGEMM_D, args.c, &call.c));
    cb_session *session = NULL;
    CB_TRY(cb_session_acquire(queue, &session));
    int code =
        cb_translate(clgemm_blas(session->context, *queue, &call, 0, NULL, event), args.type);
    cb_session_release(session);
    return code;
}
