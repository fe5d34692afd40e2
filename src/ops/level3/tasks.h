// The pieces of which the level 3 routines are made. Each function appends tasks.
#ifndef CLGEMM_OPS_LEVEL3_TASKS_H
#define CLGEMM_OPS_LEVEL3_TASKS_H

#include "ir/task.h"
#include "ops/level3/matrix.h"

typedef struct {
    cg_task_list *tasks;
    clgemm_type type;
    unsigned math;
    int adjacent; // the dimension along which complex products need adjacent elements
} cg_lowering;

// D = alpha * A * B + beta * C. There is no C if beta is its own 0. In a complex product, C is D.
typedef struct {
    cg_matrix a, b, c, d;
    cg_scalar_rule alpha, beta;
    cg_half written; // of a square D
    bool has_real_diagonal;
} cg_update;

static inline cg_scalar_rule cg_own_scalar(double value) { return (cg_scalar_rule){CG_OWN, value}; }
static inline bool cg_adds_c(const cg_update *update) {
    return update->beta.source != CG_OWN || update->beta.own != 0;
}

// The update without B.
clgemm_status cg_add_scaled_copy(const cg_lowering *lowering, const cg_update *update);
// Overwrites `x` with the solution, for a triangle of at most cg_solve_order().
clgemm_status cg_add_solve(const cg_lowering *lowering, const cg_matrix *triangle,
                           const cg_matrix *x);

// A matrix of the model's sizes, which products can read and write as it lies.
clgemm_status cg_make_temporary(const cg_lowering *lowering, const char *name,
                                const cg_matrix *model, bool is_expanded, cg_matrix *made);
clgemm_status cg_add_product(const cg_lowering *lowering, const cg_update *update);
// Makes the copy of A or B that cg_add_product() would make, so that several products with the same
// alpha can share it.
clgemm_status cg_stage(const cg_lowering *lowering, int input, cg_update *update);
// The elements of the temporaries that cg_add_product() would make.
int64_t cg_staged_elements(const cg_lowering *lowering, const cg_update *update);

#endif
