// OpenBLAS, on the host. CBLAS is a fixed interface, so no header is needed.
#include "peers/loader.h"
#include "peers/peer.h"
#include "peers/shapes.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define FUNCTIONS(X)                                                                               \
    X(cblas_sgemm)                                                                                 \
    X(cblas_dgemm)                                                                                 \
    X(cblas_sgemv)                                                                                 \
    X(cblas_dgemv)                                                                                 \
    X(openblas_get_config)                                                                         \
    X(openblas_get_num_threads)                                                                    \
    X(openblas_set_num_threads)

static struct {
    void (*cblas_sgemm)(int, int, int, int, int, int, float, const float *, int, const float *, int,
                        float, float *, int);
    void (*cblas_dgemm)(int, int, int, int, int, int, double, const double *, int, const double *,
                        int, double, double *, int);
    void (*cblas_sgemv)(int, int, int, int, float, const float *, int, const float *, int, float,
                        float *, int);
    void (*cblas_dgemv)(int, int, int, int, double, const double *, int, const double *, int,
                        double, double *, int);
    char *(*openblas_get_config)(void);
    int (*openblas_get_num_threads)(void);
    void (*openblas_set_num_threads)(int);
} api;

// OpenBLAS reads these when it is loaded. What the user has set is kept.
static void set_environment(void) {
#ifndef _WIN32
    // Its idle threads spin for 2^n cycles, by default long into the other library's round.
    setenv("OPENBLAS_THREAD_TIMEOUT", "20", 0);
#if defined(__x86_64__) && defined(__GNUC__)
    // It goes by the model number, and gives a processor newer than itself an old kernel.
    if (__builtin_cpu_supports("avx512vl"))
        setenv("OPENBLAS_CORETYPE", "SkylakeX", 0);
    else if (__builtin_cpu_supports("avx2"))
        setenv("OPENBLAS_CORETYPE", "Haswell", 0);
#endif
#endif
}

static bool open_library(const tool_session *session, char version[PEER_TEXT_BYTES]) {
    static const wanted_symbol symbols[] = {FUNCTIONS(API_SYMBOL){NULL, NULL}};
    set_environment();
    if (!load_library("libopenblas.so.0", symbols)) return false;
    if (session->device.type & CL_DEVICE_TYPE_CPU)
        api.openblas_set_num_threads((int)session->device.units);
    snprintf(version, PEER_TEXT_BYTES, "%s, %d threads", api.openblas_get_config(),
             api.openblas_get_num_threads());
    return true;
}

static bool accepts(peer_job *job) {
    blas_shape *shape = job->state;
    if (!classic_blas_shape_of(job->problem, shape)) return false;
    if (shape->out.type != CLGEMM_F32 && shape->out.type != CLGEMM_F64)
        return REFUSE("it has no %s", clgemm_type_name(shape->out.type));
    return (shape->left.ld <= INT_MAX && shape->right.ld <= INT_MAX && shape->out.ld <= INT_MAX) ||
           REFUSE("its leading dimensions have 32 bits");
}

// For a single column, the second variant is GEMV.
static bool prepare(peer_job *job) {
    const blas_shape *shape = job->state;
    job->variant_count = shape->n == 1 ? 2 : 1;
    return true;
}

static int transpose_of(const blas_matrix *matrix) {
    return matrix->transposed ? CLGEMM_TRANS : CLGEMM_NO_TRANS;
}

static void gemv(const blas_shape *shape, const void *a, const void *x, void *y) {
    int rows = (int)(shape->left.transposed ? shape->k : shape->m);
    int cols = (int)(shape->left.transposed ? shape->m : shape->k);
    int step = shape->right.transposed ? (int)shape->right.ld : 1;
    if (shape->out.type == CLGEMM_F64)
        api.cblas_dgemv(CLGEMM_COL_MAJOR, transpose_of(&shape->left), rows, cols, shape->alpha, a,
                        (int)shape->left.ld, x, step, 0, y, 1);
    else
        api.cblas_sgemv(CLGEMM_COL_MAJOR, transpose_of(&shape->left), rows, cols,
                        (float)shape->alpha, a, (int)shape->left.ld, x, step, 0, y, 1);
}

static void gemm(const blas_shape *shape, const void *a, const void *b, void *c) {
    if (shape->out.type == CLGEMM_F64)
        api.cblas_dgemm(CLGEMM_COL_MAJOR, transpose_of(&shape->left), transpose_of(&shape->right),
                        (int)shape->m, (int)shape->n, (int)shape->k, shape->alpha, a,
                        (int)shape->left.ld, b, (int)shape->right.ld, 0, c, (int)shape->out.ld);
    else
        api.cblas_sgemm(CLGEMM_COL_MAJOR, transpose_of(&shape->left), transpose_of(&shape->right),
                        (int)shape->m, (int)shape->n, (int)shape->k, (float)shape->alpha, a,
                        (int)shape->left.ld, b, (int)shape->right.ld, 0, c, (int)shape->out.ld);
}

static void *in_batch(place first, const blas_matrix *matrix, int64_t index) {
    first.offset += (size_t)(index * matrix->batch_stride * clgemm_type_bits(matrix->type) / 8);
    return address_of(first);
}

static bool launch(const peer_job *job, size_t copy) {
    const blas_shape *shape = job->state;
    place a = input_copy(job->operands, shape->left.role, copy);
    place b = input_copy(job->operands, shape->right.role, copy);
    for (int64_t i = 0; i < shape->batch; i++)
        (job->variant ? gemv : gemm)(shape, in_batch(a, &shape->left, i),
                                     in_batch(b, &shape->right, i),
                                     in_batch(job->operands->slots[CLGEMM_D], &shape->out, i));
    return true;
}

const peer openblas_peer = {
    "openblas", SPACE_HOST, sizeof(blas_shape), open_library, accepts, prepare, launch, NULL};
