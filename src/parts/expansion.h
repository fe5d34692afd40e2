// f16 has a narrow range, which a dequantised weight may leave. The kernel then gets a sum that is
// not finite, and works it out again in f32: see cl/parts/epilogue/mend.cl.
#ifndef CLGEMM_PARTS_EXPANSION_H
#define CLGEMM_PARTS_EXPANSION_H

#include "design/design.h"

typedef struct {
    bool may_fail; // whether any weight can leave the range
    // Scales are multiplied by 2 to this power, and finished sums divided by it. Usual weights then
    // lie in the middle of the range.
    int raise;
    // With a `raise`: a scale below 2 to this power would lose bits of some weight.
    int least_scale;
} cg_expansion;

// The same for a kernel that dequantises the input, and for one that reads a converted copy of it.
cg_expansion cg_expansion_of(const cg_contraction *contraction, const cg_design *design, int input);
// For the copy that converts such an input.
cg_expansion cg_expansion_of_copy(const cg_contraction *copy);

#endif
