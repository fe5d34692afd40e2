// The OpenCL devices that take calls.
#ifndef CLGEMM_COMPAT_HOST_BLAS_DEVICES_H
#define CLGEMM_COMPAT_HOST_BLAS_DEVICES_H

#include "compat/host_blas/memory.h"

typedef struct {
    int number; // as `clgemm devices` lists it
    cl_context cl;
    clgemm_context *context;
    hb_queues queues;
    int64_t memory_bytes, buffer_bytes; // the most for all tiles, and for one
    double
        rates[2]; // predicted multiply-adds a second, in f32 and in f64; 0 if it has no such type
    int failures;
    hb_memory memory;
} hb_device;

// Opens them on the first call. The caller holds the library's lock.
hb_device *hb_devices(int *count);

#endif
