// The sum of products behind one element of an output.
#ifndef CLGEMM_TOOL_TERMS_H
#define CLGEMM_TOOL_TERMS_H

#include "common/model.h"

typedef struct {
    double sum, magnitudes, squares, count; // of the terms
    // The low bits that `sum` has lost, so that it cannot drift.
    double rest;
} tool_terms;

// A straight walk through A or B: `dim` grows by `step` from `index`.
typedef struct {
    int input;
    int64_t index[CLGEMM_MAX_RANK];
    int dim;
    int64_t step;
} tool_line;

tool_line tool_line_from(const tool_model *model, int input, const int64_t *index, int dim);
// Adds `length` products of two walks' dequantised values; with no `other`, the values of one.
void tool_add_products(const tool_model *model, tool_line a, const tool_line *other, int64_t length,
                       tool_terms *terms);
// The value of an input that covers `index`, through its blocks or by broadcasting.
double tool_value_at(const tool_model *model, int slot, const int64_t *index);

#endif
