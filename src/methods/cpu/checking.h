// What the self-check must know of the CPU method.
#ifndef CLGEMM_METHODS_CPU_CHECKING_H
#define CLGEMM_METHODS_CPU_CHECKING_H

#include "design/design.h"
#include "design/paths.h"

cg_paths cg_cpu_paths(const cg_contraction *seen, const cg_design *design);

#endif
