// The time that a design should take.
#ifndef CLGEMM_SELECT_COST_H
#define CLGEMM_SELECT_COST_H

#include "catalog/catalog.h"
#include "design/design.h"

// The parts of the estimate that do not depend on the schedule, in nanoseconds.
typedef struct {
    double step;       // that one step of one work-group keeps a unit busy
    double arithmetic; // the part of that which no other route for the inputs would save
    double lone_step;  // the least that a step takes
    double store;      // that storing one tile keeps a unit busy
    double tile;       // the latency of starting and finishing one
    double start;      // and that of the kernel
    double memory;     // to move the compulsory bytes
    double step_bytes; // that one step reads
    double input_bytes;
    double miss;       // what a step waits longer if its inputs come from memory
    double mean_depth; // of its tiles, as a share of the deepest
    double packing;
    int launches;
} cg_costs;

cg_costs cg_kernel_costs(const cg_facts *facts, const cg_constants *constants,
                         const cg_measured *measured, const cg_traits *traits,
                         const cg_design *design);
// Sets `packing` and `launches`.
void cg_price_copies(const cg_constants *constants, const cg_traits *traits,
                     const cg_recipe *recipe, cg_costs *costs);
// No design makes the entry faster than this, if it keeps its tile's rows and columns.
double cg_entry_bound(const cg_facts *facts, const cg_constants *constants, const cg_entry *entry,
                      const cg_traits *traits);
// No schedule makes the design faster than this.
double cg_least_nanoseconds(const cg_facts *facts, const cg_constants *constants,
                            const cg_costs *costs, const cg_traits *traits,
                            const cg_recipe *recipe);
// Likewise, where it splits the steps of its schedule into at most `parts`.
double cg_least_when_split(const cg_constants *constants, const cg_costs *costs,
                           const cg_design *design, int64_t parts, int finish);
double cg_nanoseconds(const cg_facts *facts, const cg_constants *constants, const cg_costs *costs,
                      const cg_design *design);

#endif
