// The reduction of split-K and stream-K, which adds up a tile's partial sums in a fixed order: see
// reduce_*.cl in cl/parts/epilogue.
#ifndef CLGEMM_PARTS_SPLIT_K_H
#define CLGEMM_PARTS_SPLIT_K_H

#include "emit/binder.h"

enum { CG_REDUCTION_LOADS = 8 }; // that a work-item of the reduction kernel has in flight

// For a design whose schedule is split. Checks its `finish`, and fills in the schedule's
// `reduction` and the workspace's `for_split_k`.
const char *cg_design_reduction(const cg_facts *facts, const cg_traits *traits, cg_design *design);
// Whether the reduction kernel is the variant in which work-items may share a piece.
bool cg_reduces_many_parts(const cg_design *design);

// reduce_parts().
void cg_add_reduction(const cg_emitter *emitter);
// The partial sums, and the counters with which the last part to arrive knows itself.
void cg_bind_reduction(cg_binder *binder);
// After the product's step: the reduction kernel's, if the design has one.
clgemm_status cg_append_reduction(cg_builder *builder, const cg_design *design);

// A plan for ranges may run a program that can split k where there is nothing to split, which saves
// compiling another. The selector never gives such a recipe.
static inline bool cg_has_one_part(const cg_recipe *recipe) {
    return recipe->split == 1 &&
           (recipe->finish == CG_FINISH_STEP || cg_parts_meet(recipe->finish));
}

#endif
