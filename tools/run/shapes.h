// How the shapes of arrays, which follow NumPy's matmul and PyTorch's conv, become the library's.
#ifndef CLGEMM_TOOL_SHAPES_H
#define CLGEMM_TOOL_SHAPES_H

#include "run/request.h"

// Each brings the shapes of all inputs into the library's order, and writes the problem's text.
// That text leaves out types and auxiliary inputs, such as a bias or scales.
tool_status run_shape_gemm(run_request *request, cg_text *text);
tool_status run_shape_conv(run_request *request, cg_text *text);

// The shape in which an output of the problem is saved.
tool_shape run_saved_gemm_shape(const run_request *request, const tool_model *model, int slot);
tool_shape run_saved_conv_shape(const run_request *request, const tool_model *model, int slot);

// Adds a dimension of size 1 before dimension `at`. False if the rank is at its limit.
bool run_insert_dimension(tool_shape *shape, int at);
void run_remove_dimension(tool_shape *shape, int at);
tool_shape run_shape_of(const tool_model *model, int slot);
// Appends " KEY=AxBxC".
void run_add_sizes(cg_text *text, const char *key, const int64_t *sizes, int count);

// A, B or D: the tensor that this one quantises or is added to.
int run_owner_of(int slot);
bool run_is_quantiser(int slot);
// Whether the slot is an input with a file, other than A and B.
bool run_is_auxiliary_input(const run_request *request, int slot);

#endif
