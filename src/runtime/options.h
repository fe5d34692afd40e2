#ifndef CLGEMM_RUNTIME_OPTIONS_H
#define CLGEMM_RUNTIME_OPTIONS_H

#include "base/text.h"
#include "catalog/recipe.h"

// The options that bear on one plan.
typedef struct {
    int64_t workspace_limit;
    bool allows_fallback, has_recipe;
    cg_recipe recipe;
} cg_plan_options;

struct clgemm_options {
    cg_plan_options plan;
    cg_text cache_dir, catalog; // with NULL data until they are set
};

extern const clgemm_options cg_default_options;

#endif
