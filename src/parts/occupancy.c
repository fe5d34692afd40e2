#include "parts/occupancy.h"

// What a driver keeps for each work-group, where a unit has more local memory than one may use.
// NVIDIA documents 1 KiB from Ampere on. Others, and Hopper's aligned stages, get a margin.
static int reserved_bytes(const cg_facts *facts) {
    enum { KIB = 1024, AMPERE = 80 };
    if (facts->unit_local_bytes <= facts->local_bytes) return 0;
    if (!cg_can(facts, CG_HAS_PTX) || cg_can(facts, CG_HAS_TMA)) return 2 * KIB;
    return facts->generation >= AMPERE ? KIB : 0;
}

int cg_local_budget(const cg_facts *facts, int occupancy) {
    int reserved = reserved_bytes(facts);
    return (int)cg_min(facts->local_bytes, facts->unit_local_bytes / occupancy - reserved);
}

// A unit has four equal register files, so work-items count in whole warpgroups.
int cg_register_limit(const cg_facts *facts, const cg_design *design) {
    enum { GRANULE = 8, LEAST = 24, MOST = 255 };
    int64_t items = cg_round_up((int64_t)design->items * design->recipe.occupancy, CG_WARPGROUP);
    return (int)cg_min(cg_max(facts->unit_registers / items / GRANULE * GRANULE, LEAST), MOST);
}

void cg_fit_occupancy(const cg_facts *facts, int registers, cg_design *design) {
    int *occupancy = &design->recipe.occupancy;
    while (*occupancy > 1 && (registers * design->items * *occupancy > facts->unit_registers ||
                              design->local_bytes > cg_local_budget(facts, *occupancy)))
        --*occupancy;
}

const char *cg_forbid_spills(const cg_facts *facts, int registers, cg_design *design) {
    enum { TIMED_GENERATION = 90 };
    if (design->recipe.mma != CG_MMA_SYNC || facts->generation == TIMED_GENERATION) return NULL;
    while (design->recipe.occupancy > 1 && registers > cg_register_limit(facts, design))
        design->recipe.occupancy--;
    return registers > cg_register_limit(facts, design) ? "its registers would spill" : NULL;
}
