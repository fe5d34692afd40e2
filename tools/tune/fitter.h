// Finds the constants with which the library's model best explains the timings.
#ifndef CLGEMM_TOOL_FITTER_H
#define CLGEMM_TOOL_FITTER_H

#include "tune/scorer.h"

// Starts from the values in `constants`, and is drawn back to them in proportion to `prior`.
tool_status fit_constants(scorer *model, double prior, constant_list *constants);

#endif
