// From a step's source to a program, by way of the disk cache.
#ifndef CLGEMM_RUNTIME_CACHE_BUILD_H
#define CLGEMM_RUNTIME_CACHE_BUILD_H

#include "emit/step.h"
#include "runtime/cache/disk_cache.h"
#include "runtime/drivers.h"

typedef struct {
    cl_context context; // NULL for a device that is not there
    cl_device_id id;
    cg_facts facts;
    cg_hash platform; // of its version
    cg_driver driver;
    cg_disk disk;
} cg_device;

typedef struct {
    const cg_step *step;
    const cg_steps *steps; // among them `step`, and any others whose kernels are in its program
    const char *label;     // for the cache's listing
    cg_caution caution;
} cg_build_order;

// Covers the source, the options, the device, the driver and this library's version.
cg_hash cg_program_key(const cg_device *device, const cg_step *step);
// Fails without building if the program's record bars it. `record` starts as what the caller knows,
// and is updated from the disk cache and with the outcome.
clgemm_status cg_build(const cg_device *device, const cg_build_order *order, cg_hash key,
                       cl_program *program, cg_record *record);

#endif
