// Warp specialisation, for Hopper's methods. One warpgroup, the producer, fills a ring of stages in
// local memory. `warps` other warpgroups, the consumers, multiply them with wgmma.
#ifndef CLGEMM_PARTS_WARPGROUPS_H
#define CLGEMM_PARTS_WARPGROUPS_H

#include "emit/emitter.h"

// Checks the device and the tile, and divides that among the consumers.
const char *cg_begin_warpgroups(const cg_facts *facts, const cg_traits *traits, cg_design *design);
// Once the routes are known: chooses the store and the stages, and shares out the registers.
// `working_registers` are those that a consumer needs beside its accumulators, to multiply a stage.
// Any `local_bytes` that the design already has are the method's own, and come last.
const char *cg_finish_warpgroups(const cg_facts *facts, const cg_traits *traits,
                                 int working_registers, cg_design *design);

// The files that come before the method's own, and those that follow them.
void cg_add_stages(const cg_emitter *emitter);
void cg_add_warpgroups(const cg_emitter *emitter);

#endif
