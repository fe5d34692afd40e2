// The host's side of cl/parts/codec/block_format.cl, which reads GGUF's block formats.
#ifndef CLGEMM_PARTS_BLOCKS_H
#define CLGEMM_PARTS_BLOCKS_H

#include "emit/emitter.h"

// Adds what all formats share. It follows the target.
void cg_add_bit_fields(const cg_emitter *emitter);
// Passes the format's row to the kernel, for the tensor in `slot`, which starts at a multiple of
// `alignment` bytes.
void cg_add_block_format(const cg_emitter *emitter, int slot, clgemm_type type, int alignment);

// On NVIDIA's GPUs, a warp may copy its rows of A into a slot of local memory as they are stored,
// CG_LONGEST_BLOCK elements of each. These give the bytes to which such a part of any row is
// aligned, and the bytes from one row of the slot to the next.
int cg_row_alignment(const cg_contraction *contraction);
int cg_pitch_in_slot(const cg_contraction *contraction);
void cg_add_block_slots(const cg_emitter *emitter);

#endif
