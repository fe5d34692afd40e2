// Host memory that the driver has pinned, so that inputs and logits cross the bus without a copy.
#include "backend/buffer.h"

#include "ggml-impl.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Device *device;
    cl_mem memory;
    void *data;
} Pinned;

static const char *get_name(ggml_backend_buffer_type_t type) {
    return ((Device *)type->context)->host_name;
}

static void *get_base(ggml_backend_buffer_t buffer) { return ((Pinned *)buffer->context)->data; }

static void release(Pinned *pinned) {
    if (pinned->data)
        clEnqueueUnmapMemObject(pinned->device->queue, pinned->memory, pinned->data, 0, NULL, NULL);
    if (pinned->memory) clReleaseMemObject(pinned->memory);
    free(pinned);
}

static void free_buffer(ggml_backend_buffer_t buffer) { release(buffer->context); }

static void clear(ggml_backend_buffer_t buffer, uint8_t value) {
    memset(get_base(buffer), value, buffer->size);
}

static bool pin(Pinned *pinned, size_t size) {
    Device *device = pinned->device;
    if (!device_open(device)) return false;
    pinned->memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                    size, NULL, NULL);
    if (!pinned->memory) return false;
    pinned->data = clEnqueueMapBuffer(device->queue, pinned->memory, CL_TRUE,
                                      CL_MAP_WRITE_INVALIDATE_REGION, 0, size, 0, NULL, NULL, NULL);
    return pinned->data && (uintptr_t)pinned->data % TENSOR_ALIGNMENT == 0;
}

// Some drivers set device memory aside for pinned memory too. So larger buffers, which hold the
// weights that did not fit the device, are ordinary memory.
static ggml_backend_buffer_t alloc_buffer(ggml_backend_buffer_type_t type, size_t size) {
    enum { MOST_PINNED_BYTES = 128 << 20 };
    ggml_backend_buffer_type_t ordinary = ggml_backend_cpu_buffer_type();
    Pinned *pinned = size <= MOST_PINNED_BYTES ? calloc(1, sizeof *pinned) : NULL;
    if (!pinned) return ggml_backend_buft_alloc_buffer(ordinary, size);
    pinned->device = type->context;
    if (!pin(pinned, size)) {
        release(pinned);
        return ggml_backend_buft_alloc_buffer(ordinary, size);
    }
    ggml_backend_buffer_t buffer = ggml_backend_cpu_buffer_from_ptr(pinned->data, size);
    buffer->buft = type;
    buffer->context = pinned;
    buffer->iface.get_base = get_base;
    buffer->iface.clear = clear;
    buffer->iface.free_buffer = free_buffer;
    return buffer;
}

static size_t get_alignment(ggml_backend_buffer_type_t type) {
    (void)type;
    return TENSOR_ALIGNMENT;
}

static bool is_host(ggml_backend_buffer_type_t type) {
    (void)type;
    return true;
}

const struct ggml_backend_buffer_type_i host_buffer_type_interface = {
    .get_name = get_name,
    .alloc_buffer = alloc_buffer,
    .get_alignment = get_alignment,
    .is_host = is_host,
};
