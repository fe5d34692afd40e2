// The order in which `clgemm tune` tries recipes on one problem.
#ifndef CLGEMM_TOOL_SEARCH_H
#define CLGEMM_TOOL_SEARCH_H

#include "common/problems.h"
#include "tune/testbed.h"

// Starts as {problem}.
typedef struct {
    const tool_problem *problem;
    bool has_begun;
    program_set tried;       // hashes of whole recipes
    candidate_recipe usual;  // what the library chose at the start; its recipe is empty
    candidate_recipe winner; // the same, until another beats it
    int timed;
    double usual_seconds, winner_seconds; // 0 until they are timed
} search;

// Starts a heat with the winner so far, and adds up to `most` recipes that are new: the ranking's
// first, then variations on the winner. If none is left, the heat is empty.
tool_status search_next(search *state, const tool_session *session, int most, heat *next);
void search_free(search *state);

#endif
