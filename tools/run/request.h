// A problem whose tensors are .npy files, on its way from the command line to the library.
#ifndef CLGEMM_TOOL_REQUEST_H
#define CLGEMM_TOOL_REQUEST_H

#include "common/command.h"
#include "common/model.h"
#include "run/npy.h"

typedef struct {
    const char *name; // as the user knows it: "w" for B of a convolution
    const char *path; // NULL where there is no such file
    clgemm_type type; // as named, until run_choose_types() has settled it
    cg_text file;
    tool_array array;  // of an input, as saved
    tool_shape shape;  // of an input, in the library's order of dimensions; of an output, as saved
    const char *block; // of A, B or D: the block of its scales and zero points, if it is given
    bool may_be_inexact; // of an output of whole numbers: the inputs' ranges allow it to pass 2^53
} run_operand;

typedef struct run_request run_request;

// How one operation takes arrays. Each has a file shapes_NAME.c, and a row in request.c.
typedef struct {
    const char *name;                // the first word of the problem's text
    const char *tiny;                // words that make it a valid problem
    const char *names[CLGEMM_D + 1]; // of A, B, C and D, as the user knows them
    const char *usage;
    // Brings the shapes of all inputs into the library's order, and writes the problem's text. That
    // text leaves out types and auxiliary inputs, such as a bias or scales.
    tool_status (*shape)(run_request *request, cg_text *text);
    // The shape in which an output of the problem is saved.
    tool_shape (*saved_shape)(const run_request *request, const tool_model *model, int slot);
} run_operation;

struct run_request {
    clgemm_operation operation;
    const run_operation *way;
    run_operand operands[TOOL_SLOTS];
    clgemm_type type;   // from type=
    bool transposed[2]; // from trans=
    cg_text words;      // those that are the library's to read
    cg_text storage;    // what the paths point into
};

// Whether the arguments name arrays, rather than asking for random data.
bool run_names_arrays(const tool_arguments *arguments);
// Sorts the words, and reads the files. The caller frees the request in any case.
tool_status run_request_read(const tool_arguments *arguments, run_request *request);
void run_request_free(run_request *request);

// The problem that the words and the arrays describe. The caller destroys it in any case.
tool_status run_make_problem(run_request *request, clgemm_problem **problem);
// The one type of a level 3 routine or a complex product; CLGEMM_NO_TYPE for any other problem.
clgemm_type run_level3_type(const run_request *request);
// Gives every operand its type. `draft` has the problem's scalars and post-ops.
tool_status run_choose_types(run_request *request, const tool_model *draft);

#define RUN_EXACT_BELOW 0x1p53
bool run_multiplies(clgemm_post_op op);
// A bound on a whole number's magnitude after a post-op, from those before it and of its operand.
double run_bound_after(clgemm_post_op op, double bound, double operand);
// Fails unless every element of the output is sure to be exact. `model` has its inputs' values.
tool_status run_require_exact(const run_operand *operand, const tool_model *model, int slot);

// Makes an input's array the contents of its tensor, and counts the values that were rounded.
tool_status run_load(const run_operand *operand, tool_tensor *tensor, int rank, int64_t *rounded);
// Writes an output, whose memory is `bytes`, to its file.
tool_status run_save(const run_operand *operand, const tool_tensor *tensor, int rank,
                     const unsigned char *bytes);

#endif
