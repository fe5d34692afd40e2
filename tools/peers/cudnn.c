// cuDNN. The algorithms that its own search finds fastest are the variants.
#include "peers/peer.h"

#ifdef CLGEMM_WITH_CUDNN

#include "peers/cuda_space.h"
#include "peers/loader.h"
#include "peers/shapes.h"

#include <cudnn.h>
#include <limits.h>
#include <stdio.h>

#define FUNCTIONS(X)                                                                               \
    X(cudnnCreate)                                                                                 \
    X(cudnnGetVersion)                                                                             \
    X(cudnnGetErrorString)                                                                         \
    X(cudnnCreateTensorDescriptor)                                                                 \
    X(cudnnSetTensorNdDescriptor)                                                                  \
    X(cudnnDestroyTensorDescriptor)                                                                \
    X(cudnnCreateFilterDescriptor)                                                                 \
    X(cudnnSetFilterNdDescriptor)                                                                  \
    X(cudnnDestroyFilterDescriptor)                                                                \
    X(cudnnCreateConvolutionDescriptor)                                                            \
    X(cudnnSetConvolutionNdDescriptor)                                                             \
    X(cudnnSetConvolutionGroupCount)                                                               \
    X(cudnnSetConvolutionMathType)                                                                 \
    X(cudnnDestroyConvolutionDescriptor)                                                           \
    X(cudnnFindConvolutionForwardAlgorithmEx)                                                      \
    X(cudnnFindConvolutionBackwardDataAlgorithmEx)                                                 \
    X(cudnnFindConvolutionBackwardFilterAlgorithmEx)                                               \
    X(cudnnConvolutionForward)                                                                     \
    X(cudnnConvolutionBackwardData)                                                                \
    X(cudnnConvolutionBackwardFilter)

enum { CANDIDATES = 3, MOST_FOUND = 2 * CUDNN_CONVOLUTION_FWD_ALGO_COUNT, MOST_DIMS = 5 };

static struct { FUNCTIONS(API_MEMBER) } api;
static cudnnHandle_t handle;
static void *workspace;

typedef struct {
    int algorithm;
    cudnnConvolutionDescriptor_t geometry; // which holds the math type too
} candidate;

typedef struct {
    conv_shape shape;
    bool channels_last;
    cudnnDataType_t type;
    cudnnMathType_t math;
    cudnnTensorDescriptor_t x, y;
    cudnnFilterDescriptor_t w;
    cudnnConvolutionDescriptor_t geometry;
    candidate found[CANDIDATES];
} convolution;

static bool ok(cudnnStatus_t status) {
    return status == CUDNN_STATUS_SUCCESS || REFUSE("%s", api.cudnnGetErrorString(status));
}

static bool open_library(const tool_session *session, char version[PEER_TEXT_BYTES]) {
    static const wanted_symbol symbols[] = {FUNCTIONS(API_SYMBOL){NULL, NULL}};
    char file[32];
    snprintf(file, sizeof file, "libcudnn.so.%d", CUDNN_MAJOR);
    if (!load_library(file, symbols)) return false;
    workspace = cuda_open(session);
    if (!workspace) return false;
    snprintf(version, PEER_TEXT_BYTES, "cuDNN %zu", api.cudnnGetVersion());
    return ok(api.cudnnCreate(&handle));
}

// cuDNN wants at least two spatial dimensions, so a lone one gets a second of size 1.
static int widen(const tensor_form *tensor, int sizes[MOST_DIMS]) {
    for (int d = 0; d < MOST_DIMS; d++) sizes[d] = d < tensor->rank ? (int)tensor->sizes[d] : 1;
    return tensor->rank < 4 ? 4 : tensor->rank;
}

// It tells the layout from the strides, even from those of dimensions of size 1.
static bool describe_tensor(const convolution *call, const tensor_form *tensor,
                            cudnnTensorDescriptor_t *descriptor) {
    int sizes[MOST_DIMS];
    int strides[MOST_DIMS] = {0};
    int rank = widen(tensor, sizes);
    int64_t stride = 1;
    for (int position = rank - 1; position >= 0; position--) {
        int d = position;
        if (call->channels_last && position > 0) d = position == rank - 1 ? 1 : position + 1;
        strides[d] = (int)stride;
        stride *= sizes[d];
        if (stride > INT_MAX) return REFUSE("its tensors have fewer than 2^31 elements");
    }
    return ok(api.cudnnCreateTensorDescriptor(descriptor)) &&
           ok(api.cudnnSetTensorNdDescriptor(*descriptor, call->type, rank, sizes, strides));
}

