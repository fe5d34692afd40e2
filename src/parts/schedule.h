// Schedules hand out the tiles, whole or split along k, to work-groups: see cl/parts/schedule.
#ifndef CLGEMM_PARTS_SCHEDULE_H
#define CLGEMM_PARTS_SCHEDULE_H

#include "emit/binder.h"

// Fills in the design's `schedule` and `workspace`, from its recipe's schedule, split and finish.
const char *cg_schedule_tiles(const cg_facts *facts, const cg_traits *traits, cg_design *design);
// The first half of that: counts the tiles and their k-steps, none of them split, and makes room in
// the workspace for the copies of the inputs.
void cg_count_tiles(const cg_traits *traits, cg_design *design);

// The order of the tiles, and next_work().
void cg_add_schedule(const cg_emitter *emitter);
void cg_bind_schedule(cg_binder *binder);

#endif
