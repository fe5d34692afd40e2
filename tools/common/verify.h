// Compares a problem's outputs with the reference.
#ifndef CLGEMM_TOOL_VERIFY_H
#define CLGEMM_TOOL_VERIFY_H

#include "common/model.h"

// Copies `count` bytes of an output, from byte `first` of the tensor, to the host.
typedef tool_status tool_reader(const void *source, int slot, size_t first, size_t count,
                                void *bytes);

typedef struct {
    int64_t checked, total, wrong; // elements of all outputs
    double error;                  // of the checked elements of D: |result - exact| / |exact|, in
                                   // the 2-norm
} tool_verdict;

// Multiply-adds on the host: some 10 ms for benchmarks, and some 0.3 s.
enum { TOOL_EFFORT_GLANCE = 2000000, TOOL_EFFORT_CAREFUL = 60000000 };

// Checks every element if `effort` allows; otherwise corners, edges and random ones. A wrong result
// is a failure whose message has the first bad element and the count. `verdict` may be NULL.
tool_status tool_verify(const tool_model *model, tool_reader *read, const void *source,
                        int64_t effort, tool_verdict *verdict);

#endif
