// The time that a design should take, and lower bounds with which the search cuts itself short.
#ifndef CLGEMM_SELECT_COST_H
#define CLGEMM_SELECT_COST_H

#include "catalog/catalog.h"

cg_costs cg_kernel_costs(const cg_model *model, const cg_traits *traits, const cg_design *design);
// With the design's schedule.
double cg_nanoseconds(const cg_facts *facts, const cg_constants *constants, const cg_costs *costs,
                      const cg_design *design);

// No design makes the entry faster than this, if it keeps its tile's rows and columns.
double cg_entry_bound(const cg_facts *facts, const cg_constants *constants, const cg_entry *entry,
                      const cg_traits *traits);
// No schedule makes the design faster than this.
double cg_least_nanoseconds(const cg_facts *facts, const cg_constants *constants,
                            const cg_costs *costs, const cg_traits *traits,
                            const cg_recipe *recipe);
// Likewise, if it splits k into at most `parts`.
double cg_least_when_split(const cg_constants *constants, const cg_costs *costs,
                           const cg_design *design, int64_t parts, int finish);

#endif
