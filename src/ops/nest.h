// A loop nest over the tensors of a problem: the step between a problem and a contraction.
#ifndef CLGEMM_OPS_NEST_H
#define CLGEMM_OPS_NEST_H

#include "ir/contraction.h"

enum { CG_OWNERS = CLGEMM_D + 1, CG_MAX_LOOPS = 12 };

// A loop's index, times `step`, adds to one coordinate of a tensor. A step of 0 leaves it alone.
typedef struct {
    int dim;
    int64_t step;
} cg_reach;

typedef struct {
    int axis;
    int64_t size;
    cg_reach reach[CG_OWNERS]; // into A, B and D; other tensors follow their owner
} cg_nest_loop;

typedef struct {
    int count;
    int padded;      // the tensor whose coordinates may leave it: A, or D in a scatter
    bool keeps_taps; // each spatial dimension has a window and taps, even where it needs neither
    cg_nest_loop loops[CG_MAX_LOOPS];
    int64_t origin[CG_OWNERS][CLGEMM_MAX_RANK]; // the coordinates when all indices are 0
} cg_nest;

// Whether the caller allows it, and nothing must be done to a whole sum.
bool cg_can_add_atomically(const clgemm_problem *normal);

// Orders each axis as its tensors lie in memory, and joins the loops that can be one.
void cg_nest_to_contraction(const clgemm_problem *normal, const cg_nest *nest,
                            cg_contraction *contraction);

#endif
