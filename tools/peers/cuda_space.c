#include "peers/cuda_space.h"

#include "peers/reason.h"

#ifdef CLGEMM_WITH_CUBLAS

#include "peers/loader.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

#define FUNCTIONS(X)                                                                               \
    X(cudaGetDeviceCount)                                                                          \
    X(cudaDeviceGetAttribute)                                                                      \
    X(cudaSetDevice)                                                                               \
    X(cudaMalloc)                                                                                  \
    X(cudaFree)                                                                                    \
    X(cudaMemcpy)                                                                                  \
    X(cudaMemset)                                                                                  \
    X(cudaDeviceSynchronize)                                                                       \
    X(cudaGetErrorString)

enum { OPENCL_PCI_BUS_ID_NV = 0x4008 };

static struct { FUNCTIONS(API_MEMBER) } api;

static bool ok(cudaError_t code) {
    return code == cudaSuccess || REFUSE("CUDA: %s", api.cudaGetErrorString(code));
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

const memory_space cuda_space = {allocate, release, write_to, read_from, fill, copy, finish};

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
    if (!workspace && load_library(file, symbols) && select_card(&session->device))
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
