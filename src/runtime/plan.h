// A plan: what its arguments must be, and the kernels to launch.
#ifndef CLGEMM_RUNTIME_PLAN_H
#define CLGEMM_RUNTIME_PLAN_H

#include "base/sync.h"
#include "ir/task.h"
#include "runtime/cache/programs.h"
#include "runtime/cache/svm_kernels.h"
#include "runtime/footprint.h"

#include <stdatomic.h>

// What a call must bind to one role: a tensor of the problem, or the workspace.
typedef struct {
    int role;
    size_t bytes, alignment; // with 0 bytes, whatever is bound is ignored
    cg_footprint footprint;
    bool is_read, is_written;
    bool has_nibbles; // writing one reads the word around it
    bool may_be_d;    // it may share D's memory: each element is read just where D's is written
} cg_need;

// What the call in progress has bound to a need.
typedef struct {
    cl_mem buffer;
    unsigned char *svm; // in place of a buffer
    uint64_t offset;
    cl_mem whole;   // the buffer itself, unless it is a sub-buffer; NULL for SVM
    uint64_t start; // in `whole`, or the address in SVM
} cg_binding;

// One of a kernel's buffer parameters.
typedef struct {
    int need;      // the index of the need whose buffer it gets
    int offset_at; // where in the values its byte offset goes
    int64_t base;  // added to the caller's offset
} cg_launch_buffer;

typedef struct {
    cl_kernel kernel;
    size_t groups, items;
    size_t groups_at_once; // fewer than `groups` if the grid is cut into several launches
    int buffer_count;
    cg_launch_buffer *buffers;
    int scalar_at[CG_SCALARS]; // where in the values each goes, or CG_UNUSED
    bool scalars_are_double;
    cg_scalar_rule alpha, beta; // its task's
    size_t value_bytes;
    unsigned char *values;
} cg_launch;

// Whether another launch follows the one that starts at the work-group `first`.
static inline bool cg_has_later_launches(const cg_launch *launch, size_t first) {
    return first + launch->groups_at_once < launch->groups;
}

static inline bool cg_is_size(int role) {
    return role >= CLGEMM_SIZE_BATCH && role <= CLGEMM_SIZE_K;
}

// What a plan for ranges adds to an ordinary one.
typedef struct cg_sizer {
    // Gives the plan to check and launch for the sizes among `args`. The caller holds the turn.
    clgemm_status (*fit)(struct cg_sizer *sizer, const clgemm_arg *args, size_t arg_count,
                         const clgemm_plan **fitted);
    void (*destroy)(struct cg_sizer *sizer);
} cg_sizer;

struct clgemm_plan {
    atomic_int references;
    cl_context context; // retained, as the device is
    cl_device_id device;
    bool shares_host_memory, is_on_cpu;
    int need_count;
    cg_need *needs;           // the workspace's is the last
    bool refuses_other_roles; // a tensor that has no need is one that the problem lacks
    size_t workspace_bytes;
    int64_t workspace_limit; // under which it was made
    int64_t reach;           // the largest buffer that its kernels can address
    cg_scalars scalars;
    bool has_complex_alpha, has_complex_beta; // whether a call may give them imaginary parts
    uint64_t seed;
    bool scalars_are_fixed; // they are compiled into an exact integer kernel
    int threads;            // on which its programs may be compiled
    cg_text recipe, fallback;
    int launch_count;
    cg_launch *launches;
    cg_sizer *sizer;  // NULL for an ordinary plan
    bool takes_sizes; // it is the one that a sizer gives

    // OpenCL keeps arguments in the kernel object, so calls take turns. The turn also guards the
    // launches' values and the next three.
    cg_mutex *turn;
    uint64_t *token; // differs for every launch
    cg_svm_kernels *svm_kernels;
    cg_binding *bindings; // one for each need, so that a call allocates nothing
};

// Makes a plan with no launches yet, whose needs are the tensors of `normal`. A plan that only
// `copies` needs just the source of that task and its destination, D. `first` is the plan's first
// task, or NULL if it has none.
clgemm_status cg_plan_begin(const cg_device *device, const clgemm_problem *normal,
                            const cg_task *first, bool copies, clgemm_plan **plan);
// NULL if the plan has no need for this role.
cg_need *cg_plan_need(const clgemm_plan *plan, int role);
// Sets the bytes and the footprint of a tensor's need from the problem.
void cg_size_need(const clgemm_problem *normal, cg_need *need);
// Makes the workspace at least this large.
void cg_plan_reserve(clgemm_plan *plan, int64_t workspace_bytes);

// The steps that carry out one task.
typedef struct {
    const cg_task *task;
    const cg_temporary *temporaries; // of the task's list; NULL for a miniature's
    const cg_design *design;         // NULL for a copy
    const cg_steps *steps;
    cg_caution caution;
} cg_task_steps;

// Fills in a step's launch and its `buffers`, but gives the launch no kernel and no pointers.
clgemm_status cg_describe_launch(const clgemm_plan *plan, const cg_task_steps *work,
                                 const cg_step *step, cg_launch_buffer *buffers, cg_launch *launch);
// Builds the steps' programs and appends their launches. Unless it is NULL, `keys` gets the
// programs' keys.
clgemm_status cg_plan_add_launches(clgemm_plan *plan, cg_programs *programs,
                                   const cg_device *device, const cg_task_steps *work,
                                   cg_hash *keys);
// Removes all launches but the first `kept`.
void cg_plan_drop_launches(clgemm_plan *plan, int kept);

#endif
