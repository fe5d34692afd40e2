// The instructions of Intel's XMX (DPAS) and of AMD's matrix cores (MFMA and WMMA), and the limits
// of each vendor's registers.
#ifndef CLGEMM_PARTS_MMA_VENDOR_H
#define CLGEMM_PARTS_MMA_VENDOR_H

#include "emit/emitter.h"

// A block of cl/parts/mma/xe.cl.
enum { CG_XE_BLOCK_ROWS = 8, CG_XE_BLOCK_BYTES = 32 };
// This many for a lane leave too few of the usual 128 registers.
enum { CG_XE_MANY_ACCUMULATORS = 64 };

// The operands of an input that lie together in one lane of a block.
int cg_xe_unit_operands(const cg_design *design, int input);
// Divides a sub-group's `rows` and `cols` among its lanes' accumulators.
const char *cg_vendor_accumulators(cg_design *design, int rows, int cols);
// Whether the feeds that were chosen leave these instructions enough registers.
const char *cg_check_vendor_feeds(const cg_facts *facts, const cg_traits *traits,
                                  const cg_design *design);
// What a device's instructions and registers forbid of a design that its method has accepted.
const char *cg_check_vendor_limits(const cg_facts *facts, const cg_traits *traits,
                                   cg_design *design);

// Whether an Intel kernel's accumulators take half of 256 registers. It then has none to spare for
// an input that is hard to read, so the selector may pack that input.
static inline bool cg_has_large_tile(const cg_design *design) {
    return cg_accumulators(design) > CG_XE_MANY_ACCUMULATORS;
}
// Whether an Intel kernel asks for large GRF mode, which halves the threads of an EU.
bool cg_uses_256_registers(const cg_design *design);

// The files that multiply Intel's blocks, with DPAS or with fma.
void cg_add_xe_blocks(const cg_emitter *emitter);
// The files that multiply local tiles with DPAS, MFMA or WMMA.
void cg_add_vendor_mma(const cg_emitter *emitter);

#endif
