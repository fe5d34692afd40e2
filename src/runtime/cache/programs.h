// The programs that a context has built. Threads that want the same one build it once and check it
// once, and hold up no other thread.
#ifndef CLGEMM_RUNTIME_CACHE_PROGRAMS_H
#define CLGEMM_RUNTIME_CACHE_PROGRAMS_H

#include "base/sync.h"
#include "runtime/cache/build.h"

enum { CG_MAX_PROGRAMS = 256 };

typedef struct {
    cg_mutex building; // guards the program and its record
    cg_mutex checking; // a check builds programs, so this is taken before any other lock
    cg_hash key;
    cl_program program; // NULL until it is built
    cg_record record;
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
// A new kernel object for the order's step, which keeps its program alive by itself. It fails
// if the record of the program, whose key is `key`, bars it.
clgemm_status cg_programs_kernel(cg_programs *programs, const cg_device *device,
                                 const cg_build_order *order, cg_hash key, cl_kernel *kernel);

cg_record cg_programs_record(cg_programs *programs, cg_hash key);
// Records, in memory and on disk, that the program passed on `paths`, or had a setback. A setback's
// reason is this thread's last error, which is left as it is.
void cg_programs_report(cg_programs *programs, const cg_device *device, cg_hash key,
                        cg_verdict verdict, cg_paths paths);
// Calls `check` while no other thread checks the same program.
clgemm_status cg_programs_in_turn(cg_programs *programs, cg_hash key,
                                  clgemm_status (*check)(const void *subject), const void *subject);

#endif
