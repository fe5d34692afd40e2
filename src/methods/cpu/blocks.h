// What the rules and the emitter of the loop for CPU devices must agree on. In its recipes:
//   lanes   the factors in a vector; left out, the device's own
//   warps   the register tile, as rows by vectors; left out, as many as the registers hold
//   tile    the most that a work-group takes; left out, fitted to the problem and the cores
//   stages  1 streams B past a few rows of A, where 2 packs it first
#ifndef CLGEMM_CATALOG_PACKED_H
#define CLGEMM_CATALOG_PACKED_H

#include "design/design.h"

// A work-group keeps these on its thread's stack: Intel's runtime has too little local memory.
enum {
    CG_PACKED_SUM_BYTES = 576 << 10,
    CG_PACKED_B_BYTES = 256 << 10, // half of a small second cache
    CG_STREAMED_BYTES = 16 << 10,  // of A, or of sums, while B streams past: half of a first cache
    CG_PACKED_ROWS = 48,           // of A, at a time: several cache lines, where it lies along m
};

// The room for a tile's sums. Chunks need twice as much again for their running totals.
static inline int cg_cpu_sum_bytes(bool has_chunks) {
    return has_chunks ? CG_PACKED_SUM_BYTES / 3 : CG_PACKED_SUM_BYTES;
}

typedef enum {
    CG_CPU_PANELS,   // the ordinary product
    CG_CPU_ROWS,     // a few rows
    CG_CPU_CHANNELS, // narrow groups, with vectors across the groups
    CG_CPU_PIXELS,   // narrow groups, with vectors along m
} cg_cpu_form;

cg_cpu_form cg_cpu_form_of(const cg_contraction *contraction, const cg_recipe *recipe);
// The values of k that are packed together.
int cg_cpu_block_depth(const cg_contraction *contraction, const cg_design *design);
// The rows of A that are packed together: whole strips, and whole vectors.
int cg_cpu_block_rows(const cg_recipe *recipe);

// An input is read in runs of one vector along this axis.
static inline int cg_cpu_run_axis(const cg_design *design, int input) {
    return design->routes[input].k_major ? CG_K : cg_outer_axis(input);
}
// Whether a tensor's elements follow one another along the whole of an axis.
bool cg_is_adjacent(const cg_contraction *contraction, int slot, int axis);
// Whether an input's runs have one stride and no padding.
bool cg_cpu_runs_are_even(const cg_contraction *contraction, const cg_design *design, int input);
// Whether its runs, and their scales and zero points, may be loaded as vectors.
bool cg_cpu_reads_vectors(const cg_contraction *contraction, const cg_design *design, int input);
// Whether A's rows are multiplied where they lie.
bool cg_cpu_a_is_in_place(const cg_contraction *contraction, const cg_design *design);

#endif
