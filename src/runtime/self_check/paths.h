// The paths that a task's steps take through their programs.
#ifndef CLGEMM_RUNTIME_SELF_CHECK_PATHS_H
#define CLGEMM_RUNTIME_SELF_CHECK_PATHS_H

#include "design/paths.h"
#include "emit/step.h"

// The paths of the product and of its split-K reduction. `seen` is as cg_see_as() leaves it.
cg_paths cg_paths_of_product(const cg_contraction *seen, const cg_design *design);
// The paths of step `index`, given the product's.
cg_paths cg_paths_of_step(const cg_steps *steps, int index, cg_paths product);

#endif
