// The paths that a design takes through the shared parts of its kernel.
#ifndef CLGEMM_PARTS_PATHS_H
#define CLGEMM_PARTS_PATHS_H

#include "design/design.h"
#include "design/paths.h"

// For an axis of `length`, which a kernel takes a `unit` at a time, in `tiles` pieces of work.
cg_paths cg_paths_along(int axis, int64_t length, int64_t unit, int64_t tiles);
// For m, n and k. `units` is the design's tile, unless the kernel's edges lie elsewhere.
cg_paths cg_paths_of_edges(const cg_design *design, const int *units);
// For the order of the tiles, split-K and chunks.
cg_paths cg_paths_of_schedule(const cg_design *design);
// Both of those, and the paths of a pipeline of `stages`.
cg_paths cg_usual_paths(const cg_contraction *seen, const cg_design *design);

// The most k-steps that one run of the main loop takes.
static inline int64_t cg_longest_main_loop(const cg_schedule *schedule) {
    return cg_min(cg_most_k_steps(schedule), schedule->chunk ? schedule->chunk : CG_HUGE);
}

#endif
