#include "backend/buffer.h"

#include "ggml-impl.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 128 };

// ggml does arithmetic on addresses, which a cl_mem lacks. So every buffer claims this one.
static const uintptr_t BASE = 4096;

static Device *device_of(ggml_backend_buffer_t buffer) { return buffer->buft->context; }

ggml_backend_buffer_t buffer_of(const Tensor *tensor) {
    return tensor->view_src && tensor->view_src->buffer ? tensor->view_src->buffer : tensor->buffer;
}

Location location_of(const Tensor *tensor) {
    return (Location){buffer_of(tensor)->context, (uintptr_t)tensor->data - BASE};
}

void write_tensor(Tensor *tensor, const void *data, size_t offset, size_t size, cl_bool waits) {
    const Device *device = device_of(buffer_of(tensor));
    Location to = location_of(tensor);
    if (!size) return;
    cl_int code = clEnqueueWriteBuffer(device->queue, to.memory, waits, to.offset + offset, size,
                                       data, 0, NULL, NULL);
    device_require(device, code, "writing a tensor");
}

void read_tensor(const Tensor *tensor, void *data, size_t offset, size_t size, cl_bool waits) {
    const Device *device = device_of(buffer_of(tensor));
    Location from = location_of(tensor);
    if (!size) return;
    cl_int code = clEnqueueReadBuffer(device->queue, from.memory, waits, from.offset + offset, size,
                                      data, 0, NULL, NULL);
    device_require(device, code, "reading a tensor");
}

static void fill(const Device *device, Location to, uint8_t value, size_t size) {
    if (!size) return;
    cl_int code =
        clEnqueueFillBuffer(device->queue, to.memory, &value, 1, to.offset, size, 0, NULL, NULL);
    device_require(device, code, "filling a buffer");
}

static void free_buffer(ggml_backend_buffer_t buffer) {
    device_release(device_of(buffer), buffer->context, buffer->size);
}

static void *get_base(ggml_backend_buffer_t buffer) {
    (void)buffer;
    return (void *)BASE; // NOLINT(performance-no-int-to-ptr): it is never read through
}

static void memset_tensor(ggml_backend_buffer_t buffer, Tensor *tensor, uint8_t value,
                          size_t offset, size_t size) {
    Location to = location_of(tensor);
    to.offset += offset;
    fill(device_of(buffer), to, value, size);
}

static void set_tensor(ggml_backend_buffer_t buffer, Tensor *tensor, const void *data,
                       size_t offset, size_t size) {
    (void)buffer;
    write_tensor(tensor, data, offset, size, CL_TRUE);
}

static void get_tensor(ggml_backend_buffer_t buffer, const Tensor *tensor, void *data,
                       size_t offset, size_t size) {
    (void)buffer;
    read_tensor(tensor, data, offset, size, CL_TRUE);
}

// Between devices, ggml copies through the host.
static bool cpy_tensor(ggml_backend_buffer_t buffer, const Tensor *source, Tensor *target) {
    if (buffer_of(source)->buft != buffer->buft) return false;
    Location from = location_of(source), to = location_of(target);
    return clEnqueueCopyBuffer(device_of(buffer)->queue, from.memory, to.memory, from.offset,
                               to.offset, ggml_nbytes(source), 0, NULL, NULL) == CL_SUCCESS;
}

static void clear(ggml_backend_buffer_t buffer, uint8_t value) {
    fill(device_of(buffer), (Location){buffer->context, 0}, value, buffer->size);
}

static const char *get_name(ggml_backend_buffer_type_t type) {
    return ((Device *)type->context)->name;
}

static ggml_backend_buffer_t alloc_buffer(ggml_backend_buffer_type_t type, size_t size) {
    static const struct ggml_backend_buffer_i interface = {
        .free_buffer = free_buffer,
        .get_base = get_base,
        .memset_tensor = memset_tensor,
        .set_tensor = set_tensor,
        .get_tensor = get_tensor,
        .cpy_tensor = cpy_tensor,
        .clear = clear,
    };
    Device *device = type->context;
    cl_mem memory = device_allocate(device, size);
    return memory ? ggml_backend_buffer_init(&device->buffer_type, interface, memory, size) : NULL;
}

static bool are_alike(const Tensor *a, const Tensor *b) {
    return a->type == b->type && ggml_are_same_shape(a, b) && !a->view_src && !b->view_src;
}

// Lets a matrix follow its like from two places back. Models list gate, down and up in that order,
// and a gated product needs gate and up to lie a whole number of blocks apart.
static void pair_matrices(Tensor **tensors, int count) {
    for (int i = 0; i + 2 < count; i++) {
        Tensor *between = tensors[i + 1];
        if (!are_alike(tensors[i], tensors[i + 2]) || are_alike(tensors[i], between)) continue;
        tensors[i + 1] = tensors[i + 2];
        tensors[i + 2] = between;
    }
}

static ggml_backend_buffer_t alloc_buffer_n(ggml_backend_buffer_type_t type, Tensor **tensors,
                                            int count) {
    size_t bytes = (size_t)count * sizeof(Tensor *);
    Tensor **order = malloc(bytes);
    if (!order) return NULL;
    memcpy(order, tensors, bytes);
    pair_matrices(order, count);
    struct ggml_backend_buffer_type in_order = *type;
    in_order.iface.alloc_buffer_n = NULL;
    ggml_backend_buffer_t buffer = ggml_backend_buft_alloc_buffer_n(&in_order, order, count);
    free(order);
    return buffer;
}

static size_t get_alignment(ggml_backend_buffer_type_t type) {
    (void)type;
    return ALIGNMENT;
}

// ggml spreads more than this over several buffers.
static size_t get_max_size(ggml_backend_buffer_type_t type) {
    return ((Device *)type->context)->largest_allocation;
}

const struct ggml_backend_buffer_type_i buffer_type_interface = {
    .get_name = get_name,
    .alloc_buffer = alloc_buffer,
    .alloc_buffer_n = alloc_buffer_n,
    .get_alignment = get_alignment,
    .get_max_size = get_max_size,
};
