// Completes the facts of a GPU that its driver describes poorly, from a measurement that is made
// once. The facts choose the kernels, and so the last bits of results. So only an answer that the
// cache has kept is ever used, and without a cache nothing is measured.
#ifndef CLGEMM_RUNTIME_PROBE_PROBE_H
#define CLGEMM_RUNTIME_PROBE_PROBE_H

#include "runtime/cache/build.h"

// Fails only for lack of memory. If the device cannot be measured, its facts stay as they are.
clgemm_status cg_probe(cg_device *device);

#endif
