// f16 has a narrow range, which weights may leave when they are dequantised into it. A kernel that
// finds such a weight gets a sum that is not finite, and works it out again:
// cl/parts/epilogue/mend.cl.
#ifndef CLGEMM_EMIT_EXPANSION_H
#define CLGEMM_EMIT_EXPANSION_H

#include "design/design.h"

typedef struct {
    bool may_fail;
    int raise; // scales are multiplied by 2 to this power, and sums divided, to make that rare
    // A scale below 2 to this power would lose bits of some weight. Only with a `raise`.
    int least_scale;
} cg_expansion;

cg_expansion cg_expansion_of(const cg_contraction *contraction, const cg_design *design, int input);

#endif
