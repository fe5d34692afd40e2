// What each multiplying instruction asks of a tile, and its files in cl/parts/mma.
#ifndef CLGEMM_PARTS_MMA_H
#define CLGEMM_PARTS_MMA_H

#include "emit/emitter.h"

enum { CG_BANK_BYTES = 128 }; // one row of the banks of local memory

// Divides the tile among sub-groups, and each sub-group's part among its lanes' accumulators.
const char *cg_design_accumulators(cg_design *design);
// Whether the instruction can read a local tile that lies this way.
bool cg_mma_reads(const cg_design *design, int input, bool k_major);
// Pads or swizzles the lines of a local tile, so that the instruction's reads have no bank
// conflicts.
void cg_mma_lay_out(cg_design *design, int input, int line_bytes);

// With fma and dot, a work-item's rows come in runs of this many adjacent ones.
static inline int cg_row_run(const cg_design *design) {
    return cg_power_of_two_in(design->acc_rows,
                              cg_accumulator_bytes(design->multiply) == 4 ? 4 : 2);
}

// The local memory in which the other slices hand their accumulators to the first.
static inline int cg_slice_sum_bytes(const cg_design *design) {
    enum { LEAST_BYTES = 16 }; // a kernel cannot declare an empty array
    const cg_recipe *recipe = &design->recipe;
    return (int)cg_max((int64_t)(recipe->slices - 1) * recipe->tile[0] * recipe->tile[1] *
                           cg_accumulator_bytes(design->multiply),
                       LEAST_BYTES);
}

// Only the file that places the accumulators of fma and dot, for a method that does its own
// reading.
void cg_add_lanes(const cg_emitter *emitter);
// That file, and the one that adds outer products to those accumulators.
void cg_add_outer_products(const cg_emitter *emitter);
// The files that multiply local tiles with the design's instruction.
void cg_add_mma(const cg_emitter *emitter);

#endif
