// cuDNN, through its graph interface, which plans outside the timed calls. The engines that its
// heuristics rank first are the variants.
#include "peers/peer.h"

#ifdef CLGEMM_WITH_CUDNN

#include "peers/cuda_space.h"
#include "peers/loader.h"
#include "peers/shapes.h"

#include <cudnn.h>
#include <stdio.h>
#include <stdlib.h>

#define FUNCTIONS(X)                                                                               \
    X(cudnnCreate)                                                                                 \
    X(cudnnSetStream)                                                                              \
    X(cudnnGetVersion)                                                                             \
    X(cudnnGetErrorString)                                                                         \
    X(cudnnBackendCreateDescriptor)                                                                \
    X(cudnnBackendDestroyDescriptor)                                                               \
    X(cudnnBackendSetAttribute)                                                                    \
    X(cudnnBackendGetAttribute)                                                                    \
    X(cudnnBackendFinalize)                                                                        \
    X(cudnnBackendExecute)

enum { CANDIDATES = 10, CONFIGS = 40, MOST_OWNED = 5 * CONFIGS, MOST_DIMS = 5, TENSORS = 3 };

typedef cudnnBackendDescriptor_t descriptor;

static struct { FUNCTIONS(API_MEMBER) } api;
static cudnnHandle_t handle;
static void *workspace;

typedef struct {
    conv_shape shape;
    bool channels_last;
    cudnnDataType_t type;
    descriptor graph, plans[CANDIDATES];
    descriptor *addresses; // for each copy of the inputs
    size_t address_count;
    int owned_count;
    descriptor owned[MOST_OWNED];
} convolution;

typedef struct {
    cudnnBackendAttributeName_t name;
    cudnnBackendAttributeType_t type;
    int64_t count;
    const void *values;
} attribute;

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
    return ok(api.cudnnCreate(&handle)) && ok(api.cudnnSetStream(handle, cuda_stream()));
}

static bool create(convolution *call, cudnnBackendDescriptorType_t kind, descriptor *made) {
    if (!ok(api.cudnnBackendCreateDescriptor(kind, made))) return false;
    call->owned[call->owned_count++] = *made;
    return true;
}

static bool finish(descriptor made, const attribute *list, int count) {
    for (const attribute *each = list; each < list + count; each++)
        if (!ok(api.cudnnBackendSetAttribute(made, each->name, each->type, each->count,
                                             each->values)))
            return false;
    return ok(api.cudnnBackendFinalize(made));
}

static attribute reference(cudnnBackendAttributeName_t name, const descriptor *to) {
    return (attribute){name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, (const void *)to};
}

// cuDNN wants at least two spatial dimensions, and tells the layout from the strides, even from
// those of dimensions of size 1. A tensor's number is its role.
static bool describe_tensor(convolution *call, const tensor_form *tensor, clgemm_role role,
                            descriptor *made) {
    const int64_t number = role;
    const int64_t alignment = 32;
    int rank = tensor->rank < 4 ? 4 : tensor->rank;
    int64_t sizes[MOST_DIMS];
    int64_t strides[MOST_DIMS];
    int64_t stride = 1;
    for (int position = rank - 1; position >= 0; position--) {
        int d = position;
        if (call->channels_last && position > 0) d = position == rank - 1 ? 1 : position + 1;
        sizes[d] = d < tensor->rank ? tensor->sizes[d] : 1;
        strides[d] = stride;
        stride *= sizes[d];
    }
    const attribute list[] = {{CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &call->type},
                              {CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, rank, sizes},
                              {CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, rank, strides},
                              {CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, 1, &number},
                              {CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, 1, &alignment}};
    return create(call, CUDNN_BACKEND_TENSOR_DESCRIPTOR, made) &&
           finish(*made, list, CG_COUNT(list));
}

static bool describe_geometry(convolution *call, descriptor *made) {
    const conv_shape *shape = &call->shape;
    const int64_t dims = shape->dims == 3 ? 3 : 2;
    int64_t pad[3] = {0, 0, 0};
    int64_t stride[3] = {1, 1, 1};
    int64_t dilation[3] = {1, 1, 1};
    for (int d = 0; d < shape->dims; d++) {
        pad[d] = shape->pad[d];
        stride[d] = shape->stride[d];
        dilation[d] = shape->dilation[d];
    }
    const cudnnConvolutionMode_t mode = CUDNN_CROSS_CORRELATION;
    cudnnDataType_t sums = call->type == CUDNN_DATA_DOUBLE ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT;
    const attribute list[] = {
        {CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &sums},
        {CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, 1, &mode},
        {CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, CUDNN_TYPE_INT64, 1, &dims},
        {CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_TYPE_INT64, dims, pad},
        {CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, CUDNN_TYPE_INT64, dims, pad},
        {CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_TYPE_INT64, dims, dilation},
        {CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, CUDNN_TYPE_INT64, dims, stride}};
    return create(call, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR, made) &&
           finish(*made, list, CG_COUNT(list));
}

