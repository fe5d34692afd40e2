#include "runtime/plan_cache.h"

#include "runtime/plan.h"

void cg_plan_cache_init(cg_plan_cache *cache) { cg_mutex_init(&cache->lock); }

void cg_plan_cache_free(cg_plan_cache *cache) {
    for (int set = 0; set < CG_PLAN_SETS; set++)
        for (int way = 0; way < CG_PLAN_WAYS; way++)
            clgemm_plan_destroy(cache->sets[set][way].plan);
    cg_mutex_destroy(&cache->lock);
}

// The place that holds the key, or else the least recently used one of its set.
static cg_cached_plan *place_for(cg_plan_cache *cache, cg_hash key) {
    cg_cached_plan *set = cache->sets[key.low % CG_PLAN_SETS];
    cg_cached_plan *oldest = set;
    for (cg_cached_plan *way = set; way < set + CG_PLAN_WAYS; way++) {
        if (cg_same_hash(way->key, key)) return way;
        if (way->last_use < oldest->last_use) oldest = way;
    }
    return oldest;
}

clgemm_plan *cg_plan_cache_find(cg_plan_cache *cache, cg_hash key) {
    cg_lock(&cache->lock);
    cg_cached_plan *place = place_for(cache, key);
    clgemm_plan *plan = cg_same_hash(place->key, key) ? place->plan : NULL;
    if (plan) {
        place->last_use = ++cache->clock;
        atomic_fetch_add(&plan->references, 1);
    }
    cg_unlock(&cache->lock);
    return plan;
}

void cg_plan_cache_add(cg_plan_cache *cache, cg_hash key, clgemm_plan *plan) {
    atomic_fetch_add(&plan->references, 1);
    cg_lock(&cache->lock);
    cg_cached_plan *place = place_for(cache, key);
    clgemm_plan *dropped = place->plan;
    *place = (cg_cached_plan){key, plan, ++cache->clock};
    cg_unlock(&cache->lock);
    clgemm_plan_destroy(dropped);
}
