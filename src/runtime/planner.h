#ifndef CLGEMM_RUNTIME_PLANNER_H
#define CLGEMM_RUNTIME_PLANNER_H

#include "runtime/cache/record.h"
#include "runtime/job.h"

// A plan that runs the job's tasks in order.
clgemm_status cg_plan_job(clgemm_context *context, const cg_job *job, clgemm_plan **plan);
// Builds and checks one design for task `index`, and appends its launches. `design` is NULL for a
// copy.
clgemm_status cg_plan_add_design(clgemm_context *context, const cg_job *job, int index,
                                 const cg_design *design, cg_caution caution, clgemm_plan *plan);
// A plan that packs an input. The list has one copy, or none if the input is empty.
clgemm_status cg_plan_copy(clgemm_context *context, const clgemm_problem *normal,
                           const cg_task_list *tasks, clgemm_plan **plan);

#endif
