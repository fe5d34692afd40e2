// Scales and zero points that the producer stages in local memory, behind the tiles, for the
// consumers to apply.
#ifndef CLGEMM_PARTS_QUANTISERS_H
#define CLGEMM_PARTS_QUANTISERS_H

#include "emit/emitter.h"

// Sets the design's `quantiser_groups`, and the route's `quantiser_bytes`.
void cg_stage_quantisers(const cg_traits *traits, int input, cg_design *design);
// Of a work-item that loads them.
int cg_queued_registers(const cg_design *design);
// Arithmetic instructions for each accumulator in each k-step that promotes.
int cg_promotion_instructions(const cg_traits *traits, const cg_design *design);
void cg_add_quantisers(const cg_emitter *emitter);
// How many scales, or zero points, come with one vector of the input.
int cg_quantisers_in_load(const cg_contraction *contraction, const cg_design *design, int input);

#endif
