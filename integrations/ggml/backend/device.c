#include "backend/device.h"

#include "backend/buffer.h"
#include "backend/stream.h"
#include "ops/operations.h"

#include "ggml-impl.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MEBIBYTE = 1 << 20 };

bool device_succeeded(const Device *device, cl_int code, const char *action) {
    if (code != CL_SUCCESS)
        GGML_LOG_ERROR("%s: OpenCL error %d while %s\n", device->name, code, action);
    return code == CL_SUCCESS;
}

void device_require(const Device *device, cl_int code, const char *action) {
    if (code != CL_SUCCESS) GGML_ABORT("%s: OpenCL error %d while %s", device->name, code, action);
}

int compiler_threads(void) {
    const char *choice = getenv("GGML_CLGEMM_THREADS");
    long cores = sysconf(_SC_NPROCESSORS_ONLN),
         threads = choice && *choice ? strtol(choice, NULL, 10) : cores;
    return (int)MAX(MIN(threads, cores), 1);
}

// llama.cpp does not know of the workspace, so it must fit the margin that llama.cpp leaves.
static size_t workspace_limit(const Device *device) {
    enum { SHARE_OF_MEMORY = 32, MOST_BYTES = 512 * MEBIBYTE };
    return MIN(MIN(device->memory / SHARE_OF_MEMORY, device->largest_allocation), MOST_BYTES);
}

static bool create_library(Device *device) {
    clgemm_options *options = NULL;
    clgemm_status status = clgemm_options_create(&options);
    if (!status) status = clgemm_options_set_threads(options, compiler_threads());
    if (!status) status = clgemm_options_set_workspace_limit(options, workspace_limit(device));
    if (!status)
        status = clgemm_context_create(device->context, device->id, options, &device->library);
    if (status) GGML_LOG_ERROR("%s: %s\n", device->name, clgemm_last_error());
    clgemm_options_destroy(options);
    return !status;
}

bool device_open(Device *device) {
    cl_int code = CL_SUCCESS;
    pthread_mutex_lock(&device->lock);
    if (!device->context)
        device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &code);
    if (!code && !device->queue)
        device->queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    bool is_open = device_succeeded(device, code, "opening the device") &&
                   (device->library || create_library(device));
    pthread_mutex_unlock(&device->lock);
    return is_open;
}

static size_t free_memory(Device *device) {
    pthread_mutex_lock(&device->lock);
    size_t bytes = device->memory - device->memory_in_use;
    pthread_mutex_unlock(&device->lock);
    return bytes;
}

// Many drivers grant more than they have, and fail or swap later.
static bool reserve(Device *device, size_t bytes) {
    pthread_mutex_lock(&device->lock);
    bool fits =
        bytes <= device->memory - device->memory_in_use && bytes <= device->largest_allocation;
    if (fits) device->memory_in_use += bytes;
    pthread_mutex_unlock(&device->lock);
    if (!fits)
        GGML_LOG_ERROR("%s: out of memory: %zu MiB are wanted, %zu are free, and an allocation "
                       "holds at most %zu\n",
                       device->name, bytes / MEBIBYTE, free_memory(device) / MEBIBYTE,
                       device->largest_allocation / MEBIBYTE);
    return fits;
}

void device_release(Device *device, cl_mem memory, size_t bytes) {
    if (memory) clReleaseMemObject(memory);
    pthread_mutex_lock(&device->lock);
    device->memory_in_use -= bytes;
    pthread_mutex_unlock(&device->lock);
}

cl_mem device_allocate(Device *device, size_t bytes) {
    if (!device_open(device) || !reserve(device, bytes)) return NULL;
    cl_int code = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    // Drivers allocate on first use, when ggml could no longer report a failure.
    static const char zero = 0;
    if (!code)
        code = clEnqueueWriteBuffer(device->queue, memory, CL_TRUE, 0, 1, &zero, 0, NULL, NULL);
    if (!code) return memory;
    GGML_LOG_ERROR("%s: out of memory: OpenCL error %d for %zu MiB\n", device->name, code,
                   bytes / MEBIBYTE);
    device_release(device, memory, bytes);
    return NULL;
}

static const char *get_name(ggml_backend_dev_t handle) { return ((Device *)handle->context)->name; }

static const char *get_description(ggml_backend_dev_t handle) {
    return ((Device *)handle->context)->description;
}

