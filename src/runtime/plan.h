// A plan: what its arguments must be, and the kernels to launch.
#ifndef CLGEMM_RUNTIME_PLAN_H
#define CLGEMM_RUNTIME_PLAN_H

#include "base/sync.h"
#include "runtime/footprint.h"
#include "runtime/miniature.h"
#include "runtime/record.h"

#include <stdatomic.h>

// The arguments of a call are gathered by slot, and the workspace follows the tensors.
enum { CG_WORKSPACE_SLOT = CG_SLOTS, CG_BINDINGS };

typedef struct {
    int slot;
    size_t bytes, alignment;
    cg_footprint footprint;
    bool is_written;
    bool has_nibbles; // writing one reads the word around it
    bool may_be_d;    // it is read element by element, each where D's own is then written
} cg_need;

typedef struct {
    cl_kernel kernel;
    size_t global_size, local_size;
    cg_arguments arguments;
    unsigned char *values;
} cg_launch;

struct clgemm_plan {
    atomic_int references;
    cl_context context; // retained, as the device is
    cl_device_id device;
    bool shares_host_memory, is_on_cpu;
    int need_count;
    cg_need needs[CG_BINDINGS];
    size_t workspace_bytes;
    int64_t workspace_limit; // under which it was made
    int64_t reach;           // the largest buffer that its kernels can address
    double alpha, beta;
    uint64_t seed;
    uint32_t absent;        // a bit for the slot of each tensor that the problem lacks
    bool adds_to_d;         // atomically, which reads it
    bool scalars_are_fixed; // they are part of an exact integer kernel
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

// A plan that launches a miniature's steps, with no self-check. A copy has no design.
clgemm_status cg_plan_of_steps(clgemm_context *context, const cg_miniature *miniature,
                               const cg_design *design, const cg_steps *steps, cg_caution caution,
                               clgemm_plan **plan);

// The alignment, up to `limit`, of the address that an argument stands for.
cl_int cg_address_alignment(bool shares_host_memory, cl_mem buffer, uint64_t offset, int limit,
                            size_t *alignment);

#endif
