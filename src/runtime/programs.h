// The programs that a context has built. Threads that want the same one build it once and check it
// once, and hold up no other thread.
#ifndef CLGEMM_RUNTIME_PROGRAMS_H
#define CLGEMM_RUNTIME_PROGRAMS_H

#include "base/sync.h"
#include "runtime/build.h"

#include <stdatomic.h>

enum { CG_MAX_PROGRAMS = 256 };

typedef struct {
    cg_mutex building;
    cg_mutex checking; // a check builds programs, so this is taken before any other lock
    cg_hash key;
    cl_program program; // NULL until it is built
    cg_text failure;    // of a build that would fail the same way again
    cl_int failure_code;
    atomic_int verdict; // a cg_verdict
    int users; // threads that are at work on it or waiting; it cannot be replaced meanwhile
    uint64_t last_use;
} cg_program;

typedef struct {
    cg_mutex lock;
    uint64_t clock;
    cg_program programs[CG_MAX_PROGRAMS];
} cg_programs;

void cg_programs_init(cg_programs *programs);
void cg_programs_free(cg_programs *programs);
// A new kernel object for the order's step, which keeps its program alive by itself.
clgemm_status cg_programs_kernel(cg_programs *programs, const cg_device *device,
                                 const cg_build_order *order, cl_kernel *kernel);

// Gives a verdict, and the message for CG_FAILED; or fails, if the check could not be run.
typedef clgemm_status cg_checker(const void *subject, cg_verdict *verdict);
// Fails unless the program that was built for `key` is right. Only the first call runs `check`.
// Without a `check`, it fails only for a program that is known to be wrong.
clgemm_status cg_programs_verify(cg_programs *programs, const cg_device *device, cg_hash key,
                                 cg_checker *check, const void *subject);

#endif
