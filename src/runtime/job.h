// What planning and explaining share: from a caller's problem to ranked choices for its tasks.
#ifndef CLGEMM_RUNTIME_JOB_H
#define CLGEMM_RUNTIME_JOB_H

#include "runtime/context.h"
#include "select/select.h"

// A problem made ready for selection, under the options that apply to it. Its tasks point into it,
// so it must not be moved.
typedef struct {
    clgemm_problem normal;
    cg_task_list tasks;
    cg_plan_options options;
    const cg_recipe *tuned; // to be tried first, unless it is NULL
    cg_request request;
} cg_job;

// After a success, call cg_job_end().
clgemm_status cg_job_begin(const clgemm_context *context, const clgemm_problem *problem,
                           const clgemm_options *options, cg_job *job);
void cg_job_end(cg_job *job);
// Ranks the entries for one of its contractions. A tuned recipe that still runs comes first.
clgemm_status cg_job_select(const cg_job *job, int index, bool wants_winner,
                            cg_selection *selection);

#endif
