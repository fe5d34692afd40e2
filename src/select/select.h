// Scores the catalog's entries against a task.
#ifndef CLGEMM_SELECT_SELECT_H
#define CLGEMM_SELECT_SELECT_H

#include "ir/task.h"
#include "select/choice.h"

typedef struct {
    int count, accepted;
    cg_choice *storage;
    cg_choice **choices; // the accepted ones first, fastest first
} cg_selection;

clgemm_status cg_select(const cg_request *request, const cg_contraction *contraction,
                        cg_selection *selection);
// The time of the best entries for all the tasks; HUGE_VAL if one of them has none, or if
// the time is above `limit`.
clgemm_status cg_estimate(const cg_request *request, const cg_task_list *tasks, double limit,
                          double *nanoseconds);
// Fails, with the likeliest reason, if no entry was accepted.
clgemm_status cg_selection_require(const cg_selection *selection);
void cg_selection_free(cg_selection *selection);

#endif
