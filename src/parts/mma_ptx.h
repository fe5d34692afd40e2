// PTX that depends on the design, which the preprocessor cannot spell.
#ifndef CLGEMM_EMIT_PTX_H
#define CLGEMM_EMIT_PTX_H

#include "emit/emitter.h"

// MMA_INSTRUCTION, and the macros that name its operands.
void cg_define_mma_sync(const cg_emitter *emitter);
// The same for wgmma, with the instructions that move registers between warpgroups.
void cg_define_wgmma(const cg_emitter *emitter);

#endif
