// What the program knows of each operation: enough to draw its inputs, count its arithmetic and
// check its results. Each has a file here, and a row in operations.c.
#ifndef CLGEMM_TOOL_OPERATIONS_H
#define CLGEMM_TOOL_OPERATIONS_H

#include "common/reference.h"
#include "common/terms.h"

// Where an element of D comes from, once the indices are followed.
typedef struct {
    bool is_written;
    bool has_matrix, has_row;                             // false where an index is out of range
    int64_t in_a[CLGEMM_MAX_RANK], in_b[CLGEMM_MAX_RANK]; // the bias lies as B does
} tool_sources;

typedef struct {
    int64_t (*depth)(const tool_model *model); // see tool_model_depth()
    // Adds the products behind one element of an output.
    void (*add_terms)(const tool_model *model, int slot, const int64_t *index, tool_terms *terms);

    // The rest may be NULL.

    // Reads the operation's own settings from the problem.
    void (*describe)(tool_model *model);
    // Replaces two for each term of each element of D.
    double (*flops)(const tool_model *model);
    // Draws all `count` values of a special tensor in s32: indices, which must stay in range.
    void (*draw)(const tool_model *model, int slot, uint64_t *state, double *values, size_t count);
    // For an operation with indices or a gate.
    tool_sources (*locate)(const tool_model *model, const int64_t *index);
    void (*add_located)(const tool_model *model, const tool_sources *sources, tool_terms *terms);
    // Replaces the formula in clgemm.h, and with it add_terms().
    tool_expected (*reference)(const tool_model *model, int slot, const int64_t *index);
    // Replaces that too. It gives the real and the imaginary part of an element of D.
    void (*reference_of_parts)(const tool_model *model, const int64_t *index, tool_expected *parts);
    // Whether that reference reads the model's `output`.
    bool (*needs_whole_output)(const tool_model *model);
    // The elements after which a random input repeats.
    size_t (*period)(const tool_model *model, int slot, size_t usual);
    // Adjusts the `count` random elements of an input, so that the problem is well conditioned.
    void (*condition)(const tool_model *model, int slot, double *values, size_t count);
} tool_operation;

const tool_operation *tool_operation_of(const tool_model *model);
tool_terms tool_terms_of(const tool_model *model, int slot, const int64_t *index);

#endif
