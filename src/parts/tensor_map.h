// Tensor maps, which describe a matrix to Hopper's TMA.
#ifndef CLGEMM_PARTS_TENSOR_MAP_H
#define CLGEMM_PARTS_TENSOR_MAP_H

#include "emit/binder.h"

enum { CG_TENSOR_MAP_BYTES = 128 };

// Puts the maps that the design needs, of A, B and D, at the start of the kernel's argument struct.
// False if it needs none.
bool cg_bind_tensor_maps(cg_binder *binder);

#endif
