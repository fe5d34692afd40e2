// A plan: what its arguments must be, and the kernels to launch.
#ifndef CLGEMM_RUNTIME_PLAN_H
#define CLGEMM_RUNTIME_PLAN_H

#include "base/sync.h"
#include "emit/step.h"

#include <stdatomic.h>

// The arguments of a call are gathered by slot, and the workspace follows the tensors.
enum { CG_WORKSPACE_SLOT = CG_SLOTS, CG_BINDINGS };

typedef struct {
    int slot;
    size_t bytes, alignment;
    bool is_written;
} cg_need;

typedef struct {
    cl_kernel kernel;
    size_t global_size, local_size;
    cg_arguments arguments;
    unsigned char *values;
} cg_launch;

struct clgemm_plan {
    atomic_int references;
    cl_context context; // retained
    cl_device_id device;
    bool shares_host_memory;
    int need_count;
    cg_need needs[CG_BINDINGS];
    size_t workspace_bytes;
    double alpha, beta;
    uint64_t seed;
    bool has_c;
    bool scalars_are_fixed; // they are part of an exact integer kernel
    bool c_is_laid_out_as_d;
    cg_text recipe, fallback;

    // OpenCL keeps arguments in the kernel object, so calls take turns to set them and launch.
    cg_mutex *turn;
    uint64_t *token; // differs for every launch; guarded by `turn`
    int launch_count;
    cg_launch *launches;
};

static inline int cg_binding_of(int role) {
    return role == CLGEMM_WORKSPACE ? CG_WORKSPACE_SLOT : cg_slot_of(role);
}

// The alignment, up to `limit`, of the address that an argument stands for.
size_t cg_address_alignment(bool shares_host_memory, cl_mem buffer, uint64_t offset, int limit);

#endif
