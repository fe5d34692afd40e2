// Scores every catalog entry against a contraction.
#ifndef CLGEMM_SELECT_SELECT_H
#define CLGEMM_SELECT_SELECT_H

#include "catalog/catalog.h"
#include "catalog/recipe_text.h"
#include "ir/task.h"

typedef struct {
    const cg_facts *facts;
    const cg_catalog *catalog;
    const cg_recipe *forced;    // NULL, or fields that replace each entry's own
    const cg_recipe *preferred; // NULL, or a recipe that ranks first if it can run
    int64_t workspace_limit;
    bool wants_winner; // if so, the selection holds only that, or the nearest rejection
} cg_request;

typedef struct {
    const cg_entry *entry;
    const char *rejection; // NULL if the entry can run the contraction
    bool is_preferred;
    double nanoseconds;
    double rank;      // lower goes first
    cg_design design; // the entry's best, unless it is rejected
} cg_choice;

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
