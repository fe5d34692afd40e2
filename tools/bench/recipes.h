// The recipes that are worth timing on a problem, and a short way to write one.
#ifndef CLGEMM_TOOL_RECIPES_H
#define CLGEMM_TOOL_RECIPES_H

#include "common/files.h"
#include "common/session.h"

enum { MAX_CANDIDATES = 96, BRIEF_BYTES = 256 };

// The entry's name, then those of the selector's decisions that are not the plainest:
// "fma-64x64 split=4 finish=step". Words that `forced` names are kept too; it may be NULL.
void brief_recipe(const char *whole, const char *forced, char brief[BRIEF_BYTES]);
// The recipe that repeats a brief one, leaving the selector no choice.
void expand_brief(const char *brief, char recipe[2 * BRIEF_BYTES]);

typedef struct {
    char brief[BRIEF_BYTES];
    char recipe[2 * BRIEF_BYTES];
    double predicted_seconds;
} candidate_recipe;

typedef struct {
    int count;
    candidate_recipe items[MAX_CANDIDATES];
} candidate_list;

typedef struct {
    int entries;  // the best-ranked so many, each as the selector would run it
    int varied;   // of which the first so many are also tried with other splits of k
    double slack; // leaves out what is predicted to take this many times as long as the best
} candidate_limits;

// The first is the selector's own choice.
tool_status list_candidates(const tool_session *session, const clgemm_problem *problem,
                            candidate_limits limits, candidate_list *list);

#endif