typedef struct {
    cudnnBackendDescriptorType_t kind;
    cudnnBackendAttributeName_t x, w, y, geometry, alpha, beta;
} pass_names;

#define PASS_NAMES(kind, prefix, x, w, y)                                                          \
    (pass_names) {                                                                                 \
        CUDNN_BACKEND_OPERATION_CONVOLUTION_##kind##_DESCRIPTOR, prefix##x, prefix##w, prefix##y,  \
            prefix##CONV_DESC, prefix##ALPHA, prefix##BETA                                         \
    }

static pass_names names_of(clgemm_operation pass) {
    if (pass == CLGEMM_CONV_DATA)
        return PASS_NAMES(BACKWARD_DATA, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_, DX, W, DY);
    if (pass == CLGEMM_CONV_WEIGHTS)
        return PASS_NAMES(BACKWARD_FILTER, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_, X, DW, DY);
    return PASS_NAMES(FORWARD, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_, X, W, Y);
}

static bool describe_graph(convolution *call) {
    static const float floats[] = {0, 1};
    static const double doubles[] = {0, 1};
    const conv_shape *shape = &call->shape;
    const pass_names names = names_of(shape->pass);
    bool wide = call->type == CUDNN_DATA_DOUBLE;
    cudnnBackendAttributeType_t scalar = wide ? CUDNN_TYPE_DOUBLE : CUDNN_TYPE_FLOAT;
    descriptor x = NULL;
    descriptor w = NULL;
    descriptor y = NULL;
    descriptor geometry = NULL;
    descriptor operation = NULL;
    const attribute of_operation[] = {
        reference(names.x, &x),
        reference(names.w, &w),
        reference(names.y, &y),
        reference(names.geometry, &geometry),
        {names.alpha, scalar, 1, wide ? (const void *)&doubles[1] : (const void *)&floats[1]},
        {names.beta, scalar, 1, wide ? (const void *)&doubles[0] : (const void *)&floats[0]}};
    const attribute of_graph[] = {
        reference(CUDNN_ATTR_OPERATIONGRAPH_OPS, &operation),
        {CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, 1, (const void *)&handle}};
    return describe_tensor(call, &shape->x, shape->x_role, &x) &&
           describe_tensor(call, &shape->w, shape->w_role, &w) &&
           describe_tensor(call, &shape->y, shape->y_role, &y) &&
           describe_geometry(call, &geometry) && create(call, names.kind, &operation) &&
           finish(operation, of_operation, CG_COUNT(of_operation)) &&
           create(call, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR, &call->graph) &&
           finish(call->graph, of_graph, CG_COUNT(of_graph));
}

