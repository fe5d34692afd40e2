// The rings method's rules for weights in one of GGUF's block formats. A warp takes the longest
// block from each row at a time, and B does not pass through the ring.
#ifndef CLGEMM_METHODS_RINGS_BLOCKS_H
#define CLGEMM_METHODS_RINGS_BLOCKS_H

#include "design/design.h"

const char *cg_check_block_rings(const cg_traits *traits);
// Completes both routes.
void cg_route_blocks(const cg_traits *traits, cg_design *design);
// Those that hold a k-step of B, and the sums of a block.
int cg_registers_beside_blocks(const cg_design *design);
// Those that a k-step of B takes as it is loaded.
int cg_registers_of_loads(const cg_traits *traits, const cg_design *design);
// A unit's cycles before a work-group's first k-step, and for each k-step.
double cg_cycles_before_blocks(const cg_traits *traits, const cg_design *design);
double cg_cycles_for_blocks(const cg_traits *traits, const cg_design *design);

#endif
