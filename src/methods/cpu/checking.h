// What the self-check must know of the CPU method.
#ifndef CLGEMM_METHODS_CPU_CHECKING_H
#define CLGEMM_METHODS_CPU_CHECKING_H

#include "design/design.h"
#include "design/paths.h"

cg_paths cg_cpu_paths(const cg_contraction *seen, const cg_design *design);
int64_t cg_cpu_pipeline_depth(const cg_contraction *seen, const cg_design *design);
void cg_cpu_shrink_tile(int tiles_m, int shift, cg_recipe *recipe);

#endif
