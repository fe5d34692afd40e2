// A script holds what a plan's needs and launches are at one set of sizes, in consecutive bytes.
#ifndef CLGEMM_RUNTIME_RANGES_SCRIPT_H
#define CLGEMM_RUNTIME_RANGES_SCRIPT_H

#include "runtime/plan.h"

typedef struct {
    char *bytes;
    size_t length;
} cg_script;

typedef struct {
    uint64_t program; // its digest
    const char *function;
} cg_kernel_name;

static inline bool cg_same_kernel(cg_kernel_name a, cg_kernel_name b) {
    return a.program == b.program && strcmp(a.function, b.function) == 0;
}

enum { CG_MAX_RANGE_KERNELS = 96 };

// The kernels of a plan for ranges.
typedef struct {
    int count;
    cg_kernel_name names[CG_MAX_RANGE_KERNELS];
    cl_kernel built[CG_MAX_RANGE_KERNELS];
} cg_kernel_set;

// -1 if the set lacks it.
int cg_kernel_index(const cg_kernel_set *kernels, cg_kernel_name name);

// Empties the script, and writes the needs that `plan` has for the sizes of `normal`.
void cg_script_begin(cg_text *script, clgemm_plan *plan, const clgemm_problem *normal);
clgemm_status cg_script_add(cg_text *script, const clgemm_plan *plan, const cg_task_steps *work,
                            const cg_step *step, cg_kernel_name name);
// Gives the plan the script's needs and launches. The plan has room for the launches, which then
// point into the script. `kernels` has all that it names.
void cg_script_load(cg_script script, const cg_kernel_set *kernels, clgemm_plan *plan);

#endif
