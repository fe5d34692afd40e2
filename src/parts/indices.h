// The index tensors of a GEMM: the ends of a grouped product, and the indices through which other
// tensors are read or written. See cl/parts/view/indices.cl.
#ifndef CLGEMM_PARTS_INDICES_H
#define CLGEMM_PARTS_INDICES_H

#include "emit/binder.h"

// For the prelude.
void cg_define_indices(const cg_emitter *emitter);
// Says through which indices the tensor in `slot` is read.
void cg_define_lookups(const cg_emitter *emitter, int slot, int row_axis, int col_axis);
// It goes before the views of the other tensors.
void cg_add_indices(const cg_emitter *emitter);
void cg_bind_indices(cg_binder *binder);

#endif
