// Times a few small kernels, to find what a driver does not tell of its GPU.
#ifndef CLGEMM_RUNTIME_PROBE_MEASURE_H
#define CLGEMM_RUNTIME_PROBE_MEASURE_H

#include "runtime/cache/build.h"

// As in cg_facts. It has no padding, and goes to disk as it is.
typedef struct {
    int32_t units, fma_rate, memory_rate;
} cg_measurement;

// Fails if OpenCL does, or if the device is too slow to be measured in about a second.
clgemm_status cg_measure_device(const cg_device *device, cg_measurement *found);

#endif
