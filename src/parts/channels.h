// What the GPU methods for narrow groups share: see cl/parts/mma/channels.cl. The groups lie along
// n. In their recipes, `warps` counts work-items: `lanes` times the first along m, and the second
// along n.
#ifndef CLGEMM_PARTS_CHANNELS_H
#define CLGEMM_PARTS_CHANNELS_H

#include "design/design.h"

// What any tile with the groups along n needs of the recipe and the problem.
const char *cg_check_channels(const cg_contraction *contraction, const cg_recipe *recipe);
// The most channels that a work-item takes as one vector.
static inline int cg_widest_run(const cg_design *design) {
    enum { RUN_BITS = 256 };
    return RUN_BITS / cg_multiply_bits(design->multiply);
}

// Divides the tile among the work-items. Each run of a work-item's channels is one load of A, and
// no longer than `widest`.
const char *cg_divide_channels(const cg_contraction *contraction, int widest, cg_design *design);
// Passes B, the filter that all rows share, through local memory. If k is adjacent in B, it is
// loaded along k only where that is `allowed`, and otherwise an element at a time.
const char *cg_share_filter(bool allowed, cg_design *design);

#endif
