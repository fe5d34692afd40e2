// Independent jobs, side by side.
#ifndef CLGEMM_BASE_THREADS_H
#define CLGEMM_BASE_THREADS_H

#include "base/error.h"

typedef clgemm_status cg_parallel_job(void *subject, int index);

// Runs the jobs from 0 up to `count` on at most `threads` threads, of which the caller's is one.
// They start in order, and none starts after one has failed. The status and the message are those
// of the earliest job that failed, and `failed`, unless it is NULL, gets its index.
clgemm_status cg_in_parallel(int threads, int count, cg_parallel_job *job, void *subject,
                             int *failed);

#endif
