// CLBlast, on the same queue as clgemm. It gets its temporary buffer beforehand.
#include "peers/peer.h"

#ifdef CLGEMM_WITH_CLBLAST

#include "peers/loader.h"
#include "peers/shapes.h"

#include <clblast_c.h>
#include <stdio.h>

#define FUNCTIONS(X)                                                                               \
    X(CLBlastSGemmTempBufferSize)                                                                  \
    X(CLBlastDGemmTempBufferSize)                                                                  \
    X(CLBlastHGemmTempBufferSize)                                                                  \
    X(CLBlastSgemmWithTempBuffer)                                                                  \
    X(CLBlastDgemmWithTempBuffer)                                                                  \
    X(CLBlastHgemmWithTempBuffer)                                                                  \
    X(CLBlastSgemmStridedBatched)                                                                  \
    X(CLBlastDgemmStridedBatched)                                                                  \
    X(CLBlastHgemmStridedBatched)                                                                  \
    X(CLBlastSconvgemm)                                                                            \
    X(CLBlastDconvgemm)                                                                            \
    X(CLBlastHconvgemm)

static struct { FUNCTIONS(API_MEMBER) } api;

typedef struct {
    bool is_conv;
    clgemm_type type;
    blas_shape gemm;
    conv_shape conv;
    cl_half half_alpha;
    cl_mem temporary;
} routine;

// A matrix as CLBlast's arguments give it.
typedef struct {
    CLBlastTranspose trans;
    cl_mem buffer;
    size_t offset, ld, stride;
} matrix;

static bool ok(CLBlastStatusCode status) {
    if (status == CLBlastNoHalfPrecision) return REFUSE("it needs cl_khr_fp16");
    return status == CLBlastSuccess || REFUSE("it gave status %d", status);
}

static bool open_library(const tool_session *session, char version[PEER_TEXT_BYTES]) {
    static const wanted_symbol symbols[] = {FUNCTIONS(API_SYMBOL){NULL, NULL}};
    (void)session;
    snprintf(version, PEER_TEXT_BYTES, "CLBlast"); // it has no call that gives its version
    return load_library("libclblast.so.1", symbols);
}

static bool accepts_conv(const peer_job *job, conv_shape *shape) {
    if (!conv_shape_of(job->problem, shape)) return false;
    return (shape->pass == CLGEMM_CONV_FORWARD && shape->dims == 2 && shape->groups == 1 &&
            is_dense_form(&shape->x, false) && is_dense_form(&shape->w, false) &&
            is_dense_form(&shape->y, false)) ||
           REFUSE("its convolution is forward, 2D and NCHW, without groups");
}

static bool accepts(peer_job *job) {
    routine *call = job->state;
    clgemm_operation operation = CLGEMM_GEMM;
    clgemm_problem_get_operation(job->problem, &operation);
    call->is_conv = operation != CLGEMM_GEMM;
    call->type = form_of(job->problem, CLGEMM_A).type;
    if (call->type != CLGEMM_F32 && call->type != CLGEMM_F64 && call->type != CLGEMM_F16)
        return REFUSE("it has no %s", clgemm_type_name(call->type));
    return call->is_conv ? accepts_conv(job, &call->conv)
                         : classic_blas_shape_of(job->problem, &call->gemm);
}

static matrix locate(const peer_job *job, const blas_matrix *given, size_t copy) {
    place where = given->role == CLGEMM_D ? job->operands->slots[CLGEMM_D]
                                          : input_copy(job->operands, given->role, copy);
    return (matrix){given->transposed ? CLBlastTransposeYes : CLBlastTransposeNo, where.buffer,
                    where.offset * 8 / (size_t)clgemm_type_bits(given->type), (size_t)given->ld,
                    (size_t)given->batch_stride};
}

