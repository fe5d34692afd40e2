// One element of an output, worked out in double precision from the formula in clgemm.h.
#ifndef CLGEMM_TOOL_REFERENCE_H
#define CLGEMM_TOOL_REFERENCE_H

#include "common/terms.h"

// A result is right if it lies in [low, high], which allow for the roundings that the problem's
// types and math mode permit. For an element that is never written, low is above high.
typedef struct {
    double value, low, high;
} tool_expected;

// `slot` is that of an output.
tool_expected tool_reference(const tool_model *model, int slot, const int64_t *index);
// The relative error of one rounding in the arithmetic that the problem asks for.
double tool_unit_roundoff(const tool_model *model);
// A bound on the error with which a kernel adds up these terms.
double tool_sum_error(const tool_model *model, tool_terms terms);

#endif
