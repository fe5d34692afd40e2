// What the selector is asked, and what it finds for one catalog entry.
#ifndef CLGEMM_SELECT_CHOICE_H
#define CLGEMM_SELECT_CHOICE_H

#include "catalog/catalog.h"
#include "catalog/recipe_text.h"
#include "design/method.h"

typedef struct {
    const cg_facts *facts;
    const cg_catalog *catalog;
    cg_task_kind task;          // only the entries for this kind are ranked
    const cg_recipe *forced;    // NULL, or fields that replace each entry's own
    const cg_recipe *preferred; // NULL, or a recipe that ranks first if it can run
    int64_t workspace_limit;
    int64_t conversion_limit; // a second one, for designs that convert or transpose an input
    bool wants_winner;        // if so, the selection holds only that, or the nearest rejection
} cg_request;

static inline bool cg_names_kernel(const cg_recipe *forced) {
    return forced && (forced->entry[0] || forced->method || forced->mma || forced->tile[0]);
}

typedef struct {
    const cg_entry *entry;
    const char *rejection; // NULL if the entry can run the contraction
    bool is_preferred;
    double nanoseconds;
    double rank;      // lower goes first
    cg_design design; // the entry's best, unless it is rejected
} cg_choice;

#endif
