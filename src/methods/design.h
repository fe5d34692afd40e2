// From a recipe to a design: the rules that hold for every method, around the method's own.
#ifndef CLGEMM_METHODS_DESIGN_H
#define CLGEMM_METHODS_DESIGN_H

#include "design/method.h"

// Everything but the schedule and the workspace. `recipe` has `swap` and `pack` settled.
const char *cg_design_kernel(const cg_facts *facts, const cg_traits *traits,
                             const cg_recipe *recipe, cg_design *design);
// The rest, from the design's schedule, split and finish. It may be called again with others.
const char *cg_design_schedule(const cg_facts *facts, const cg_traits *traits, cg_design *design);

// The multiply type that a design of this recipe gets; 0 if there is none.
int cg_multiply_for(const cg_facts *facts, const cg_traits *traits, const cg_recipe *recipe);
bool cg_can_open_geometry(const cg_recipe *recipe, const cg_contraction *contraction);
// Only a GEMM has block formats, mins, indices or a gate, and swap=groups takes none of them.
bool cg_has_gemm_features(const cg_contraction *contraction);

#endif
