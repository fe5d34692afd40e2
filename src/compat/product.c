#include "product.h"

#include "sessions.h"

enum { BEST_ALIGNMENT = 16 };

static const clgemm_role roles[CB_MATRICES] = {CLGEMM_A, CLGEMM_B, CLGEMM_D};

size_t cb_line(const cb_matrix *matrix) { return matrix->by_column ? matrix->rows : matrix->cols; }

size_t cb_span(const cb_matrix *matrix) {
    size_t lines = matrix->by_column ? matrix->cols : matrix->rows;
    if (lines == 0 || cb_line(matrix) == 0) return 0;
    return cb_multiply_add(lines - 1, matrix->array.ld, cb_line(matrix));
}

int cb_product_set_scalars(cb_product *product, const void *alphas, const void *betas,
                           size_t index) {
    clgemm_status status = clgemm_decode(product->type, alphas, index, 1, product->alpha);
    if (!status) status = clgemm_decode(product->type, betas, index, 1, product->beta);
    return cb_translate(status, product->type);
}

static bool is_number(const double *scalar, double real) {
    return scalar[0] == real && scalar[1] == 0;
}

static bool reads_inputs(const cb_product *product) {
    return !is_number(product->alpha, 0) && product->matrices[CB_A].cols != 0;
}

static bool has_effect(const cb_product *product) {
    return cb_span(&product->matrices[CB_C]) != 0 &&
           (reads_inputs(product) || !is_number(product->beta, 1));
}

int cb_product_check_buffer(const cb_product *product, int which) {
    if (!has_effect(product) || (which != CB_C && !reads_inputs(product))) return CL_SUCCESS;
    const cb_matrix *matrix = &product->matrices[which];
    size_t count = cb_multiply_add(product->batch - 1, matrix->batch_stride, cb_span(matrix));
    return cb_check_buffer(matrix->name, matrix->array.buffer, product->type, matrix->array.offset,
                           count);
}

int cb_check_ld(const cb_matrix *matrix) {
    return matrix->array.ld < cb_line(matrix) ? cb_invalid_step(matrix->name) : CL_SUCCESS;
}

int cb_product_check(const cb_product *product) {
    for (int i = 0; i < CB_MATRICES; i++) {
        CB_TRY(cb_check_ld(&product->matrices[i]));
        CB_TRY(cb_product_check_buffer(product, i));
    }
    return CL_SUCCESS;
}

static size_t byte_offset(const cb_product *product, int which) {
    return product->matrices[which].array.offset * cb_element_bytes(product->type);
}

// CLBlast accepts any step along a dimension that has one element.
static int64_t step_along(size_t size, size_t step) { return size > 1 ? cb_signed(step) : 0; }

static clgemm_status set_matrix(const cb_product *product, int which, clgemm_role role,
                                clgemm_problem *problem) {
    cb_matrix matrix = product->matrices[which];
    // With k = 0, clgemm needs no buffer for A or B.
    if (which == CB_A && !reads_inputs(product)) matrix.cols = 0;
    if (which == CB_B && !reads_inputs(product)) matrix.rows = 0;
    const int64_t sizes[] = {cb_signed(product->batch), cb_signed(matrix.rows),
                             cb_signed(matrix.cols)};
    const int64_t strides[] = {step_along(product->batch, matrix.batch_stride),
                               matrix.by_column ? 1 : step_along(matrix.rows, matrix.array.ld),
                               matrix.by_column ? step_along(matrix.cols, matrix.array.ld) : 1};
    size_t alignment = BEST_ALIGNMENT;
    while (byte_offset(product, which) % alignment != 0) alignment /= 2;
    int skipped = product->batch == 1;
    clgemm_status status = clgemm_problem_set_tensor(problem, role, product->type, 3 - skipped,
                                                     sizes + skipped, strides + skipped);
    return status ? status : clgemm_problem_set_alignment(problem, role, alignment);
}

// The scalars' values go in the argument list, so that one plan serves them all. The caller
// destroys `problem` even on failure.
static clgemm_status describe(const cb_product *product, clgemm_problem **problem) {
    clgemm_status status = clgemm_problem_create(CLGEMM_GEMM, problem);
    for (int i = 0; !status && i < CB_MATRICES; i++)
        status = set_matrix(product, i, roles[i], *problem);
    for (int i = 0; !status && i < CB_C; i++)
        status = clgemm_problem_set_conjugate(*problem, roles[i], product->conjugates[i]);
    if (status || is_number(product->beta, 0)) return status;
    status = set_matrix(product, CB_C, CLGEMM_C, *problem);
    return status ? status : clgemm_problem_set_scalars(*problem, 1, 1);
}

