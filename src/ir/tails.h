// A tail is a short vector at the end of a line that starts at an aligned address. A kernel that
// takes tails serves every length, so that a length's divisibility needs no program of its own.
#ifndef CLGEMM_IR_TAILS_H
#define CLGEMM_IR_TAILS_H

#include "ir/contraction.h"

// The vector width for such a kernel, or 0 if the tensor's lines along `axis` can have no tails.
// It is more than cg_vector_width() where they do have them.
int cg_width_with_tails(const cg_contraction *contraction, int slot, int axis);
// Whether the axis may have any length, or one of the matrices that lie along it has tails.
bool cg_has_tails(const cg_contraction *contraction, int axis);

#endif
