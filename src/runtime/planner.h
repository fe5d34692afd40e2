#ifndef CLGEMM_RUNTIME_PLANNER_H
#define CLGEMM_RUNTIME_PLANNER_H

#include "runtime/job.h"

// A plan that runs the job's tasks in order.
clgemm_status cg_plan_job(clgemm_context *context, const cg_job *job, clgemm_plan **plan);

#endif
