// The sum of products behind one element of an output.
#ifndef CLGEMM_TOOL_TERMS_H
#define CLGEMM_TOOL_TERMS_H

#include "common/model.h"

typedef struct {
    double sum, magnitudes, squares, count; // of the terms
    // The low bits that `sum` has lost, so that it cannot drift.
    double rest;
} tool_terms;

tool_terms tool_terms_of(const tool_model *model, int slot, const int64_t *index);
// The value of an input that covers `index`, through its blocks or by broadcasting.
double tool_value_at(const tool_model *model, int slot, const int64_t *index);

#endif
