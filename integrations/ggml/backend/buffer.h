// ggml's buffers, each of which is one cl_mem.
#ifndef GGML_CLGEMM_BUFFER_H
#define GGML_CLGEMM_BUFFER_H

#include "backend/device.h"

typedef struct ggml_tensor Tensor;

typedef struct {
    cl_mem memory; // NULL stands for the scratch memory of the stream
    size_t offset;
} Location;

extern const struct ggml_backend_buffer_type_i buffer_type_interface, host_buffer_type_interface;

ggml_backend_buffer_t buffer_of(const Tensor *tensor);
Location location_of(const Tensor *tensor);
void write_tensor(Tensor *tensor, const void *data, size_t offset, size_t size, cl_bool waits);
void read_tensor(const Tensor *tensor, void *data, size_t offset, size_t size, cl_bool waits);

#endif
