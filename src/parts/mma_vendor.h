// What the rules for Intel's and AMD's GPUs decide, for the emitter.
#ifndef CLGEMM_CATALOG_VENDOR_RULES_H
#define CLGEMM_CATALOG_VENDOR_RULES_H

#include "design/design.h"

// How the direct loop reads an input; each has a file in cl/reader.
enum cg_reader { CG_READER_LANES = 1, CG_READER_BLOCK, CG_READER_BLOCK_2D };

// A block of cl/parts/mma/xe.cl.
enum { CG_XE_BLOCK_ROWS = 8, CG_XE_BLOCK_BYTES = 32 };
// Of one lane; they leave too few of 128 registers.
enum { CG_XE_MANY_SUMS = 64 };

// The fragments that one block read brings: along the input's lines, and across them.
typedef struct {
    int across, down;
} cg_load_shape;

// The largest that the input's reader has and that divides a sub-group's tile.
cg_load_shape cg_direct_load_shape(const cg_design *design, int input);

// Of Intel's kernels: whether the sums take half of 256 registers, which leaves none for awkward
// inputs. The selector may pack those.
static inline bool cg_has_large_tile(const cg_design *design) {
    return cg_accumulators(design) > CG_XE_MANY_SUMS;
}
// Asking for them halves the threads of an EU.
bool cg_uses_256_registers(const cg_design *design);

// What a device's instructions and registers forbid of a design that its loop has accepted.
const char *cg_check_vendor_limits(const cg_facts *facts, const cg_traits *traits,
                                   cg_design *design);

#endif
