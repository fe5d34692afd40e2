// How the mixed method's consumers expand their weights, and what that takes.
#ifndef CLGEMM_METHODS_MIXED_EXPANDING_H
#define CLGEMM_METHODS_MIXED_EXPANDING_H

#include "design/design.h"

enum { CG_SLICE_K = 128 }; // a slice's part of a k-step

// The k, up to that, in which no scale or zero point changes.
int cg_group_k(const cg_contraction *contraction);
// The groups whose scales and zero points a lane holds at a time.
int cg_held_groups(const cg_contraction *contraction, const cg_design *design);
// Whether each group is added up apart, so that its sums are scaled and not its weights.
bool cg_sums_groups(const cg_contraction *contraction, const cg_design *design);
// Those that a consumer needs beside its accumulators.
int cg_expanding_registers(const cg_contraction *contraction, const cg_design *design);
// Those that a warp issues for each wgmma's fragments.
double cg_expanding_instructions(const cg_contraction *contraction, const cg_design *design);

#endif
