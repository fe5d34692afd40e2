#ifndef CLGEMM_RUNTIME_CONTEXT_H
#define CLGEMM_RUNTIME_CONTEXT_H

#include "catalog/catalog.h"
#include "runtime/options.h"
#include "runtime/plan_cache.h"
#include "runtime/programs.h"
#include "runtime/workspaces.h"
#include "select/select.h"

struct clgemm_context {
    cg_device device;
    cg_catalog catalog;
    cg_plan_options defaults;
    bool verbose;
    cg_programs programs;
    cg_plan_cache plans;
    cg_workspaces workspaces;
};

// A problem made ready for selection, under the options that apply to it.
typedef struct {
    clgemm_problem normal;
    cg_lowering lowering; // free its items
    cg_plan_options options;
    const cg_recipe *tuned; // to be tried first, unless it is NULL
    cg_request request;
} cg_job;

clgemm_status cg_job_begin(const clgemm_context *context, const clgemm_problem *problem,
                           const clgemm_options *options, cg_job *job);
// Ranks the entries for one of its contractions. A tuned recipe that still runs comes first.
clgemm_status cg_job_select(const cg_job *job, int contraction, bool wants_winner,
                            cg_selection *selection);

#endif