static bool describe_filter(convolution *call) {
    int sizes[MOST_DIMS];
    int rank = widen(&call->shape.w, sizes);
    cudnnTensorFormat_t format = call->channels_last ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW;
    return ok(api.cudnnCreateFilterDescriptor(&call->w)) &&
           ok(api.cudnnSetFilterNdDescriptor(call->w, call->type, format, rank, sizes));
}

static bool describe_geometry(const convolution *call, cudnnMathType_t math,
                              cudnnConvolutionDescriptor_t *geometry) {
    const conv_shape *shape = &call->shape;
    int pad[3] = {0, 0, 0};
    int stride[3] = {1, 1, 1};
    int dilation[3] = {1, 1, 1};
    for (int d = 0; d < shape->dims; d++) {
        pad[d] = (int)shape->pad[d];
        stride[d] = (int)shape->stride[d];
        dilation[d] = (int)shape->dilation[d];
    }
    cudnnDataType_t sums = call->type == CUDNN_DATA_DOUBLE ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT;
    return ok(api.cudnnCreateConvolutionDescriptor(geometry)) &&
           ok(api.cudnnSetConvolutionNdDescriptor(*geometry, shape->dims == 3 ? 3 : 2, pad, stride,
                                                  dilation, CUDNN_CROSS_CORRELATION, sums)) &&
           ok(api.cudnnSetConvolutionGroupCount(*geometry, (int)shape->groups)) &&
           ok(api.cudnnSetConvolutionMathType(*geometry, math));
}

static bool choose_arithmetic(convolution *call) {
    const unsigned reduced = CLGEMM_MATH_TF32 | CLGEMM_MATH_BF16 | CLGEMM_MATH_F16;
    call->math = CUDNN_TENSOR_OP_MATH;
    switch (call->shape.y.type) {
    case CLGEMM_F16: call->type = CUDNN_DATA_HALF; return true;
    case CLGEMM_BF16: call->type = CUDNN_DATA_BFLOAT16; return true;
    case CLGEMM_F64:
        call->type = CUDNN_DATA_DOUBLE;
        call->math = CUDNN_DEFAULT_MATH;
        return true;
    case CLGEMM_F32: // the default math allows tf32
        call->type = CUDNN_DATA_FLOAT;
        call->math = call->shape.math & reduced ? CUDNN_DEFAULT_MATH : CUDNN_FMA_MATH;
        return true;
    default: return REFUSE("it is not timed in %s", clgemm_type_name(call->shape.y.type));
    }
}

static bool all_dense(const conv_shape *shape, bool channels_last) {
    return is_dense_form(&shape->x, channels_last) && is_dense_form(&shape->w, channels_last) &&
           is_dense_form(&shape->y, channels_last);
}

static bool accepts(peer_job *job) {
    convolution *call = job->state;
    const conv_shape *shape = &call->shape;
    if (!conv_shape_of(job->problem, &call->shape) || !choose_arithmetic(call)) return false;
    call->channels_last = all_dense(shape, true);
    if (!call->channels_last && !all_dense(shape, false))
        return REFUSE("its tensors are dense, and all NCHW or all NHWC");
    return describe_tensor(call, &shape->x, &call->x) &&
           describe_tensor(call, &shape->y, &call->y) && describe_filter(call) &&
           describe_geometry(call, call->math, &call->geometry);
}

static bool offer(peer_job *job, cudnnStatus_t status, int algorithm, cudnnMathType_t math) {
    convolution *call = job->state;
    if (status != CUDNN_STATUS_SUCCESS || job->variant_count == CANDIDATES) return true;
    candidate *next = &call->found[job->variant_count++];
    next->algorithm = algorithm;
    // The search may name the default math for f32, which would let tf32 in.
    return describe_geometry(call, call->math == CUDNN_FMA_MATH ? call->math : math,
                             &next->geometry);
}

static bool find_forward(peer_job *job, void *x, void *w, void *y) {
    const convolution *call = job->state;
    cudnnConvolutionFwdAlgoPerf_t found[MOST_FOUND];
    int count = 0;
    bool good = ok(api.cudnnFindConvolutionForwardAlgorithmEx(
        handle, call->x, x, call->w, w, call->geometry, call->y, y, MOST_FOUND, &count, found,
        workspace, CUDA_WORKSPACE_BYTES));
    for (int i = 0; good && i < count; i++)
        good = offer(job, found[i].status, (int)found[i].algo, found[i].mathType);
    return good;
}

