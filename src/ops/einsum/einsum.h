// The general tensor contraction. A, B and D have one dimension for each index, with size 1 where
// they lack it.
#ifndef CLGEMM_OPS_EINSUM_EINSUM_H
#define CLGEMM_OPS_EINSUM_EINSUM_H

#include "ops/settings.h"

extern const cg_operation cg_einsum;

// A, B and D.
enum { CG_EINSUM_TENSORS = 3 };
extern const int cg_einsum_slots[CG_EINSUM_TENSORS];

static inline bool cg_einsum_has(const clgemm_problem *problem, int slot, int index) {
    return problem->tensors[slot].sizes[index] != 1;
}
// How many values the index takes.
int64_t cg_einsum_length(const clgemm_problem *problem, int index);
// The axis of the contraction that counts through the index.
int cg_einsum_axis(const clgemm_problem *problem, int index);

// Its members, which cg_operation describes.
extern const char *const cg_einsum_words[];
clgemm_status cg_einsum_parse(const cg_settings *settings, clgemm_problem *problem);
void cg_einsum_print(const clgemm_problem *normal, cg_text *text, clgemm_problem *implied);
void cg_einsum_shrink(clgemm_problem *problem, cg_resizing *resizing);

#endif
