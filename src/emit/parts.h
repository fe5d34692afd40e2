// Adds the files of cl/ to a kernel's source. A part is named by its path there, less ".cl".
#ifndef CLGEMM_EMIT_PARTS_H
#define CLGEMM_EMIT_PARTS_H

#include "emit/emitter.h"

void cg_add_part(const cg_emitter *emitter, const char *part);
// OpenCL C has no templates, so a part that serves several tensors is copied for each, with the
// tensor's name in place of "this".
void cg_add_part_for(const cg_emitter *emitter, int slot, const char *part);
void cg_add_part_for_inputs(const cg_emitter *emitter, const char *part);

// next_work().
void cg_add_schedule(const cg_emitter *emitter);
// finish_run() and write_run().
void cg_add_epilogue(const cg_emitter *emitter);
// Those, and the way from a work-item's sums to D: join_parts() and store_tile().
void cg_add_tile_output(const cg_emitter *emitter);

// The mma part of the staged loop, for the matrix instructions of Intel and AMD.
void cg_add_vendor_mma(const cg_emitter *emitter);
// Each adds a loop and what it needs, after the views and codecs of A and B.
void cg_add_direct(const cg_emitter *emitter);
void cg_add_packed(const cg_emitter *emitter);

#endif