static bool choose_type(convolution *call) {
    switch (call->shape.y.type) {
    case CLGEMM_F16: call->type = CUDNN_DATA_HALF; return true;
    case CLGEMM_BF16: call->type = CUDNN_DATA_BFLOAT16; return true;
    case CLGEMM_F64: call->type = CUDNN_DATA_DOUBLE; return true;
    case CLGEMM_F32: call->type = CUDNN_DATA_FLOAT; return true;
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
    if (!conv_shape_of(job->problem, &call->shape) || !choose_type(call)) return false;
    call->channels_last = all_dense(shape, true);
    if (!call->channels_last && !all_dense(shape, false))
        return REFUSE("its tensors are dense, and all NCHW or all NHWC");
    return describe_graph(call);
}

// On f32 data, an engine that uses tensor cores rounds to tf32.
static bool is_precise_enough(convolution *call, descriptor config) {
    const unsigned reduced = CLGEMM_MATH_TF32 | CLGEMM_MATH_BF16 | CLGEMM_MATH_F16;
    if (call->type != CUDNN_DATA_FLOAT || call->shape.math & reduced) return true;
    cudnnBackendNumericalNote_t notes[CUDNN_NUMERICAL_NOTE_TYPE_COUNT];
    descriptor engine = NULL;
    int64_t count = 0;
    if (!create(call, CUDNN_BACKEND_ENGINE_DESCRIPTOR, &engine) ||
        !ok(api.cudnnBackendGetAttribute(config, CUDNN_ATTR_ENGINECFG_ENGINE,
                                         CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &count,
                                         (void *)&engine)) ||
        !ok(api.cudnnBackendGetAttribute(engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
                                         CUDNN_TYPE_NUMERICAL_NOTE, CG_COUNT(notes), &count,
                                         notes)))
        return false;
    for (int i = 0; i < count; i++)
        if (notes[i] == CUDNN_NUMERICAL_NOTE_TENSOR_CORE ||
            notes[i] == CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS)
            return false;
    return true;
}

static bool make_plan(convolution *call, descriptor config, descriptor *plan) {
    const attribute list[] = {
        {CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, 1, (const void *)&handle},
        reference(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, &config)};
    int64_t bytes = 0;
    int64_t count = 0;
    return is_precise_enough(call, config) &&
           create(call, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, plan) &&
           finish(*plan, list, CG_COUNT(list)) &&
           ok(api.cudnnBackendGetAttribute(*plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
                                           CUDNN_TYPE_INT64, 1, &count, &bytes)) &&
           bytes <= CUDA_WORKSPACE_BYTES;
}

static bool find_plans(peer_job *job) {
    convolution *call = job->state;
    const cudnnBackendHeurMode_t mode = CUDNN_HEUR_MODE_A;
    const attribute list[] = {reference(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, &call->graph),
                              {CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, 1, &mode}};
    descriptor heuristics = NULL;
    descriptor configs[CONFIGS];
    int64_t count = 0;
    for (int i = 0; i < CONFIGS; i++)
        if (!create(call, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, &configs[i])) return false;
    if (!create(call, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR, &heuristics) ||
        !finish(heuristics, list, CG_COUNT(list)) ||
        !ok(api.cudnnBackendGetAttribute(heuristics, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                                         CUDNN_TYPE_BACKEND_DESCRIPTOR, CONFIGS, &count,
                                         (void *)configs)))
        return false;
    job->variant_count = 0;
    for (int i = 0; i < count && i < CONFIGS && job->variant_count < CANDIDATES; i++)
        job->variant_count += make_plan(call, configs[i], &call->plans[job->variant_count]);
    return job->variant_count > 0 || REFUSE("it has no engine for this problem");
}

static bool describe_addresses(const operand_set *operands, size_t copy, descriptor *made) {
    const int64_t numbers[TENSORS] = {CLGEMM_A, CLGEMM_B, CLGEMM_D};
    void *addresses[TENSORS] = {address_of(input_copy(operands, CLGEMM_A, copy)),
                                address_of(input_copy(operands, CLGEMM_B, copy)),
                                address_of(operands->slots[CLGEMM_D])};
    const attribute list[] = {
        {CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, TENSORS, numbers},
        {CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, TENSORS,
         (const void *)addresses},
        {CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, 1, (const void *)&workspace}};
    return ok(api.cudnnBackendCreateDescriptor(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, made)) &&
           finish(*made, list, CG_COUNT(list));
}

static bool prepare(peer_job *job) {
    convolution *call = job->state;
    call->addresses = (descriptor *)calloc(job->operands->copies, sizeof(descriptor));
    if (!call->addresses) return REFUSE("out of memory on the host");
    call->address_count = job->operands->copies;
    for (size_t copy = 0; copy < call->address_count; copy++)
        if (!describe_addresses(job->operands, copy, &call->addresses[copy])) return false;
    return find_plans(job);
}

static bool launch(const peer_job *job, size_t copy) {
    const convolution *call = job->state;
    return ok(api.cudnnBackendExecute(handle, call->plans[job->variant], call->addresses[copy]));
}

static void release(peer_job *job) {
    convolution *call = job->state;
    for (size_t copy = 0; copy < call->address_count; copy++)
        if (call->addresses[copy]) api.cudnnBackendDestroyDescriptor(call->addresses[copy]);
    free((void *)call->addresses);
    while (call->owned_count) api.cudnnBackendDestroyDescriptor(call->owned[--call->owned_count]);
}

const peer cudnn_peer = {"cudnn", SPACE_CUDA, sizeof(convolution), open_library, accepts, prepare,
                         launch,  release};

#else

const peer cudnn_peer = {.name = "cudnn"};

#endif
