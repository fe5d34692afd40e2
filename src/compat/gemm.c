// Gemm and its batched forms. Arguments are checked in CLBlast's order, so that a call with two
// faults gets the same code.
#include "product.h"
#include "sessions.h"

// A batch, whose members lie at listed offsets or else a stride apart.
typedef struct {
    const cb_gemm_args *args;
    cb_product shape;
    size_t count;
    const size_t *const *offsets;
    const size_t *strides;
} batch_call;

static int read_shape(const cb_gemm_args *args, cb_product *product) {
    CB_TRY(cb_check_layout(args->layout));
    CB_TRY(cb_check_transpose(args->trans_a));
    CB_TRY(cb_check_transpose(args->trans_b));
    bool by_column = args->layout == CB_COL_MAJOR;
    bool a_by_column = by_column == (args->trans_a == CB_NO_TRANS);
    bool b_by_column = by_column == (args->trans_b == CB_NO_TRANS);
    *product =
        (cb_product){.type = args->type,
                     .batch = 1,
                     .conjugates = {args->trans_a == CB_CONJUGATE, args->trans_b == CB_CONJUGATE},
                     .matrices = {{CB_A, args->a, args->m, args->k, a_by_column, 0},
                                  {CB_B, args->b, args->k, args->n, b_by_column, 0},
                                  {CB_C, args->c, args->m, args->n, by_column, 0}}};
    return CL_SUCCESS;
}

int cb_gemm(cb_gemm_args args, cl_mem temp, cl_command_queue *queue, cl_event *event) {
    cb_product product;
    CB_TRY(read_shape(&args, &product));
    CB_TRY(cb_product_set_scalars(&product, args.alpha, args.beta, 0));
    CB_TRY(cb_product_check(&product));
    product.temp = temp;
    return cb_product_run(&product, queue, event);
}

int cb_gemm_temp_size(cb_gemm_args args, cl_command_queue *queue, size_t *bytes) {
    if (!bytes) return CL_INVALID_VALUE;
    cb_product product;
    CB_TRY(read_shape(&args, &product));
    // CLBlast's size query accepts too short a leading dimension; only the product refuses it.
    for (cb_matrix *matrix = product.matrices; matrix < product.matrices + CB_MATRICES; matrix++)
        if (cb_check_ld(matrix) != CL_SUCCESS) matrix->array.ld = cb_line(matrix);
    cb_session *session = NULL;
    CB_TRY(cb_session_acquire(queue, &session));
    int code = cb_product_temp_size(&product, session->context, bytes);
    cb_session_release(session);
    return code;
}

static int read_member(const batch_call *call, size_t index, cb_product *member) {
    *member = call->shape;
    for (int i = 0; i < CB_MATRICES; i++) {
        size_t *offset = &member->matrices[i].array.offset;
        *offset = call->offsets ? call->offsets[i][index] : *offset + index * call->strides[i];
    }
    return cb_product_set_scalars(member, call->args->alpha, call->args->beta,
                                  call->offsets ? index : 0);
}

// clgemm accepts a batch whose outputs lie one after another, or interleaved within each line.
static bool outputs_nest(const cb_product *run) {
    const cb_matrix *c = &run->matrices[CB_C];
    if (run->batch == 1 || c->batch_stride >= cb_span(c)) return true;
    return c->batch_stride >= cb_line(c) &&
           cb_multiply_add(run->batch - 1, c->batch_stride, cb_line(c)) <= c->array.ld;
}

// Adds `next` to a run if it has the same scalars and continues the even spacing.
static bool extend(cb_product *run, const cb_product *next) {
    for (int part = 0; part < 2; part++)
        if (next->alpha[part] != run->alpha[part] || next->beta[part] != run->beta[part])
            return false;
    cb_product longer = *run;
    longer.batch++;
    for (int i = 0; i < CB_MATRICES; i++) {
        cb_matrix *matrix = &longer.matrices[i];
        size_t offset = next->matrices[i].array.offset;
        if (offset < matrix->array.offset) return false;
        if (run->batch == 1) matrix->batch_stride = offset - matrix->array.offset;
        if (offset != cb_multiply_add(run->batch, matrix->batch_stride, matrix->array.offset))
            return false;
    }
    if (!outputs_nest(&longer)) return false;
    *run = longer;
    return true;
}

static int read_run(const batch_call *call, size_t first, cb_product *run) {
    CB_TRY(read_member(call, first, run));
    while (first + run->batch < call->count) {
        cb_product next;
        CB_TRY(read_member(call, first + run->batch, &next));
        if (!extend(run, &next)) break;
    }
    return CL_SUCCESS;
}

// Each run waits for the one before, so that the last event covers all on an out-of-order queue.
static int enqueue_in_runs(const batch_call *call, cl_command_queue *queue, cl_event *event) {
    cb_session *session = NULL;
    CB_TRY(cb_session_acquire(queue, &session));
    cl_event last = NULL;
    int code = CL_SUCCESS;
    cb_product run;
    for (size_t first = 0; code == CL_SUCCESS && first < call->count; first += run.batch) {
        cl_event done = NULL;
        code = read_run(call, first, &run);
        if (code == CL_SUCCESS)
            code = cb_product_enqueue(&run, session->context, *queue, last, event ? &done : NULL);
        if (last) clReleaseEvent(last);
        last = done;
    }
    cb_session_release(session);
    if (code == CL_SUCCESS && event) *event = last;
    return code;
}

static int check_listed_buffers(const batch_call *call, int which) {
    for (size_t index = 0; index < call->count; index++) {
        cb_product member;
        CB_TRY(read_member(call, index, &member));
        CB_TRY(cb_product_check_buffer(&member, which));
    }
    return CL_SUCCESS;
}

int cb_gemm_batched(cb_gemm_args args, const size_t *const offsets[3], size_t batch,
                    cl_command_queue *queue, cl_event *event) {
    if (batch == 0) return CB_INVALID_BATCH_COUNT;
    if (!offsets[CB_A] || !offsets[CB_B] || !offsets[CB_C]) return CL_INVALID_VALUE;
    batch_call call = {.args = &args, .count = batch, .offsets = offsets};
    CB_TRY(read_shape(&args, &call.shape));
    // In this routine alone, CLBlast does not check the leading dimensions of A and B.
    CB_TRY(check_listed_buffers(&call, CB_A));
    CB_TRY(check_listed_buffers(&call, CB_B));
    CB_TRY(cb_check_ld(&call.shape.matrices[CB_C]));
    CB_TRY(check_listed_buffers(&call, CB_C));
    return enqueue_in_runs(&call, queue, event);
}

int cb_gemm_strided(cb_gemm_args args, const size_t strides[3], size_t batch,
                    cl_command_queue *queue, cl_event *event) {
    if (batch == 0) return CB_INVALID_BATCH_COUNT;
    batch_call call = {.args = &args, .count = batch, .strides = strides};
    CB_TRY(read_shape(&args, &call.shape));
    if (batch > 1 && strides[CB_C] == 0 && args.m && args.n) return CB_INVALID_DIMENSION;
    cb_product whole = call.shape;
    whole.batch = batch;
    for (int i = 0; i < CB_MATRICES; i++) whole.matrices[i].batch_stride = strides[i];
    CB_TRY(cb_product_set_scalars(&whole, args.alpha, args.beta, 0));
    CB_TRY(cb_product_check(&whole));
    return outputs_nest(&whole) ? cb_product_run(&whole, queue, event)
                                : enqueue_in_runs(&call, queue, event);
}
