// The faults and habits of particular drivers, which the library works around.
#ifndef CLGEMM_RUNTIME_DRIVERS_H
#define CLGEMM_RUNTIME_DRIVERS_H

#include "device/facts.h"

typedef struct {
    const char *options;      // for every build, after the kernel's own
    bool has_slow_header;     // see cl/parts/target/pocl_builtins.cl
    bool needs_widest_launch; // a kernel's first launch must have the widest grid that it will get
} cg_driver;

// `platform` is the name of the device's OpenCL platform.
cg_driver cg_driver_of(const char *platform, const cg_facts *facts);

#endif
