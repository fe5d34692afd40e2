// Chooses the miniature that stands in for a problem in its self-check.
#ifndef CLGEMM_RUNTIME_SELF_CHECK_STAND_IN_H
#define CLGEMM_RUNTIME_SELF_CHECK_STAND_IN_H

#include "runtime/self_check/miniature.h"

typedef struct {
    cg_miniature miniature;
    cg_steps steps;
    // For each of the original's steps, the paths that the miniature takes in that same program.
    cg_paths *covers;
} cg_stand_in;

// The paths that each of the original's steps takes.
void cg_paths_of_original(const cg_original *original, const cg_steps *steps, cg_paths *paths);
// The miniature that covers the paths `missing` in the original's `steps` at the best rate; if none
// covers any, the nearest. `stand_in` starts as zeros. Free it whatever the status.
clgemm_status cg_choose_stand_in(const cg_facts *facts, const cg_original *original,
                                 const cg_steps *steps, const cg_paths *missing,
                                 cg_stand_in *stand_in);
void cg_stand_in_free(cg_stand_in *stand_in);
// The first of the original's `steps` that has the program of a stand-in's step, or -1.
int cg_twin_of(const cg_step *step, const cg_steps *steps);

#endif