static void get_memory(ggml_backend_dev_t handle, size_t *free, size_t *total) {
    Device *device = handle->context;
    *free = free_memory(device);
    *total = device->memory;
}

// An OpenCL CPU counts as a GPU too, since llama.cpp gives layers to no other kind.
static enum ggml_backend_dev_type get_type(ggml_backend_dev_t handle) {
    const Device *device = handle->context;
    return device->is_integrated ? GGML_BACKEND_DEVICE_TYPE_IGPU : GGML_BACKEND_DEVICE_TYPE_GPU;
}

static void get_props(ggml_backend_dev_t handle, struct ggml_backend_dev_props *props) {
    const Device *device = handle->context;
    *props = (struct ggml_backend_dev_props){
        .name = device->name,
        .description = device->description,
        .type = get_type(handle),
        .device_id = device->pci_address[0] ? device->pci_address : NULL,
        .caps = {.async = true, .host_buffer = true, .mmap_support = true},
    };
    get_memory(handle, &props->memory_free, &props->memory_total);
}

static ggml_backend_t init_backend(ggml_backend_dev_t handle, const char *params) {
    (void)params;
    return stream_create(handle->context);
}

static ggml_backend_buffer_type_t get_buffer_type(ggml_backend_dev_t handle) {
    return &((Device *)handle->context)->buffer_type;
}

static ggml_backend_buffer_type_t get_host_buffer_type(ggml_backend_dev_t handle) {
    return &((Device *)handle->context)->host_buffer_type;
}

static bool supports_op(ggml_backend_dev_t handle, const Tensor *node) {
    const Device *device = handle->context;
    for (int i = 0; i < GGML_MAX_SRC; i++)
        if (node->src[i] && ggml_nbytes(node->src[i]) > device->largest_allocation) return false;
    return ggml_nbytes(node) <= device->largest_allocation && can_run(node);
}

static bool supports_buft(ggml_backend_dev_t handle, ggml_backend_buffer_type_t type) {
    return type == get_buffer_type(handle);
}

// Whether a product repays the transfer of weights that did not fit the device.
static bool offload_op(ggml_backend_dev_t handle, const Tensor *node) {
    enum { LEAST_TOKENS = 32 };
    return !((Device *)handle->context)->is_cpu && tokens_of(node) >= LEAST_TOKENS;
}

// By this address llama.cpp knows a card that another back end has too.
static void find_pci_address(Device *device) {
    char extensions[1 << 14] = "";
    clGetDeviceInfo(device->id, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL);
    if (!strstr(extensions, "cl_khr_pci_bus_info")) return;
    cl_device_pci_bus_info_khr bus;
    if (clGetDeviceInfo(device->id, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof bus, &bus, NULL)) return;
    snprintf(device->pci_address, sizeof device->pci_address, "%04x:%02x:%02x.%x", bus.pci_domain,
             bus.pci_bus, bus.pci_device, bus.pci_function);
}

void device_describe(Device *device, cl_device_id id, int number, ggml_backend_reg_t registry) {
    static const struct ggml_backend_device_i interface = {
        .get_name = get_name,
        .get_description = get_description,
        .get_memory = get_memory,
        .get_type = get_type,
        .get_props = get_props,
        .init_backend = init_backend,
        .get_buffer_type = get_buffer_type,
        .get_host_buffer_type = get_host_buffer_type,
        .supports_op = supports_op,
        .supports_buft = supports_buft,
        .offload_op = offload_op,
    };
    *device = (Device){.handle = {interface, registry, device},
                       .buffer_type = {buffer_type_interface, &device->handle, device},
                       .host_buffer_type = {host_buffer_type_interface, &device->handle, device},
                       .id = id,
                       .units = 1};
    pthread_mutex_init(&device->lock, NULL);
    snprintf(device->name, sizeof device->name, "clgemm%d", number);
    snprintf(device->host_name, sizeof device->host_name, "clgemm%d_host", number);

    cl_device_type type = 0;
    cl_bool shares_memory = CL_FALSE;
    cl_ulong memory = 0, largest = 0;
    clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof device->description, device->description, NULL);
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof device->units, &device->units, NULL);
    clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shares_memory, &shares_memory, NULL);
    clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);
    device->is_cpu = !(type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR));
    device->is_integrated = shares_memory && !device->is_cpu;
    device->memory = (size_t)MIN(memory, SIZE_MAX);
    device->largest_allocation = (size_t)MIN(largest, SIZE_MAX);
    find_pci_address(device);
}
