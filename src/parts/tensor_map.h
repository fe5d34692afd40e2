// Tensor maps, which describe a matrix to Hopper's TMA.
#ifndef CLGEMM_PARTS_TENSOR_MAP_H
#define CLGEMM_PARTS_TENSOR_MAP_H

#include "emit/binder.h"

enum {
    CG_TENSOR_MAP_BYTES = 128,
    CG_STORE_BOX_ROWS = 16, // of results, that a warp stores at a time through local memory
    CG_STORE_BUFFER_BYTES = CG_STORE_BOX_ROWS * CG_TMA_LINE_BYTES,
};

// Puts the maps that the design needs, of A, B and D, at the start of the kernel's argument struct.
// False if it needs none.
bool cg_bind_tensor_maps(cg_binder *binder);
// Binds the map of a matrix of `lines` lines of `length` elements, which lie `pitch` elements
// apart. Its boxes are `box_lines` lines of 128 bytes. Defines the slot's MAP and BOX_BYTES.
void cg_bind_line_map(cg_binder *binder, int slot, int64_t length, int64_t lines, int64_t pitch,
                      int box_lines);
// A kernel that binds its own maps calls this once.
void cg_define_map_unit(const cg_emitter *emitter);

#endif
