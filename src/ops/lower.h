// From a problem to a list of tasks.
#ifndef CLGEMM_OPS_LOWER_H
#define CLGEMM_OPS_LOWER_H

#include "ir/task.h"
#include "ops/problem.h"

// Makes a new list, with its temporaries placed. `normal` must outlive it. After a failure there is
// nothing to free.
clgemm_status cg_lower(cg_form *form, const clgemm_problem *normal, cg_task_list *tasks);

// Likewise, in about pieces[0] by pieces[1] pieces of D. It takes the usual form if the operation
// has no pieces, or the problem is too small for them.
clgemm_status cg_lower_in_pieces(const clgemm_problem *normal, const int *pieces,
                                 cg_task_list *tasks);

// Where a tensor of a subproblem lies.
typedef struct {
    int slot;     // in the subproblem
    int role;     // of the whole problem's tensor, or of the temporary, that holds it
    int64_t base; // bytes into that
} cg_location;

// A part of an operation that is a problem in its own right, such as one product of a chain.
typedef struct {
    const clgemm_problem *problem;
    cg_form *form; // NULL for the usual form of its operation
    // A tensor that is not listed is the whole problem's tensor of the same role.
    const cg_location *locations;
    int location_count;
    bool has_own_scalars; // a call's alpha and beta do not replace the subproblem's
} cg_subproblem;

// For use in a form: appends the subproblem's tasks, and keeps no pointer to it. The caller may
// bind C, the bias or a post-op's operand to D's memory, so none may be read after D is written.
clgemm_status cg_lower_subproblem(const cg_subproblem *part, cg_task_list *tasks);

#endif
