// From a step's source to a program, by way of the disk cache.
#ifndef CLGEMM_RUNTIME_BUILD_H
#define CLGEMM_RUNTIME_BUILD_H

#include "emit/step.h"
#include "runtime/hash.h"

typedef struct {
    cl_context context; // NULL for a device that is not there
    cl_device_id id;
    cg_facts facts;
    cg_text cache_dir; // empty for no disk cache
} cg_device;

// Covers the source, the options, the device and the driver.
cg_hash cg_program_key(const cg_device *device, const cg_step *step);
clgemm_status cg_build(const cg_device *device, const cg_step *step, cg_hash key,
                       cl_program *program);

#endif
