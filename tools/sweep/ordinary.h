// Draws the problems of a sweep. They depend on the seed and the class of the device, but not on
// the catalog, so that a change to the library can be measured on the same ones.
#ifndef CLGEMM_TOOL_ORDINARY_H
#define CLGEMM_TOOL_ORDINARY_H

#include "common/problems.h"
#include "sweep/limit.h"

// Follows --seed, --count, --kinds and --types. `problems` starts as {0}.
tool_status draw_ordinary_problems(const tool_arguments *arguments, const work_bounds *bounds,
                                   tool_problems *problems);

#endif
