// A miniature is a small problem that is likely to need the same programs as a given one. Each
// likeness is one way to shrink the original.
#ifndef CLGEMM_RUNTIME_SELF_CHECK_MINIATURE_H
#define CLGEMM_RUNTIME_SELF_CHECK_MINIATURE_H

#include "ir/task.h"
#include "ops/problem.h"
#include "runtime/self_check/paths.h"

// A design at work on a task. A copy has no design.
typedef struct {
    const cg_task *task;
    const cg_design *design;
} cg_original;

typedef struct {
    clgemm_problem normal;
    cg_contraction contraction, phases[CG_MAX_PHASES];
    cg_design design; // unless it packs
    cg_paths paths;   // of the product
    double effort;    // of judging it, as a number of products that take the host as long
} cg_miniature;

// The likenesses that are most likely to keep the programs come first. The last regular one keeps
// only the types and the math mode. The draws have random sizes, for where no regular one helps.
int cg_likeness_count(bool with_draws);
// Its schedule takes as many of the `wanted` paths as it can. Any failure but CLGEMM_OUT_OF_MEMORY
// means that there is no miniature of this likeness.
clgemm_status cg_miniature_make(const cg_facts *facts, const cg_original *original, int number,
                                cg_paths wanted, cg_miniature *miniature);

#endif
