// cuBLASLt. Its heuristic's best few algorithms are the variants.
#include "peers/peer.h"

#ifdef CLGEMM_WITH_CUBLAS

#include "peers/cuda_space.h"
#include "peers/loader.h"
#include "peers/shapes.h"

#include <cublasLt.h>
#include <stdio.h>

#define FUNCTIONS(X)                                                                               \
    X(cublasLtCreate)                                                                              \
    X(cublasLtGetVersion)                                                                          \
    X(cublasLtGetStatusString)                                                                     \
    X(cublasLtMatmulDescCreate)                                                                    \
    X(cublasLtMatmulDescSetAttribute)                                                              \
    X(cublasLtMatmulDescDestroy)                                                                   \
    X(cublasLtMatrixLayoutCreate)                                                                  \
    X(cublasLtMatrixLayoutSetAttribute)                                                            \
    X(cublasLtMatrixLayoutDestroy)                                                                 \
    X(cublasLtMatmulPreferenceCreate)                                                              \
    X(cublasLtMatmulPreferenceSetAttribute)                                                        \
    X(cublasLtMatmulAlgoGetHeuristic)                                                              \
    X(cublasLtMatmul)

enum { CANDIDATES = 8, WORKSPACE_BYTES = CUDA_WORKSPACE_BYTES / 4 };

static struct { FUNCTIONS(API_MEMBER) } api;
static cublasLtHandle_t handle;
static cublasLtMatmulPreference_t preference;
static void *workspace;

typedef union {
    float f32;
    double f64;
    int32_t s32;
} scalar;

typedef struct {
    blas_shape shape;
    scalar alpha, beta;
    cublasLtMatmulDesc_t product;
    cublasLtMatrixLayout_t left, right, out;
    cublasLtMatmulHeuristicResult_t found[CANDIDATES];
} matmul;

static bool ok(cublasStatus_t status) {
    return status == CUBLAS_STATUS_SUCCESS || REFUSE("%s", api.cublasLtGetStatusString(status));
}

static bool open_library(const tool_session *session, char version[PEER_TEXT_BYTES]) {
    static const wanted_symbol symbols[] = {FUNCTIONS(API_SYMBOL){NULL, NULL}};
    const uint64_t bytes = WORKSPACE_BYTES;
    char file[32];
    snprintf(file, sizeof file, "libcublasLt.so.%d", CUBLAS_VER_MAJOR);
    if (!load_library(file, symbols)) return false;
    workspace = cuda_open(session);
    if (!workspace) return false;
    size_t number = api.cublasLtGetVersion();
    snprintf(version, PEER_TEXT_BYTES, "cuBLASLt %zu.%zu.%zu", number / 10000, number / 100 % 100,
             number % 100);
    return ok(api.cublasLtCreate(&handle)) && ok(api.cublasLtMatmulPreferenceCreate(&preference)) &&
           ok(api.cublasLtMatmulPreferenceSetAttribute(
               preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &bytes, sizeof bytes));
}

static bool translate_type(clgemm_type type, cudaDataType_t *cuda) {
    switch (type) {
    case CLGEMM_F32: *cuda = CUDA_R_32F; return true;
    case CLGEMM_F64: *cuda = CUDA_R_64F; return true;
    case CLGEMM_F16: *cuda = CUDA_R_16F; return true;
    case CLGEMM_BF16: *cuda = CUDA_R_16BF; return true;
    case CLGEMM_E4M3: *cuda = CUDA_R_8F_E4M3; return true;
    case CLGEMM_E5M2: *cuda = CUDA_R_8F_E5M2; return true;
    case CLGEMM_S8: *cuda = CUDA_R_8I; return true;
    case CLGEMM_S32: *cuda = CUDA_R_32I; return true;
    default: return REFUSE("it has no %s", clgemm_type_name(type));
    }
}

// `rows` and `cols` are those of the matrix after its transpose.
static bool describe_matrix(const blas_matrix *matrix, int64_t rows, int64_t cols, int64_t batch,
                            cublasLtMatrixLayout_t *layout) {
    cudaDataType_t type = CUDA_R_32F;
    const int32_t count = (int32_t)batch;
    if (!translate_type(matrix->type, &type) ||
        !ok(api.cublasLtMatrixLayoutCreate(
            layout, type, (uint64_t)(matrix->transposed ? cols : rows),
            (uint64_t)(matrix->transposed ? rows : cols), matrix->ld)))
        return false;
    return batch == 1 || (ok(api.cublasLtMatrixLayoutSetAttribute(
                              *layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count, sizeof count)) &&
                          ok(api.cublasLtMatrixLayoutSetAttribute(
                              *layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                              &matrix->batch_stride, sizeof matrix->batch_stride)));
}

