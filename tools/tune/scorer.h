// The library's own cost model, asked about the rows of a timings file. It needs no device.
#ifndef CLGEMM_TOOL_SCORER_H
#define CLGEMM_TOOL_SCORER_H

#include "bench/recipes.h"
#include "tune/constants.h"
#include "tune/timings.h"

// The rows of one problem.
// The rows of a report.
typedef enum { SHAPE_GEMM, SHAPE_CONVOLUTION, SHAPE_ATTENTION, SHAPE_KINDS } shape_kind;

typedef struct {
    const tool_problem *problem;
    int first, count;
    shape_kind kind;
    bool is_left_out; // of the fit: one problem in four, by a hash of its text
} shape;

typedef struct {
    const timing *measured;
    clgemm_options *forcing;
} scored_row;

typedef struct {
    const timings *data;
    const char *catalog_path;
    cg_text catalog; // the overlay that the constants amend
    clgemm_context *context;
    int shape_count, row_count;
    int dropped; // times of recipes that the catalog no longer offers on this device
    shape *shapes;
    scored_row *rows;
} scorer;

// `catalog_path` is an overlay, or NULL for the shipped catalog alone. `data` must outlive the
// scorer, which the caller closes in any case.
tool_status scorer_open(const timings *data, const char *catalog_path, scorer *model);
void scorer_close(scorer *model);
// Scores with these constants from now on.
tool_status scorer_use(scorer *model, const constant_list *constants, int digits);
// Gives the logarithm of each row's predicted seconds; for rows left out of the fit, only if `all`.
tool_status scorer_predict(const scorer *model, bool all, double *logs);
// What the selector picks when it is free to.
tool_status scorer_choice(const scorer *model, const shape *which, char brief[BRIEF_BYTES]);

#endif
