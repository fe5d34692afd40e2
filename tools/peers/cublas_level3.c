// cuBLAS's classic routines, which take every type through the same pointers.
#include "peers/level3.h"

#ifdef CLGEMM_WITH_CUBLAS

#include "peers/cuda_space.h"
#include "peers/loader.h"

#include <ctype.h>
#include <cublas_v2.h>
#include <stdio.h>

#define FUNCTIONS(X)                                                                               \
    X(cublasCreate_v2)                                                                             \
    X(cublasSetStream_v2)                                                                          \
    X(cublasSetWorkspace_v2)                                                                       \
    X(cublasSetMathMode)                                                                           \
    X(cublasScopy_v2)                                                                              \
    X(cublasGetStatusString)

static struct { FUNCTIONS(API_MEMBER) } api;
static cublasHandle_t handle;

typedef const void *in;

// Enumerations are passed as ints.
typedef struct {
    level3_shape shape;
    unsigned math;
    union {
        cublasStatus_t (*gemm)(cublasHandle_t, int, int, int, int, int, in, in, int, in, int, in,
                               void *, int);
        cublasStatus_t (*rank_k)(cublasHandle_t, int, int, int, int, in, in, int, in, void *, int);
        cublasStatus_t (*two_inputs)(cublasHandle_t, int, int, int, int, in, in, int, in, int, in,
                                     void *, int);
        cublasStatus_t (*trmm)(cublasHandle_t, int, int, int, int, int, int, in, in, int, in, int,
                               void *, int);
        cublasStatus_t (*trsm)(cublasHandle_t, int, int, int, int, int, int, in, in, int, void *,
                               int);
    } function;
} routine;

static bool ok(cublasStatus_t status) {
    return status == CUBLAS_STATUS_SUCCESS || REFUSE("%s", api.cublasGetStatusString(status));
}

static bool load(const wanted_symbol *symbols) {
    char file[32];
    snprintf(file, sizeof file, "libcublas.so.%d", CUBLAS_VER_MAJOR);
    return load_library(file, symbols);
}

static bool create_handle(const tool_session *session) {
    static const wanted_symbol symbols[] = {FUNCTIONS(API_SYMBOL){NULL, NULL}};
    void *workspace = cuda_open(session);
    return workspace && load(symbols) && ok(api.cublasCreate_v2(&handle)) &&
           ok(api.cublasSetStream_v2(handle, cuda_stream())) &&
           ok(api.cublasSetWorkspace_v2(handle, workspace, CUDA_WORKSPACE_BYTES));
}

static bool accepts(peer_job *job) {
    routine *found = job->state;
    char name[32];
    if (!level3_shape_of(job->problem, &found->shape)) return false;
    clgemm_problem_get_math(job->problem, &found->math);
    snprintf(name, sizeof name, "cublas%c%s_v2", toupper(*found->shape.name),
             found->shape.name + 1);
    return load((const wanted_symbol[]){{name, &found->function}, {NULL, NULL}});
}

static bool prepare(peer_job *job) {
    const routine *found = job->state;
    return (handle || create_handle(job->session)) &&
           ok(api.cublasSetMathMode(handle, found->math & CLGEMM_MATH_TF32
                                                ? CUBLAS_TF32_TENSOR_OP_MATH
                                                : CUBLAS_DEFAULT_MATH));
}

// TRSM overwrites B, so it works on a copy, as clgemm's does.
static bool launch(const peer_job *job, size_t copy) {
    const routine *found = job->state;
    const level3_shape *shape = &found->shape;
    const clgemm_blas_call *call = &shape->call;
    const void *a = address_of(input_copy(job->operands, shape->a, copy));
    const void *b =
        cg_lacks_b(call->routine) ? a : address_of(input_copy(job->operands, shape->b, copy));
    void *c = address_of(job->operands->slots[CLGEMM_D]);
    const cg_fortran_call f = cg_fortran_call_of(call);
    int side = call->side == CLGEMM_RIGHT ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT;
    int uplo = call->uplo == CLGEMM_UPPER ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
    int diag = call->diag == CLGEMM_UNIT ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    int trans = CUBLAS_OP_N + (int)call->trans_a - CLGEMM_NO_TRANS;
    switch (call->routine) {
    case CLGEMM_GEMM:
        return ok(found->function.gemm(
            handle, trans, CUBLAS_OP_N + (int)call->trans_b - CLGEMM_NO_TRANS, f.m, f.n, f.k,
            &shape->alpha, a, f.lda, b, f.ldb, &shape->beta, c, f.ldc));
    case CLGEMM_SYRK:
    case CLGEMM_HERK:
        return ok(found->function.rank_k(handle, uplo, trans, f.n, f.k, &shape->alpha, a, f.lda,
                                         &shape->beta, c, f.ldc));
    case CLGEMM_SYR2K:
    case CLGEMM_HER2K:
        return ok(found->function.two_inputs(handle, uplo, trans, f.n, f.k, &shape->alpha, a, f.lda,
                                             b, f.ldb, &shape->beta, c, f.ldc));
    case CLGEMM_TRMM:
        return ok(found->function.trmm(handle, side, uplo, trans, diag, f.m, f.n, &shape->alpha, a,
                                       f.lda, b, f.ldb, c, f.ldc));
    case CLGEMM_TRSM:
        return ok(api.cublasScopy_v2(handle, (int)(shape->output_bytes / sizeof(float)), b, 1, c,
                                     1)) &&
               ok(found->function.trsm(handle, side, uplo, trans, diag, f.m, f.n, &shape->alpha, a,
                                       f.lda, c, f.ldc));
    default:
        return ok(found->function.two_inputs(handle, side, uplo, f.m, f.n, &shape->alpha, a, f.lda,
                                             b, f.ldb, &shape->beta, c, f.ldc));
    }
}

const peer cublas_level3_peer = {"cublas", SPACE_CUDA, sizeof(routine), NULL,
                                 accepts,  prepare,    launch,          NULL};

#else

const peer cublas_level3_peer = {.name = "cublas"};

#endif
