// PTX for NVIDIA's tensor cores. It depends on the design in ways that the preprocessor cannot
// spell.
#ifndef CLGEMM_PARTS_MMA_PTX_H
#define CLGEMM_PARTS_MMA_PTX_H

#include "emit/emitter.h"

// Adds the file that gives mma_sync() on this generation.
void cg_add_mma_sync(const cg_emitter *emitter);
// Defines MMA_INSTRUCTION, and the macros that name its operands.
void cg_define_wgmma(const cg_emitter *emitter);

#endif
