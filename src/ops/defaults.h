// What a problem's text means where it does not spell a tensor out. The parser applies these rules,
// and the printer writes whatever differs from them.
#ifndef CLGEMM_OPS_DEFAULTS_H
#define CLGEMM_OPS_DEFAULTS_H

#include "ops/problem.h"

// The words for how a tensor varies over its owner, as in bias=col.
typedef enum {
    CG_ONE_VALUE,
    CG_EACH_ROW,
    CG_EACH_COLUMN,
    CG_EACH_CHANNEL,
    CG_EACH_ELEMENT
} cg_pattern;

extern const cg_name cg_pattern_names[];

// The one dimension along which such a tensor varies, or -1 if there is no such dimension.
int cg_pattern_dim(const clgemm_problem *problem, int slot, cg_pattern pattern);
// Whether the row or column sums in `slot` add up their owner along this dimension.
bool cg_is_summed(const clgemm_problem *problem, int slot, int dim);

// Each gives `tensor` the rank, sizes and strides that `slot` has in `problem` by default.
void cg_shape_by_pattern(const clgemm_problem *problem, int slot, cg_pattern pattern,
                         cg_tensor *tensor);
void cg_shape_by_block(const clgemm_problem *problem, int slot, cg_tensor *tensor); // its own block
void cg_shape_as_sums(const clgemm_problem *problem, int slot, cg_tensor *tensor);

// `type` is the value of type=. It reads the types of the slots that have an earlier turn.
clgemm_type cg_default_type(const clgemm_problem *problem, int slot, clgemm_type type);
// The order in which defaults are settled: D goes before C, which takes its own from D.
static inline int cg_slot_in_turn(int turn) {
    return turn == CLGEMM_C || turn == CLGEMM_D ? CLGEMM_C + CLGEMM_D - turn : turn;
}

#endif
