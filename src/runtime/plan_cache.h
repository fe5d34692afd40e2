// The plans of the one-call helpers, by the hash of what they were asked.
#ifndef CLGEMM_RUNTIME_PLAN_CACHE_H
#define CLGEMM_RUNTIME_PLAN_CACHE_H

#include "base/sync.h"
#include "clgemm.h"
#include "runtime/cache/hash.h"

enum { CG_PLAN_SETS = 256, CG_PLAN_WAYS = 8 };

typedef struct {
    cg_hash key;
    clgemm_plan *plan;
    uint64_t last_use;
} cg_cached_plan;

typedef struct {
    cg_mutex lock;
    uint64_t clock;
    cg_cached_plan sets[CG_PLAN_SETS][CG_PLAN_WAYS];
} cg_plan_cache;

void cg_plan_cache_init(cg_plan_cache *cache);
void cg_plan_cache_free(cg_plan_cache *cache);
// A reference that the caller destroys, or NULL.
clgemm_plan *cg_plan_cache_find(cg_plan_cache *cache, cg_hash key);
// Takes a reference of its own, and drops the set's least recently used plan.
void cg_plan_cache_add(cg_plan_cache *cache, cg_hash key, clgemm_plan *plan);

#endif
