// Keeps the portable kernels within the registers of Intel's and AMD's GPUs. Those have no timings
// that would show the selector a spill.
#ifndef CLGEMM_METHODS_REGISTERS_H
#define CLGEMM_METHODS_REGISTERS_H

#include "design/design.h"

// Whether the staged loop leaves a step's k as a loop. Unrolled, those vendors' compilers read all
// its operands first, and a tile of 16 accumulators takes 200 registers.
bool cg_rolls_k(const cg_facts *facts, const cg_design *design);
// NULL, or why the selector should pass over the design. A recipe may still force it.
const char *cg_check_portable_registers(const cg_facts *facts, const cg_traits *traits,
                                        const cg_design *design);

#endif