static bool find_data(peer_job *job, void *x, void *w, void *y) {
    const convolution *call = job->state;
    cudnnConvolutionBwdDataAlgoPerf_t found[MOST_FOUND];
    int count = 0;
    bool good = ok(api.cudnnFindConvolutionBackwardDataAlgorithmEx(
        handle, call->w, w, call->y, y, call->geometry, call->x, x, MOST_FOUND, &count, found,
        workspace, CUDA_WORKSPACE_BYTES));
    for (int i = 0; good && i < count; i++)
        good = offer(job, found[i].status, (int)found[i].algo, found[i].mathType);
    return good;
}

static bool find_weights(peer_job *job, void *x, void *w, void *y) {
    const convolution *call = job->state;
    cudnnConvolutionBwdFilterAlgoPerf_t found[MOST_FOUND];
    int count = 0;
    bool good = ok(api.cudnnFindConvolutionBackwardFilterAlgorithmEx(
        handle, call->x, x, call->y, y, call->geometry, call->w, w, MOST_FOUND, &count, found,
        workspace, CUDA_WORKSPACE_BYTES));
    for (int i = 0; good && i < count; i++)
        good = offer(job, found[i].status, (int)found[i].algo, found[i].mathType);
    return good;
}

static void *tensor_address(const peer_job *job, clgemm_role role, size_t copy) {
    return address_of(role == CLGEMM_D ? job->operands->slots[role]
                                       : input_copy(job->operands, role, copy));
}

static bool prepare(peer_job *job) {
    const conv_shape *shape = &((const convolution *)job->state)->shape;
    bool (*find)(peer_job *, void *, void *, void *) = find_forward;
    if (shape->pass == CLGEMM_CONV_DATA) find = find_data;
    if (shape->pass == CLGEMM_CONV_WEIGHTS) find = find_weights;
    job->variant_count = 0;
    return find(job, tensor_address(job, shape->x_role, 0), tensor_address(job, shape->w_role, 0),
                tensor_address(job, shape->y_role, 0)) &&
           (job->variant_count > 0 || REFUSE("it has no algorithm for this problem"));
}

static bool launch(const peer_job *job, size_t copy) {
    static const float floats[] = {0, 1};
    static const double doubles[] = {0, 1};
    const convolution *call = job->state;
    const candidate *chosen = &call->found[job->variant];
    bool wide = call->type == CUDNN_DATA_DOUBLE;
    const void *one = wide ? (const void *)&doubles[1] : (const void *)&floats[1];
    const void *zero = wide ? (const void *)&doubles[0] : (const void *)&floats[0];
    void *x = tensor_address(job, call->shape.x_role, copy);
    void *w = tensor_address(job, call->shape.w_role, copy);
    void *y = tensor_address(job, call->shape.y_role, copy);
    if (call->shape.pass == CLGEMM_CONV_DATA)
        return ok(
            api.cudnnConvolutionBackwardData(handle, one, call->w, w, call->y, y, chosen->geometry,
                                             (cudnnConvolutionBwdDataAlgo_t)chosen->algorithm,
                                             workspace, CUDA_WORKSPACE_BYTES, zero, call->x, x));
    if (call->shape.pass == CLGEMM_CONV_WEIGHTS)
        return ok(api.cudnnConvolutionBackwardFilter(
            handle, one, call->x, x, call->y, y, chosen->geometry,
            (cudnnConvolutionBwdFilterAlgo_t)chosen->algorithm, workspace, CUDA_WORKSPACE_BYTES,
            zero, call->w, w));
    return ok(api.cudnnConvolutionForward(handle, one, call->x, x, call->w, w, chosen->geometry,
                                          (cudnnConvolutionFwdAlgo_t)chosen->algorithm, workspace,
                                          CUDA_WORKSPACE_BYTES, zero, call->y, y));
}

static void release(peer_job *job) {
    const convolution *call = job->state;
    if (call->x) api.cudnnDestroyTensorDescriptor(call->x);
    if (call->y) api.cudnnDestroyTensorDescriptor(call->y);
    if (call->w) api.cudnnDestroyFilterDescriptor(call->w);
    if (call->geometry) api.cudnnDestroyConvolutionDescriptor(call->geometry);
    for (int i = 0; i < CANDIDATES; i++)
        if (call->found[i].geometry) api.cudnnDestroyConvolutionDescriptor(call->found[i].geometry);
}

const peer cudnn_peer = {"cudnn", SPACE_CUDA, sizeof(convolution), open_library, accepts, prepare,
                         launch,  release};

#else

const peer cudnn_peer = {.name = "cudnn"};

#endif
