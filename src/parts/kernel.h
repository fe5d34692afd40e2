// Puts a kernel together from the parts that all kernels have, and from a method's own files.
#ifndef CLGEMM_PARTS_KERNEL_H
#define CLGEMM_PARTS_KERNEL_H

#include "emit/binder.h"

// Appends the step of one kernel.
clgemm_status cg_append_kernel(cg_builder *builder, const cg_contraction *seen,
                               const cg_design *design, const cg_kernel *kernel);
// Appends the step of a product's kernel, and that of split-K's reduction if there is one.
clgemm_status cg_append_product(cg_builder *builder, const cg_contraction *seen,
                                const cg_design *design, const cg_kernel *kernel);

#endif
