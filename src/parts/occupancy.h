// How many work-groups a unit holds at once, given their registers and local memory.
#ifndef CLGEMM_PARTS_OCCUPANCY_H
#define CLGEMM_PARTS_OCCUPANCY_H

#include "design/design.h"

// The local memory that each of `occupancy` work-groups on a unit may have.
int cg_local_budget(const cg_facts *facts, int occupancy);
// The registers that each work-item may have on NVIDIA, at the design's occupancy.
int cg_register_limit(const cg_facts *facts, const cg_design *design);
// Lowers the occupancy until the design's local memory, and `registers` for each work-item, fit.
void cg_fit_occupancy(const cg_facts *facts, int registers, cg_design *design);
// For mma.sync on GPUs that have no timings, where the cost of a spill is unknown. Lowers the
// occupancy until a generous count of `registers` fits, and rejects the design if it never does.
const char *cg_forbid_spills(const cg_facts *facts, int registers, cg_design *design);

#endif
