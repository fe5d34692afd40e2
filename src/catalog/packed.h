// What the rules and the emitter of the loop for CPU devices must agree on. In its recipes:
//   lanes   the factors in a vector; left out, the device's own
//   warps   the register tile, as rows by vectors
//   tile    the most that a work-group takes; with m and n of 1, fitted to the problem and cores
//   stages  2 to pack panels, or 1 to stream B past a few rows of A
#ifndef CLGEMM_CATALOG_PACKED_H
#define CLGEMM_CATALOG_PACKED_H

#include "catalog/design.h"

// A work-group keeps these on its thread's stack: Intel's runtime has too little local memory.
enum {
    CG_PACKED_SUM_BYTES = 576 << 10,
    CG_PACKED_B_BYTES = 256 << 10, // half of a small second cache
    CG_PACKED_A_BYTES = 128 << 10,
};

static inline bool cg_packs_panels(const cg_recipe *recipe) { return recipe->stages > 1; }

// The rows of A that are packed together: whole strips, and whole vectors.
int cg_packed_a_rows(const cg_recipe *recipe);
// Whether an input's runs have one stride and no padding.
bool cg_runs_are_even(const cg_contraction *contraction, const cg_design *design, int input);
// Whether its runs, and their scales and zero points, may be loaded as vectors.
bool cg_reads_vectors(const cg_contraction *contraction, const cg_design *design, int input);
// Whether A's rows are multiplied where they lie.
bool cg_a_is_in_place(const cg_contraction *contraction, const cg_design *design);

static inline int cg_run_axis(const cg_design *design, int input) {
    return design->routes[input].k_major ? CG_K : cg_outer_axis(input);
}

#endif
