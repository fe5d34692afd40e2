// The method for CPU devices blocks a product for the caches, as BLIS does. A work-group is one
// work-item, and so one core. This file has what the rules and the kernel must agree on.
//
// Its recipes say loop=packed, and in them:
//   lanes   the operands in a vector; left out, the device's own
//   warps   the register tile (microkernel), as rows by vectors; left out, as many as fit
//   tile    the most that a work-group takes; left out, fitted to the problem and the cores
//   stages  1 streams B past a few rows of A, where 2 packs it first
#ifndef CLGEMM_METHODS_CPU_BLOCKS_H
#define CLGEMM_METHODS_CPU_BLOCKS_H

#include "design/design.h"

// A work-group keeps these on its thread's stack: Intel's runtime has too little local memory.
enum {
    CG_CPU_SUM_BYTES = 576 << 10,
    CG_CPU_B_BYTES = 256 << 10, // half of a small second cache
    CG_CPU_STREAMED_BYTES =
        16 << 10,           // of A, or of accumulators, while B streams past: half of a first cache
    CG_CPU_BLOCK_ROWS = 48, // of A, at a time: several cache lines, where it lies along m
};

enum {
    CG_CPU_IN_PLACE_DEEPENING = 4, // a block may be this many times deeper if A is not packed
    CG_CPU_MOST_SEGMENTS = 4,      // of a listed run, that are loaded as vectors
    CG_CPU_LINES_FOR_A_RUN = 64,   // that share a listed run, where B is read along n
    // At an edge, the microkernel narrows by quarters of a panel, or shortens by thirds of a strip.
    CG_CPU_PATCH_WIDTHS = 4,
    CG_CPU_PATCH_HEIGHTS = 3,
    CG_CPU_WHOLE_AXIS = 1 << 30, // the sharing length where no quantiser changes
};

// The room for a tile's accumulators. Chunks need twice as much again for their running totals, and
// so does a gate, whose activations may be doubles.
static inline int cg_cpu_sum_bytes(const cg_contraction *contraction, bool has_chunks) {
    return CG_CPU_SUM_BYTES / (1 + 2 * has_chunks + 2 * (cg_passes(contraction) - 1));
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
// Whether each of its lines, along `axis`, starts on a whole byte.
bool cg_cpu_starts_on_bytes(const cg_contraction *contraction, int input, int axis);
// The longest aligned stretches of an axis, in powers of two, over which no quantiser changes.
int cg_cpu_sharing_length(const cg_contraction *contraction, int input, int axis);
// The runs of B in one turn of columns_in_groups.cl or columns_of_blocks.cl; otherwise 0.
int cg_cpu_runs_together(const cg_contraction *contraction, const cg_design *design);
// The values of k that the fastest loop takes at a time.
static inline int cg_cpu_turn_depth(const cg_contraction *contraction, const cg_design *design) {
    return design->recipe.lanes * (int)cg_max(cg_cpu_runs_together(contraction, design), 1);
}
// Whether A's rows are multiplied where they lie.
bool cg_cpu_a_is_in_place(const cg_contraction *contraction, const cg_design *design);

#endif
