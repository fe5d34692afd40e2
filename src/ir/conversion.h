// Rewrites a contraction so that it reads a copy of an input, in the form that the fastest kernels
// take: k adjacent, in aligned lines. No problem then needs to be much slower than that copy and a
// plain product.
#ifndef CLGEMM_IR_CONVERSION_H
#define CLGEMM_IR_CONVERSION_H

#include "ir/contraction.h"

typedef struct {
    clgemm_type type;  // CLGEMM_NO_TYPE keeps the elements as stored, and their quantisers
    bool keeps_scales; // the product applies them, so only the zero points go into the copy
} cg_conversion;

// Makes the input such a copy. A scale that waits for the finished sums always stays with the
// contraction.
//
// A narrow weight may leave the range of f16. So the tensors that such a copy came from move to the
// source slots, where the kernel finds them if it must mend a sum.
//
// False if the input cannot be copied, or if that would change how the rest is computed. The
// contraction is then of no further use.
bool cg_convert_input(cg_contraction *contraction, int input, cg_conversion to);
// The copy that fills it: from A, with any scale and zero point, to D along batch, m and k.
void cg_lower_conversion(const cg_contraction *given, int input, cg_conversion to,
                         cg_contraction *copy);
// Begins a copy of `input`, with the indices through which it is read.
void cg_begin_copy(const cg_contraction *given, int input, cg_contraction *copy);
// Completes a copy whose operands are those of `input` and a D that cg_packed_operand() described.
void cg_orient_copy(int input, cg_contraction *copy);

#endif
