// What the fit makes small. All times are logarithms, so every error is a ratio.
#ifndef CLGEMM_TOOL_LOSS_H
#define CLGEMM_TOOL_LOSS_H

#include "tune/scorer.h"

// A value for each row of a scorer.
typedef struct {
    double *measured, *weights;
} loss_terms;

// Rows count more, the nearer they are to their problem's best, in truth or by `predicted`.
void loss_weigh(const scorer *model, const double *predicted, const loss_terms *terms);
// The sum over the problems in the fit. `slopes` gets its derivative by each row's prediction.
double loss_of(const scorer *model, const loss_terms *terms, const double *predicted,
               double *slopes);

#endif
