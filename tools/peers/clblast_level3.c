// CLBlast's level 3 routines in f32 and c64, on the same queue as clgemm.
#include "peers/level3.h"

#ifdef CLGEMM_WITH_CLBLAST

#include "peers/loader.h"

#include <clblast_c.h>

#define FUNCTIONS(X)                                                                               \
    X(CLBlastSsyrk)                                                                                \
    X(CLBlastSsyr2k)                                                                               \
    X(CLBlastSsymm)                                                                                \
    X(CLBlastStrmm)                                                                                \
    X(CLBlastStrsm)                                                                                \
    X(CLBlastCgemm)                                                                                \
    X(CLBlastCsyrk)                                                                                \
    X(CLBlastCherk)                                                                                \
    X(CLBlastCsyr2k)                                                                               \
    X(CLBlastCher2k)                                                                               \
    X(CLBlastCsymm)                                                                                \
    X(CLBlastChemm)                                                                                \
    X(CLBlastCtrmm)                                                                                \
    X(CLBlastCtrsm)

static struct { FUNCTIONS(API_MEMBER) } api;

static bool accepts(peer_job *job) {
    static const wanted_symbol symbols[] = {FUNCTIONS(API_SYMBOL){NULL, NULL}};
    level3_shape *shape = job->state;
    return level3_shape_of(job->problem, shape) &&
           (cg_real_type(shape->call.type) == CLGEMM_F32 ||
            REFUSE("its level 3 routines are timed in f32 and c64")) &&
           load_library("libclblast.so.1", symbols);
}

static bool prepare(peer_job *job) {
    (void)job;
    return true;
}

// The runs of arguments that the routines share.
#define LAYOUT CLBlastLayoutColMajor
#define MATRIX(matrix) x->matrix.buffer, x->matrix.offset, (size_t)x->matrix.ld
#define OUTPUT MATRIX(c), &queue, NULL
#define UPDATE                                                                                     \
    LAYOUT, (CLBlastTriangle)x->uplo, (CLBlastTranspose)x->trans_a, (size_t)x->n, (size_t)x->k
#define SIDED LAYOUT, (CLBlastSide)x->side, (CLBlastTriangle)x->uplo
#define SYMMETRIC SIDED, (size_t)x->m, (size_t)x->n
#define TRIANGULAR                                                                                 \
    SIDED, (CLBlastTranspose)x->trans_a, (CLBlastDiagonal)x->diag, (size_t)x->m, (size_t)x->n

static CLBlastStatusCode call_real(const clgemm_blas_call *x, cl_command_queue queue) {
    float alpha = (float)x->alpha[0];
    switch (x->routine) {
    case CLGEMM_SYRK: return api.CLBlastSsyrk(UPDATE, alpha, MATRIX(a), 0, OUTPUT);
    case CLGEMM_SYR2K: return api.CLBlastSsyr2k(UPDATE, alpha, MATRIX(a), MATRIX(b), 0, OUTPUT);
    case CLGEMM_SYMM: return api.CLBlastSsymm(SYMMETRIC, alpha, MATRIX(a), MATRIX(b), 0, OUTPUT);
    case CLGEMM_TRMM: return api.CLBlastStrmm(TRIANGULAR, alpha, MATRIX(a), OUTPUT);
    default: return api.CLBlastStrsm(TRIANGULAR, alpha, MATRIX(a), OUTPUT);
    }
}

static CLBlastStatusCode call_complex(const clgemm_blas_call *x, cl_command_queue queue) {
    const cl_float2 alpha = {{(float)x->alpha[0], (float)x->alpha[1]}};
    const cl_float2 zero = {{0, 0}};
    switch (x->routine) {
    case CLGEMM_SYRK: return api.CLBlastCsyrk(UPDATE, alpha, MATRIX(a), zero, OUTPUT);
    case CLGEMM_HERK: return api.CLBlastCherk(UPDATE, alpha.s[0], MATRIX(a), 0, OUTPUT);
    case CLGEMM_SYR2K: return api.CLBlastCsyr2k(UPDATE, alpha, MATRIX(a), MATRIX(b), zero, OUTPUT);
    case CLGEMM_HER2K: return api.CLBlastCher2k(UPDATE, alpha, MATRIX(a), MATRIX(b), 0, OUTPUT);
    case CLGEMM_SYMM: return api.CLBlastCsymm(SYMMETRIC, alpha, MATRIX(a), MATRIX(b), zero, OUTPUT);
    case CLGEMM_HEMM: return api.CLBlastChemm(SYMMETRIC, alpha, MATRIX(a), MATRIX(b), zero, OUTPUT);
    case CLGEMM_TRMM: return api.CLBlastCtrmm(TRIANGULAR, alpha, MATRIX(a), OUTPUT);
    case CLGEMM_TRSM: return api.CLBlastCtrsm(TRIANGULAR, alpha, MATRIX(a), OUTPUT);
    default:
        return api.CLBlastCgemm(LAYOUT, (CLBlastTranspose)x->trans_a, (CLBlastTranspose)x->trans_b,
                                (size_t)x->m, (size_t)x->n, (size_t)x->k, alpha, MATRIX(a),
                                MATRIX(b), zero, OUTPUT);
    }
}

static void locate(place where, clgemm_type type, clgemm_matrix *matrix) {
    matrix->buffer = where.buffer;
    matrix->offset = (size_t)cg_elements_in(type, (int64_t)where.offset);
}

// TRMM and TRSM overwrite B, so they work on a copy, as clgemm's do.
static bool launch(const peer_job *job, size_t copy) {
    const level3_shape *shape = job->state;
    cl_command_queue queue = job->session->queue;
    clgemm_blas_call call = shape->call;
    place b = input_copy(job->operands, shape->b, copy);
    place d = job->operands->slots[CLGEMM_D];
    locate(input_copy(job->operands, shape->a, copy), call.type, &call.a);
    locate(b, call.type, &call.b);
    locate(d, call.type, &call.c);
    int status = CL_SUCCESS;
    if (cg_has_triangular_a(call.routine))
        status = clEnqueueCopyBuffer(queue, b.buffer, d.buffer, b.offset, d.offset,
                                     shape->output_bytes, 0, NULL, NULL);
    if (status == CL_SUCCESS)
        status = (cg_is_complex(call.type) ? call_complex : call_real)(&call, queue);
    return status == CL_SUCCESS || REFUSE("it gave status %d", status);
}

const peer clblast_level3_peer = {
    "clblast", SPACE_OPENCL, sizeof(level3_shape), NULL, accepts, prepare, launch, NULL};

#else

const peer clblast_level3_peer = {.name = "clblast"};

#endif
