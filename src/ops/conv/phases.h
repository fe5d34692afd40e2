// A strided dgrad has a phase for each position of an input pixel modulo the stride. The phases are
// often alike but for their taps, and one launch can then take them all.
#ifndef CLGEMM_OPS_CONV_PHASES_H
#define CLGEMM_OPS_CONV_PHASES_H

#include "ir/contraction.h"

// Puts in front of the `count` phases one contraction that stands for them all, so the array needs
// room for one more. False, with nothing changed, if they differ in more than it can express.
bool cg_join_phases(cg_contraction *phases, int count);

#endif
