// Writes the kernels of attention: the prelude, the arguments, and the files of cl/parts/attention
// around a method's own.
#ifndef CLGEMM_PARTS_ATTENTION_KERNEL_H
#define CLGEMM_PARTS_ATTENTION_KERNEL_H

#include "emit/binder.h"
#include "parts/attention.h"

// Appends the method's kernel and, if the keys are split, their reduction. The kernel's bind(), if
// it has one, goes before all other values, and may bind only tensor maps.
clgemm_status cg_append_attention(cg_builder *builder, const cg_contraction *scores,
                                  const cg_design *design, const cg_kernel *kernel);
// For a kernel whose work-items all run the same code.
void cg_add_kernel_attributes(const cg_emitter *emitter);

#endif
