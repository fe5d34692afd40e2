// A loop nest over the tensors of a problem: the step between a problem and a contraction.
#ifndef CLGEMM_OPS_NEST_H
#define CLGEMM_OPS_NEST_H

#include "ir/task.h"
#include "ops/problem.h"

enum { CG_OWNERS = CLGEMM_D + 1, CG_MAX_LOOPS = CG_AXES + 3 * CG_MAX_SPATIAL };

// A loop's index, times `step`, adds to one coordinate of a tensor. A step of 0 leaves it alone.
typedef struct {
    int dim;
    int64_t step;
} cg_move;

static inline cg_move cg_along(int dim, int64_t step) { return (cg_move){dim, step}; }
static inline cg_move cg_stays(void) { return (cg_move){0, 0}; }

typedef struct {
    int axis;
    int64_t size;
    cg_move moves[CG_OWNERS]; // in A, B and D; other tensors follow their owner
} cg_nest_loop;

typedef struct {
    int count;
    cg_nest_loop loops[CG_MAX_LOOPS];
    int64_t origin[CG_OWNERS][CLGEMM_MAX_RANK]; // the coordinates when all indices are 0

    // For an implicit GEMM:
    int image;       // the tensor that has zero padding: A, or D in a scatter
    int spatial;     // its first spatial dimension; 0 if there is no image
    bool filters;    // as in cg_contraction
    bool keeps_taps; // each spatial dimension has a window and taps, even where it needs neither
} cg_nest;

void cg_nest_add_loop(cg_nest *nest, int axis, int64_t size, cg_move a, cg_move b, cg_move d);

// Orders each axis as its tensors lie in memory, and joins the loops that can be one.
void cg_nest_to_contraction(const clgemm_problem *normal, const cg_nest *nest,
                            cg_contraction *contraction);
// Whether a contraction has any element of D to write.
bool cg_has_results(const cg_contraction *contraction);
// Appends the task of a nest. If it has no results, the row and column sums of the inputs may still
// have some, and get a task each.
clgemm_status cg_lower_nest(const clgemm_problem *normal, const cg_nest *nest, cg_task_list *tasks);

// Whether f32 is too narrow for the accumulators: the problem has f64 data or integer operands.
bool cg_needs_more_than_f32(const clgemm_problem *normal);
// Whether the caller allows atomic additions to D, and the epilogue needs no finished accumulator.
bool cg_can_add_atomically(const clgemm_problem *normal);

#endif
