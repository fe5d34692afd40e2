#ifndef CLGEMM_OPS_CONV_PHASES_H
#define CLGEMM_OPS_CONV_PHASES_H

#include "ir/contraction.h"

// Replaces the phases of a data pass by one contraction that has them all. The lowering needs room
// for one more item. False, with nothing changed, if they differ in more than cg_contraction
// allows.
bool cg_join_phases(cg_lowering *lowering);

#endif
