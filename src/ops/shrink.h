// Shrinks a problem to a miniature for the self-check. Programs depend on types, layouts and the
// low bits of sizes and strides, so a miniature keeps those.
#ifndef CLGEMM_OPS_SHRINK_H
#define CLGEMM_OPS_SHRINK_H

#include "ops/operation.h"

// Elements. Sizes and strides that agree modulo this allow the same vectors.
enum { CG_WIDEST_VECTOR = 32 };

// A size becomes the first from `least` on that has its remainder by `modulus`.
typedef struct {
    int64_t least, modulus;
    bool may_grow;
} cg_size_rule;

struct cg_resizing {
    cg_size_rule axes[CG_AXES];
    // For an implicit GEMM, whose axes each have several dimensions:
    cg_size_rule groups, pixels, images;
    bool scatters;
    bool keeps_groups_narrow; // their channels may only shrink
    bool keeps_groups_whole;  // they stay as they are, and `groups` counts output channels
    // The operation's answer: the new sizes of each tensor that is an owner.
    int64_t sizes[CG_TENSOR_SLOTS][CLGEMM_MAX_RANK];
};

int64_t cg_resized(int64_t size, cg_size_rule rule);
// Asks the operation for new sizes, and makes every tensor's sizes, strides and blocks follow them.
void cg_shrink(clgemm_problem *problem, cg_resizing resizing);

#endif
