#ifndef CLGEMM_RUNTIME_CONTEXT_H
#define CLGEMM_RUNTIME_CONTEXT_H

#include "catalog/catalog.h"
#include "runtime/cache/programs.h"
#include "runtime/options.h"
#include "runtime/plan_cache.h"
#include "runtime/workspaces.h"

struct clgemm_context {
    cg_device device;
    cg_catalog catalog;
    cg_plan_options defaults;
    bool verbose;
    cg_programs programs;
    cg_plan_cache plans;
    cg_workspaces workspaces;
};

#endif
