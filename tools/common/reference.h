// One element of an output, worked out in double precision from the formula in clgemm.h.
#ifndef CLGEMM_TOOL_REFERENCE_H
#define CLGEMM_TOOL_REFERENCE_H

#include "common/model.h"

// A result is right if it lies in [low, high], which allow for the roundings that the problem's
// types and math mode permit. For an element that is never written, low is above high.
typedef struct {
    double value, low, high;
} tool_expected;

// `slot` is that of an output.
tool_expected tool_reference(const tool_model *model, int slot, const int64_t *index);

#endif