// CLBlast works on a matrix in place only at offset 0. So that rotating the inputs does not cost it
// a copy, each launch gets sub-buffers.
static bool rebase(matrix *input, clgemm_type type) {
    size_t bytes = 0;
    cl_int code = clGetMemObjectInfo(input->buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    cl_buffer_region region = {input->offset * (size_t)clgemm_type_bits(type) / 8, 0};
    region.size = bytes - region.origin;
    if (code == CL_SUCCESS)
        input->buffer =
            clCreateSubBuffer(input->buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    input->offset = 0;
    return code == CL_SUCCESS || REFUSE("OpenCL error %d while making a sub-buffer", code);
}

static bool prepare(peer_job *job) {
    routine *call = job->state;
    const blas_shape *shape = &call->gemm;
    clgemm_encode(CLGEMM_F16, &shape->alpha, 1, &call->half_alpha, 0);
    if (call->is_conv || shape->batch > 1) return true;
    __typeof__(api.CLBlastSGemmTempBufferSize) size_of = api.CLBlastSGemmTempBufferSize;
    if (call->type == CLGEMM_F64) size_of = api.CLBlastDGemmTempBufferSize;
    if (call->type == CLGEMM_F16) size_of = api.CLBlastHGemmTempBufferSize;
    matrix a = locate(job, &shape->left, 0);
    matrix b = locate(job, &shape->right, 0);
    matrix c = locate(job, &shape->out, 0);
    cl_command_queue queue = job->session->queue;
    size_t bytes = 0;
    // An offset other than 0 gives the size that serves every copy of the inputs.
    if (!ok(size_of(CLBlastLayoutColMajor, a.trans, b.trans, (size_t)shape->m, (size_t)shape->n,
                    (size_t)shape->k, 1, a.ld, 1, b.ld, c.offset, c.ld, &queue, &bytes)))
        return false;
    if (bytes) call->temporary = space_of(SPACE_OPENCL)->allocate(job->session, bytes);
    return !bytes || call->temporary;
}

#define SINGLE(function, alpha)                                                                    \
    api.function(CLBlastLayoutColMajor, a.trans, b.trans, m, n, k, alpha, a.buffer, a.offset,      \
                 a.ld, b.buffer, b.offset, b.ld, 0, c.buffer, c.offset, c.ld, &queue, NULL,        \
                 call->temporary)
#define BATCHED(function, alpha)                                                                   \
    api.function(CLBlastLayoutColMajor, a.trans, b.trans, m, n, k, alpha, a.buffer, a.offset,      \
                 a.ld, a.stride, b.buffer, b.offset, b.ld, b.stride, 0, c.buffer, c.offset, c.ld,  \
                 c.stride, (size_t)call->gemm.batch, &queue, NULL)

static CLBlastStatusCode multiply(const peer_job *job, matrix a, matrix b, matrix c) {
    const routine *call = job->state;
    cl_command_queue queue = job->session->queue;
    size_t m = (size_t)call->gemm.m;
    size_t n = (size_t)call->gemm.n;
    size_t k = (size_t)call->gemm.k;
    double alpha = call->gemm.alpha;
    if (call->gemm.batch > 1) {
        if (call->type == CLGEMM_F16) return BATCHED(CLBlastHgemmStridedBatched, call->half_alpha);
        if (call->type == CLGEMM_F64) return BATCHED(CLBlastDgemmStridedBatched, alpha);
        return BATCHED(CLBlastSgemmStridedBatched, (float)alpha);
    }
    if (call->type == CLGEMM_F16) return SINGLE(CLBlastHgemmWithTempBuffer, call->half_alpha);
    if (call->type == CLGEMM_F64) return SINGLE(CLBlastDgemmWithTempBuffer, alpha);
    return SINGLE(CLBlastSgemmWithTempBuffer, (float)alpha);
}

static bool launch_gemm(const peer_job *job, size_t copy) {
    const routine *call = job->state;
    matrix a = locate(job, &call->gemm.left, copy);
    matrix b = locate(job, &call->gemm.right, copy);
    matrix c = locate(job, &call->gemm.out, copy);
    if (!call->temporary) return ok(multiply(job, a, b, c));
    if (!rebase(&a, call->type)) return false;
    bool good = rebase(&b, call->type);
    if (good) {
        good = ok(multiply(job, a, b, c));
        clReleaseMemObject(b.buffer);
    }
    clReleaseMemObject(a.buffer);
    return good;
}

static bool launch_conv(const peer_job *job, size_t copy) {
    const routine *call = job->state;
    const conv_shape *shape = &call->conv;
    __typeof__(api.CLBlastSconvgemm) convolve = api.CLBlastSconvgemm;
    if (call->type == CLGEMM_F64) convolve = api.CLBlastDconvgemm;
    if (call->type == CLGEMM_F16) convolve = api.CLBlastHconvgemm;
    matrix x = locate(job, &(blas_matrix){.role = CLGEMM_A, .type = call->type}, copy);
    matrix w = locate(job, &(blas_matrix){.role = CLGEMM_B, .type = call->type}, copy);
    matrix y = locate(job, &(blas_matrix){.role = CLGEMM_D, .type = call->type}, copy);
    cl_command_queue queue = job->session->queue;
    return ok(convolve(CLBlastKernelModeCrossCorrelation, (size_t)shape->x.sizes[1],
                       (size_t)shape->x.sizes[2], (size_t)shape->x.sizes[3],
                       (size_t)shape->w.sizes[2], (size_t)shape->w.sizes[3], (size_t)shape->pad[0],
                       (size_t)shape->pad[1], (size_t)shape->stride[0], (size_t)shape->stride[1],
                       (size_t)shape->dilation[0], (size_t)shape->dilation[1],
                       (size_t)shape->w.sizes[0], (size_t)shape->x.sizes[0], x.buffer, x.offset,
                       w.buffer, w.offset, y.buffer, y.offset, &queue, NULL));
}

static bool launch(const peer_job *job, size_t copy) {
    const routine *call = job->state;
    return call->is_conv ? launch_conv(job, copy) : launch_gemm(job, copy);
}

static void release(peer_job *job) {
    const routine *call = job->state;
    if (call->temporary) clReleaseMemObject(call->temporary);
}

const peer clblast_peer = {"clblast", SPACE_OPENCL, sizeof(routine), open_library,
                           accepts,   prepare,      launch,          release};

#else

const peer clblast_peer = {.name = "clblast"};

#endif
