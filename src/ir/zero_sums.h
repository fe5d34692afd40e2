// Takes integer zero points out of the main loop, so that it can multiply the stored integers:
//     sum (a - za) (b - zb) = sum a b - za sum b - zb (sum a - k za)
// Steps before the product leave the totals, sum a and sum b, in the workspace. The epilogue then
// adds the last two terms. An image's padding is zero only once its zero point is taken off, so the
// main loop must pad it with that zero point.
#ifndef CLGEMM_IR_ZERO_SUMS_H
#define CLGEMM_IR_ZERO_SUMS_H

#include "ir/contraction.h"

bool cg_can_defer_zeros(const cg_contraction *contraction);
// Moves the zero points to their source slots, and describes the totals that they need.
void cg_defer_zeros(cg_contraction *contraction);
// These two are asked after that.
bool cg_pads_with_zero_point(const cg_contraction *deferred, int input);
// Whether a sum less its zero points may pass 32 bits.
bool cg_defers_far_zeros(const cg_contraction *deferred);
// The contraction that fills an input's totals: one with no results, which has them as its sums.
void cg_lower_totals(const cg_contraction *deferred, int input, cg_contraction *lone);
// Likewise for the sums that a caller wants of an input with a zero point. They are of values less
// that zero point, which the product's kernel no longer sees.
void cg_lower_sums_apart(const cg_contraction *given, int input, cg_contraction *lone);

#endif
