// How the shapes of arrays, which follow NumPy and PyTorch, become the library's.
#ifndef CLGEMM_TOOL_SHAPES_H
#define CLGEMM_TOOL_SHAPES_H

#include "run/request.h"

// Adds a dimension of size 1 before dimension `at`. False if the rank is at its limit.
bool run_insert_dimension(tool_shape *shape, int at);
void run_remove_dimension(tool_shape *shape, int at);
// Exchanges the last two dimensions.
void run_transpose(tool_shape *shape);
// The size of a dimension, counting from the last; 1 past the first.
int64_t run_size_from_end(const tool_shape *shape, int back);
tool_shape run_shape_of(const tool_model *model, int slot);
// Appends " KEY=AxBxC".
void run_add_sizes(cg_text *text, const char *key, const int64_t *sizes, int count);

// From shapes_indices.c:
bool run_has_gate(const run_request *request);
bool run_picks_matrices(const run_request *request);
// Whether b_index has an index for each row of a, and so takes a as a batch of vectors.
bool run_indexes_vectors(const run_request *request);
// Writes the words for the index arrays. It replaces A's rows by the product's, and B's batch by
// the one that the product has.
tool_status run_write_indices(const run_request *request, int64_t *m, tool_shape *batch_of_b,
                              cg_text *text);
// Gives the gate's dimension to an input that has a batch but no gate. False at the limit of rank.
bool run_place_for_gate(const run_request *request, int slot, tool_shape *shape);
// Whether the slot is a bias for each of B's matrices.
bool run_is_bias_of_b(const run_request *request, int slot);

// Whether the slot is an input with a file, other than A and B.
bool run_is_auxiliary_input(const run_request *request, int slot);

#endif