static int raise_to_workspace(const cb_product *product, const clgemm_context *context,
                              size_t *bytes) {
    clgemm_problem *problem = NULL;
    clgemm_ranking *ranking = NULL;
    clgemm_status status = describe(product, &problem);
    if (!status) status = clgemm_ranking_create(context, problem, NULL, &ranking);
    int code = cb_translate(status, product->type);
    if (!status && clgemm_ranking_workspace_size(ranking, 0) > *bytes)
        *bytes = clgemm_ranking_workspace_size(ranking, 0);
    clgemm_ranking_destroy(ranking);
    clgemm_problem_destroy(problem);
    return code;
}

int cb_product_temp_size(const cb_product *product, const clgemm_context *context, size_t *bytes) {
    cb_product trial = *product;
    size_t most = 0;
    trial.alpha[0] = 1;
    for (int beta = 0; beta <= 1 && has_effect(&trial); beta++) {
        trial.beta[0] = beta;
        CB_TRY(raise_to_workspace(&trial, context, &most));
    }
    *bytes = most;
    return CL_SUCCESS;
}

static clgemm_status launch(const cb_product *product, cl_mem temp, clgemm_context *context,
                            cl_command_queue queue, cl_event after, cl_event *event) {
    const cb_matrix *matrices = product->matrices;
    const clgemm_arg args[] = {
        clgemm_arg_buffer(CLGEMM_A, matrices[CB_A].array.buffer, byte_offset(product, CB_A)),
        clgemm_arg_buffer(CLGEMM_B, matrices[CB_B].array.buffer, byte_offset(product, CB_B)),
        clgemm_arg_buffer(CLGEMM_C, matrices[CB_C].array.buffer, byte_offset(product, CB_C)),
        clgemm_arg_buffer(CLGEMM_D, matrices[CB_C].array.buffer, byte_offset(product, CB_C)),
        clgemm_arg_scalar(CLGEMM_ALPHA, reads_inputs(product) ? product->alpha[0] : 0),
        clgemm_arg_scalar(CLGEMM_ALPHA_IMAG, reads_inputs(product) ? product->alpha[1] : 0),
        clgemm_arg_scalar(CLGEMM_BETA, product->beta[0]),
        clgemm_arg_scalar(CLGEMM_BETA_IMAG, product->beta[1]),
        clgemm_arg_buffer(CLGEMM_WORKSPACE, temp, 0)};
    size_t count = sizeof args / sizeof *args;
    clgemm_problem *problem = NULL;
    clgemm_status status = describe(product, &problem);
    if (!status)
        status = clgemm_run(context, queue, problem, args, count, after != NULL, &after, event);
    clgemm_problem_destroy(problem);
    return status;
}

static int check_temp(const cb_product *product, const clgemm_context *context) {
    size_t given = 0;
    size_t promised = 0;
    CB_TRY(clGetMemObjectInfo(product->temp, CL_MEM_SIZE, sizeof given, &given, NULL));
    CB_TRY(cb_product_temp_size(product, context, &promised));
    return given < promised ? CB_TEMP_TOO_SMALL : CL_SUCCESS;
}

int cb_product_enqueue(const cb_product *product, clgemm_context *context, cl_command_queue queue,
                       cl_event after, cl_event *event) {
    if (!has_effect(product)) {
        if (!event) return CL_SUCCESS;
        return clEnqueueMarkerWithWaitList(queue, after != NULL, after ? &after : NULL, event);
    }
    clgemm_status status = launch(product, product->temp, context, queue, after, event);
    if (status == CLGEMM_INVALID && product->temp) {
        // The size query cannot foresee a fallback or an unaligned host pointer. A caller who
        // followed it gets the context's own workspace instead of an error.
        CB_TRY(check_temp(product, context));
        status = launch(product, NULL, context, queue, after, event);
    }
    return cb_translate(status, product->type);
}

int cb_product_run(const cb_product *product, cl_command_queue *queue, cl_event *event) {
    cb_session *session = NULL;
    CB_TRY(cb_session_acquire(queue, &session));
    int code = cb_product_enqueue(product, session->context, *queue, NULL, event);
    cb_session_release(session);
    return code;
}
