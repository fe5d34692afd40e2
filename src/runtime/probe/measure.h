// Times a few small kernels, to find what a driver does not tell of its GPU.
#ifndef CLGEMM_RUNTIME_PROBE_MEASURE_H
#define CLGEMM_RUNTIME_PROBE_MEASURE_H

#include "runtime/cache/build.h"
#include "runtime/probe/rates.h"

// Fails if OpenCL does, or if the device is too slow or too busy to be measured in about a second.
clgemm_status cg_measure_device(const cg_device *device, cg_measurement *found);

#endif
