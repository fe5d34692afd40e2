// Writes the patch method's kernels.
#ifndef CLGEMM_METHODS_PATCH_EMIT_H
#define CLGEMM_METHODS_PATCH_EMIT_H

#include "emit/step.h"

clgemm_status cg_emit_patches(cg_builder *builder, const cg_contraction *seen,
                              const cg_design *design);

#endif
