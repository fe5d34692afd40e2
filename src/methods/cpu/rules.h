// Chooses the register tile, and fits the work-group's tile to the caches and the cores.
#ifndef CLGEMM_METHODS_CPU_RULES_H
#define CLGEMM_METHODS_CPU_RULES_H

#include "design/design.h"

const char *cg_design_cpu(const cg_facts *facts, const cg_traits *traits, cg_design *design);

#endif
