// The programs that a context has built. Threads that want the same one build it once, and hold up
// no other thread.
#ifndef CLGEMM_RUNTIME_PROGRAMS_H
#define CLGEMM_RUNTIME_PROGRAMS_H

#include "base/sync.h"
#include "runtime/build.h"

enum { CG_MAX_PROGRAMS = 256 };

typedef struct {
    cg_mutex building;
    cg_hash key;
    cl_program program; // NULL until it is built
    int users;          // threads that are building or waiting; it cannot be replaced meanwhile
    uint64_t last_use;
} cg_program;

typedef struct {
    cg_mutex lock;
    uint64_t clock;
    cg_program programs[CG_MAX_PROGRAMS];
} cg_programs;

void cg_programs_init(cg_programs *programs);
void cg_programs_free(cg_programs *programs);
// A new kernel object for the step, which keeps its program alive by itself.
clgemm_status cg_programs_kernel(cg_programs *programs, const cg_device *device,
                                 const cg_step *step, cl_kernel *kernel);

#endif
