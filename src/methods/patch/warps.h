// How a tile is divided among its warps, and how it lies in local memory.
#ifndef CLGEMM_METHODS_PATCH_WARPS_H
#define CLGEMM_METHODS_PATCH_WARPS_H

#include "methods/patch/cells.h"

typedef struct {
    int groups, row_blocks; // of one warp
    int row_parts;          // of a group, among the warps that share it
} cg_warp_share;

static inline int cg_group_warps(const cg_design *design, const cg_cells *cells) {
    return (int)cg_max(design->items / CG_WARP / cells->groups, 1);
}

static inline int cg_warp_groups(const cg_design *design, const cg_cells *cells) {
    return (int)cg_max(cells->groups / (design->items / CG_WARP), 1);
}

// The blocks of rows for which a warp has registers, in each of its groups.
int cg_most_row_blocks(const cg_facts *facts, const cg_contraction *seen, const cg_design *design,
                       const cg_cells *cells);
// For a weights pass. `row_blocks` is 0 if the registers do not hold a group's gradient.
cg_warp_share cg_share_gradient(const cg_facts *facts, const cg_contraction *seen,
                                const cg_design *design, const cg_cells *cells);

// The visits whose loads are in flight together, in the registers that the accumulators leave.
int cg_visits_ahead(const cg_facts *facts, const cg_contraction *seen, const cg_design *design,
                    const cg_cells *cells, int input);

// Local memory holds the filter, a table of pieces and a word, or in a weights pass a table of
// cells and B's patch, each with room for `count` cells. A's patch follows.
int cg_b_patch_start(int count);
int cg_b_plane_bytes(const cg_cells *cells, int count);
int cg_a_patch_start(const cg_contraction *seen, const cg_cells *cells, int count);

#endif
