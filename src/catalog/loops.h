// The rules of each loop and of the instructions that they share, for design.c.
#ifndef CLGEMM_CATALOG_LOOPS_H
#define CLGEMM_CATALOG_LOOPS_H

#include "design/design.h"

// Each finds `recipe`, `multiply`, `shape` and each route's `k_major` and `vector` in the design,
// and fills in the rest.
typedef const char *cg_loop_rules(const cg_facts *facts, const cg_traits *traits,
                                  cg_design *design);
cg_loop_rules cg_design_staged, cg_design_specialised, cg_design_skinny, cg_design_rings,
    cg_design_channelwise, cg_design_sliding, cg_design_direct, cg_design_packed;

// Fills in `totals`, and makes room for them in local memory.
void cg_design_totals(const cg_traits *traits, cg_design *design);
// The fastest way into local memory that the recipe, the device and the input's route allow.
int cg_fastest_feed(const cg_facts *facts, const cg_traits *traits, const cg_design *design,
                    int input);
// The local memory that each of `resident` work-groups on a unit may have.
int cg_local_budget(const cg_facts *facts, int resident);
// Lowers `resident` until the work-groups' local memory, and `registers` for each work-item, fit.
void cg_fit_resident(const cg_facts *facts, int registers, cg_design *design);
// The same for mma.sync where no timings say what a spill costs: `registers` is generous, and a
// design that cannot have them is rejected.
const char *cg_forbid_spills(const cg_facts *facts, int registers, cg_design *design);
// Deals out the vectors of an input's tile to the design's feed_items, as cl/parts/feed/share.cl
// does.
const char *cg_share_tile(int input, cg_design *design);
// Divides the tile among sub-groups, and each sub-group's part among its accumulators.
const char *cg_design_accumulators(cg_design *design);
// The same for a sub-group's `rows` and `cols`, with the instructions of Intel and AMD.
const char *cg_vendor_accumulators(cg_design *design, int rows, int cols);
// Whether the feeds that were chosen leave those instructions enough registers.
const char *cg_check_vendor_feeds(const cg_traits *traits, const cg_design *design);
// Whether the instruction can read a local tile that lies this way.
bool cg_mma_reads(const cg_design *design, int input, bool k_major);
// Pads or shuffles the lines of a local tile, to keep the instruction's reads in separate banks.
void cg_mma_lay_out(cg_design *design, int input, int line_bytes);

// Work-items that are not in the first slice leave their sums in local memory.
static inline int cg_slice_sum_bytes(const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    return (int)cg_max((int64_t)(recipe->slices - 1) * recipe->tile[0] * recipe->tile[1] *
                           cg_accumulator_bytes(design->multiply),
                       16);
}

#endif
