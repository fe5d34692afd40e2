#ifndef CLGEMM_RUNTIME_OPTIONS_H
#define CLGEMM_RUNTIME_OPTIONS_H

#include "base/text.h"
#include "catalog/recipe_text.h"

// The options that bear on one plan.
typedef struct {
    int64_t workspace_limit;
    bool allows_fallback, has_recipe;
    int self_check; // a clgemm_self_check, or 0 until it is set
    int threads;    // likewise 0 until it is set
    cg_recipe recipe;
} cg_plan_options;

struct clgemm_options {
    cg_plan_options plan;
    cg_text cache_dir, catalog; // with NULL data until they are set
    int probe;                  // CG_YES or CG_NO, or 0 until it is set
    int64_t cache_limit;        // negative until it is set
};

extern const clgemm_options cg_default_options;

#endif
