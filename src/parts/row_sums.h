// The row sums of A and the column sums of B, which the product's work-groups add up before their
// tiles: see cl/parts/row_sums. To a kernel, B's columns are rows too.
#ifndef CLGEMM_PARTS_ROW_SUMS_H
#define CLGEMM_PARTS_ROW_SUMS_H

#include "design/model.h"
#include "emit/binder.h"

// The loads of one work-item, if k is not split. `vector` elements of a load lie along k.
int64_t cg_least_loads_for_row_sum(int64_t depth, int vector);
// The time that so many loads take, with several in flight.
static inline double cg_row_sum_ns(const cg_constants *constants, double loads) {
    enum { LOADS_IN_FLIGHT = 8 };
    return (1 + loads / LOADS_IN_FLIGHT) * (constants->latency_ns + constants->miss_ns);
}

// Fills in the design's `row_sums`, and makes room for them in local memory.
void cg_design_row_sums(const cg_traits *traits, cg_design *design);
// Once there is a schedule: the parts of k into which these sums are split, and the bytes of those
// parts in the workspace.
int cg_parts_of_row_sums(const cg_design *design, int input);
int64_t cg_row_sum_bytes(const cg_design *design, int input);

void cg_add_row_sums(const cg_emitter *emitter);
void cg_bind_row_sums(cg_binder *binder, int input);

#endif
