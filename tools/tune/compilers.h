// Processes that fill the binary cache side by side. Threads would not do: drivers compile one
// program at a time in a process, and a compilation cannot be interrupted.
#ifndef CLGEMM_TOOL_COMPILERS_H
#define CLGEMM_TOOL_COMPILERS_H

#include "common/session.h"

enum { MAX_COMPILERS = 64, BUILD_NOTE_BYTES = 256 };

typedef enum { BUILD_WAITING, BUILD_STARTED, BUILD_DONE, BUILD_FAILED } build_state;

typedef struct {
    const char *problem, *recipe;
    build_state state;
    char note[BUILD_NOTE_BYTES]; // why it failed
} build_job;

typedef struct {
    long process; // 0 once it has ended
    int channel;
    build_job *job; // or NULL
} compiler;

typedef struct {
    int count;
    compiler items[MAX_COMPILERS];
} compiler_pool;

// Reads --jobs. Call it before anything touches OpenCL, whose state does not survive a fork.
tool_status compilers_start(const tool_arguments *arguments, compiler_pool *pool);
// Each process takes device memory for its context, so a small device keeps only a few.
void compilers_suit(compiler_pool *pool, const tool_device *device);
// Builds the jobs in order, until `deadline` on tool_seconds() or Ctrl-C, which end the processes
// that are at work. With no process left, a job counts as done and is built when it is planned.
void compilers_build(compiler_pool *pool, build_job *jobs, int count, double deadline,
                     const char *label);
void compilers_stop(compiler_pool *pool);

#endif
