// How the shapes of arrays, which follow NumPy and PyTorch, become the library's.
#ifndef CLGEMM_TOOL_SHAPES_H
#define CLGEMM_TOOL_SHAPES_H

#include "run/request.h"

// Adds a dimension of size 1 before dimension `at`. False if the rank is at its limit.
bool run_insert_dimension(tool_shape *shape, int at);
void run_remove_dimension(tool_shape *shape, int at);
tool_shape run_shape_of(const tool_model *model, int slot);
// Appends " KEY=AxBxC".
void run_add_sizes(cg_text *text, const char *key, const int64_t *sizes, int count);

// Whether the slot is an input with a file, other than A and B.
bool run_is_auxiliary_input(const run_request *request, int slot);

#endif
