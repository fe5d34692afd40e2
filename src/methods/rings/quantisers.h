// How the rings method brings the scales or the zero points of a block of 16 rows into its slot.
#ifndef CLGEMM_METHODS_RINGS_QUANTISERS_H
#define CLGEMM_METHODS_RINGS_QUANTISERS_H

#include "emit/emitter.h"

// Whether each aligned run of `count` elements of A has one scale and one zero point.
bool cg_has_one_quantiser_for(const cg_contraction *contraction, int count);
// Whether the four lanes of a row have the same scale and zero point.
bool cg_lanes_share_quantisers(const cg_contraction *contraction, const cg_design *design);
// The room that both take in a slot.
int cg_quantiser_bytes_in_slot(const cg_contraction *contraction, const cg_design *design);
// `at` is where that room starts.
void cg_add_ring_quantisers(const cg_emitter *emitter, int at);

#endif
