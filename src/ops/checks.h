// Checks that the operations share. Each failure quotes the bad value.
#ifndef CLGEMM_OPS_CHECKS_H
#define CLGEMM_OPS_CHECKS_H

#include "ops/problem.h"

// Each of `values`, which may be NULL, is from `min` to `max`.
clgemm_status cg_check_values(const char *owner, const char *what, const int64_t *values, int count,
                              int64_t min, int64_t max);
// `reason` says where the expected size comes from.
clgemm_status cg_check_size(const clgemm_problem *problem, int slot, int dim, int64_t expected,
                            const char *reason);
// The tensor's first `dims` sizes are each 1 or that of D.
clgemm_status cg_check_broadcast(const clgemm_problem *problem, int slot, int dims);
// A contraction's axis can be this long.
clgemm_status cg_check_axis(const char *what, int64_t length);
// The product of sizes[first] to sizes[end - 1], for such a check. A size of 0 counts as 1, because
// lowering multiplies the other sizes of an empty problem too.
int64_t cg_product_of_sizes(const int64_t *sizes, int first, int end);

#endif
