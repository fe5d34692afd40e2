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

#endif
