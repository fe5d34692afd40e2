// Selection efficiency: a problem's best measured time over that of the selector's choice.
#ifndef CLGEMM_TOOL_EFFICIENCY_H
#define CLGEMM_TOOL_EFFICIENCY_H

#include "tune/scorer.h"

typedef struct {
    const shape *which;
    int best, chosen; // rows
    // If the selector's own choice has no time, the timed row that it scores best stands in.
    bool is_stand_in;
    double efficiency;
} selection;

// Starts as {0}. A problem with only one time has no choice, and takes no part.
typedef struct {
    const scorer *model;
    double *predicted; // for each row, as a logarithm
    int count;
    selection *items; // worst first
} replay;

// Selects with the scorer's present constants. The caller frees the replay in any case.
tool_status replay_run(const scorer *model, replay *result);
void replay_free(replay *result);

// A table of GEMM and convolution, in the fit and left out of it.
void replay_print(const replay *result, const char *title);
void replay_print_worst(const replay *result, int count);
// Fails if the geometric mean on the problems left out is lower, for GEMM or for convolution, or if
// most choices were not timed.
tool_status replay_require(const replay *result, double floor);

#endif
