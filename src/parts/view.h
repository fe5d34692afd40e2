// Views find a tensor's elements: see cl/parts/view. To a kernel, every tensor is a batch of
// matrices.
#ifndef CLGEMM_PARTS_VIEW_H
#define CLGEMM_PARTS_VIEW_H

#include "emit/binder.h"

extern const char *const cg_axis_names[CG_AXES];
// The axes that a kernel calls a tensor's rows and columns.
int cg_row_axis(int slot);
int cg_col_axis(const cg_emitter *emitter, int slot);

// The macros that give a tensor's type and the form of its strides.
void cg_define_tensor(const cg_emitter *emitter, int slot);
// The view of A or B: with windows if it is a padded image (implicit GEMM), or else strided.
void cg_add_view(const cg_emitter *emitter, int input);

// Sizes and strides are arguments, so that a new shape rarely needs a new program.
void cg_bind_axis(cg_binder *binder, const char *name, const cg_axis *axis);
void cg_bind_tensor(cg_binder *binder, int slot);
void cg_bind_stride(cg_binder *binder, int64_t value);

// How a tensor's lines are cut into vectors.
typedef struct {
    int width;
    bool has_tails; // a line's last one may be short
} cg_vectors;

// Those of input A or B.
cg_vectors cg_input_vectors(const cg_emitter *emitter, int input);
// Those of D, or of a tensor that the epilogue reads beside it, with no more than `most` elements.
cg_vectors cg_output_vectors(const cg_emitter *emitter, int slot, int most);

#endif
