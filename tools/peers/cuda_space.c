#include "peers/cuda_space.h"

#include "peers/reason.h"

#ifdef CLGEMM_WITH_CUBLAS

#include "peers/loader.h"

#include <cuda_runtime_api.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#define FUNCTIONS(X)                                                                               \
    X(cudaGetDeviceCount)                                                                          \
    X(cudaDeviceGetAttribute)                                                                      \
    X(cudaSetDevice)                                                                               \
    X(cudaMalloc)                                                                                  \
    X(cudaFree)                                                                                    \
    X(cudaMemcpy)                                                                                  \
    X(cudaMemset)                                                                                  \
    X(cudaDeviceSynchronize)                                                                       \
    X(cudaStreamCreate)                                                                            \
    X(cudaStreamBeginCapture)                                                                      \
    X(cudaStreamEndCapture)                                                                        \
    X(cudaGraphInstantiateWithFlags)                                                               \
    X(cudaGraphUpload)                                                                             \
    X(cudaGraphLaunch)                                                                             \
    X(cudaGraphExecDestroy)                                                                        \
    X(cudaGraphDestroy)                                                                            \
    X(cudaLaunchHostFunc)                                                                          \
    X(cudaEventCreate)                                                                             \
    X(cudaEventRecord)                                                                             \
    X(cudaEventElapsedTime)                                                                        \
    X(cudaGetLastError)                                                                            \
    X(cudaGetErrorString)

enum { OPENCL_PCI_BUS_ID_NV = 0x4008 };

static struct { FUNCTIONS(API_MEMBER) } api;
static cudaStream_t stream;
static cudaEvent_t replay_start, replay_end;
static double held_since, rest; // in seconds, on the host's clock
static struct timespec rest_left;

static bool ok(cudaError_t code) {
    if (code == cudaSuccess) return true;
    api.cudaGetLastError(); // clears it, so that the next call does not take it for its own
    return REFUSE("CUDA: %s", api.cudaGetErrorString(code));
}

static void *allocate(const tool_session *session, size_t bytes) {
    (void)session;
    void *memory = NULL;
    return ok(api.cudaMalloc(&memory, bytes)) ? memory : NULL;
}

static void release(void *buffer) { api.cudaFree(buffer); }

static bool write_to(const tool_session *session, place to, const void *data, size_t bytes) {
    (void)session;
    return ok(api.cudaMemcpy(address_of(to), data, bytes, cudaMemcpyHostToDevice));
}

static bool read_from(const tool_session *session, place from, void *data, size_t bytes) {
    (void)session;
    return ok(api.cudaMemcpy(data, address_of(from), bytes, cudaMemcpyDeviceToHost));
}

static bool fill(const tool_session *session, place to, unsigned char byte, size_t bytes) {
    (void)session;
    return ok(api.cudaMemset(address_of(to), byte, bytes));
}

static bool copy(const tool_session *session, place to, size_t bytes) {
    (void)session;
    return ok(api.cudaMemcpy(address_of(to), to.buffer, bytes, cudaMemcpyDeviceToDevice));
}

static bool finish(const tool_session *session) {
    (void)session;
    return ok(api.cudaDeviceSynchronize());
}

// The calls are captured into a graph, whose replay costs the host nothing for each call.
static bool hold(const tool_session *session, double rest_seconds) {
    (void)session;
    rest = rest_seconds;
    held_since = tool_seconds();
    return ok(api.cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
}

static void CUDART_CB sleep_for(void *duration) { nanosleep(duration, NULL); }

// A sleep in the stream lasts to the end of the rest. It also keeps the graph's own launch, for
// which it leaves at least `launch_seconds`, out of the time between the two events.
static bool replay(cudaGraphExec_t graph, double *seconds) {
    const double launch_seconds = rest / 4;
    if (!ok(api.cudaGraphUpload(graph, stream))) return false;
    double now = tool_seconds();
    double rest_end = fmax(held_since + rest, now + launch_seconds);
    rest_left.tv_nsec = (long)(1e9 * (rest_end - now));
    bool is_queued = ok(api.cudaLaunchHostFunc(stream, sleep_for, &rest_left)) &&
                     ok(api.cudaEventRecord(replay_start, stream)) &&
                     ok(api.cudaGraphLaunch(graph, stream)) &&
                     ok(api.cudaEventRecord(replay_end, stream));
    bool was_held = tool_seconds() < rest_end;
    float milliseconds = 0;
    if (!ok(api.cudaDeviceSynchronize()) || !is_queued ||
        !ok(api.cudaEventElapsedTime(&milliseconds, replay_start, replay_end)))
        return false;
    *seconds = was_held ? 1e-3 * (double)milliseconds : 0;
    return true;
}

static bool run_held(const tool_session *session, double *seconds) {
    (void)session;
    cudaGraph_t captured = NULL;
    cudaGraphExec_t graph = NULL;
    bool good = ok(api.cudaStreamEndCapture(stream, &captured)) &&
                ok(api.cudaGraphInstantiateWithFlags(&graph, captured, 0)) &&
                replay(graph, seconds);
    if (graph) api.cudaGraphExecDestroy(graph);
    if (captured) api.cudaGraphDestroy(captured);
    return good;
}

const memory_space cuda_space = {allocate, release, write_to, read_from, fill,
                                 copy,     finish,  hold,     run_held};

struct CUstream_st *cuda_stream(void) {
    return stream;
}

static bool create_stream(void) {
    return ok(api.cudaStreamCreate(&stream)) && ok(api.cudaEventCreate(&replay_start)) &&
           ok(api.cudaEventCreate(&replay_end));
}

// CUDA and OpenCL number the cards differently, but agree on their bus.
static bool select_card(const tool_device *device) {
    int count = 0;
    if (!ok(api.cudaGetDeviceCount(&count))) return false;
    if (count == 1) return ok(api.cudaSetDevice(0));
    cl_uint wanted = 0;
    if (clGetDeviceInfo(device->id, OPENCL_PCI_BUS_ID_NV, sizeof wanted, &wanted, NULL) !=
        CL_SUCCESS)
        return REFUSE("%s is no NVIDIA card", device->name);
    for (int card = 0; card < count; card++) {
        int bus = -1;
        api.cudaDeviceGetAttribute(&bus, cudaDevAttrPciBusId, card);
        if (bus == (int)wanted) return ok(api.cudaSetDevice(card));
    }
    return REFUSE("CUDA has no card on bus %u, where %s is", wanted, device->name);
}

void *cuda_open(const tool_session *session) {
    static const wanted_symbol symbols[] = {FUNCTIONS(API_SYMBOL){NULL, NULL}};
    static void *workspace;
    char file[32];
    snprintf(file, sizeof file, "libcudart.so.%d", CUDART_VERSION / 1000);
    if (!workspace && load_library(file, symbols) && select_card(&session->device) &&
        create_stream())
        workspace = allocate(session, CUDA_WORKSPACE_BYTES);
    return workspace;
}

#else

const memory_space cuda_space = {0};

void *cuda_open(const tool_session *session) {
    (void)session;
    tool_set_error("CUDA's headers were not found when this program was built");
    return NULL;
}

#endif