static cublasComputeType_t float_compute_type(const blas_shape *shape) {
    if (shape->left.type != CLGEMM_F32) return CUBLAS_COMPUTE_32F;
    if (shape->math & CLGEMM_MATH_F16) return CUBLAS_COMPUTE_32F_FAST_16F;
    if (shape->math & CLGEMM_MATH_BF16) return CUBLAS_COMPUTE_32F_FAST_16BF;
    return shape->math & CLGEMM_MATH_TF32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

static bool create_product(matmul *call) {
    const blas_shape *shape = &call->shape;
    if (shape->out.type == CLGEMM_F64) {
        call->alpha.f64 = shape->alpha;
        call->beta.f64 = shape->beta;
        return ok(api.cublasLtMatmulDescCreate(&call->product, CUBLAS_COMPUTE_64F, CUDA_R_64F));
    }
    if (shape->out.type == CLGEMM_S32) {
        if (shape->alpha != 1 || (shape->beta != 0 && shape->beta != 1))
            return REFUSE("it does not scale integer sums");
        call->alpha.s32 = 1;
        call->beta.s32 = (int32_t)shape->beta;
        return ok(api.cublasLtMatmulDescCreate(&call->product, CUBLAS_COMPUTE_32I, CUDA_R_32I));
    }
    call->alpha.f32 = (float)shape->alpha;
    call->beta.f32 = (float)shape->beta;
    return ok(api.cublasLtMatmulDescCreate(&call->product, float_compute_type(shape), CUDA_R_32F));
}

static bool set_transpose(const matmul *call, cublasLtMatmulDescAttributes_t which,
                          bool transposed) {
    const int32_t operation = transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    return ok(
        api.cublasLtMatmulDescSetAttribute(call->product, which, &operation, sizeof operation));
}

static bool set_accumulation(const matmul *call) {
    const int8_t fast = 1;
    clgemm_type type = call->shape.left.type;
    if (!(call->shape.math & CLGEMM_MATH_RELAXED) || (type != CLGEMM_E4M3 && type != CLGEMM_E5M2))
        return true;
    return ok(api.cublasLtMatmulDescSetAttribute(call->product, CUBLASLT_MATMUL_DESC_FAST_ACCUM,
                                                 &fast, sizeof fast));
}

static bool accepts(peer_job *job) {
    matmul *call = job->state;
    const blas_shape *shape = &call->shape;
    return blas_shape_of(job->problem, &call->shape) && create_product(call) &&
           set_transpose(call, CUBLASLT_MATMUL_DESC_TRANSA, shape->left.transposed) &&
           set_transpose(call, CUBLASLT_MATMUL_DESC_TRANSB, shape->right.transposed) &&
           set_accumulation(call) &&
           describe_matrix(&shape->left, shape->m, shape->k, shape->batch, &call->left) &&
           describe_matrix(&shape->right, shape->k, shape->n, shape->batch, &call->right) &&
           describe_matrix(&shape->out, shape->m, shape->n, shape->batch, &call->out);
}

static bool prepare(peer_job *job) {
    matmul *call = job->state;
    return ok(api.cublasLtMatmulAlgoGetHeuristic(handle, call->product, call->left, call->right,
                                                 call->out, call->out, preference, CANDIDATES,
                                                 call->found, &job->variant_count)) &&
           (job->variant_count > 0 || REFUSE("it has no algorithm for this problem"));
}

static bool launch(const peer_job *job, size_t copy) {
    const matmul *call = job->state;
    const cublasLtMatmulHeuristicResult_t *chosen = &call->found[job->variant];
    const operand_set *operands = job->operands;
    void *d = address_of(operands->slots[CLGEMM_D]);
    const void *c = call->shape.beta == 0 ? d : address_of(operands->slots[CLGEMM_C]);
    return ok(chosen->state) &&
           ok(api.cublasLtMatmul(handle, call->product, &call->alpha,
                                 address_of(input_copy(operands, call->shape.left.role, copy)),
                                 call->left,
                                 address_of(input_copy(operands, call->shape.right.role, copy)),
                                 call->right, &call->beta, c, call->out, d, call->out,
                                 &chosen->algo, workspace, WORKSPACE_BYTES, cuda_stream()));
}

static void release(peer_job *job) {
    const matmul *call = job->state;
    if (call->product) api.cublasLtMatmulDescDestroy(call->product);
    if (call->left) api.cublasLtMatrixLayoutDestroy(call->left);
    if (call->right) api.cublasLtMatrixLayoutDestroy(call->right);
    if (call->out) api.cublasLtMatrixLayoutDestroy(call->out);
}

const peer cublas_peer = {"cublas", SPACE_CUDA, sizeof(matmul), open_library,
                          accepts,  prepare,    launch,         release};

#else

const peer cublas_peer = {.name = "cublas"};

#endif
