// The copy packs, converts or transposes an input, or puts an image's channels last. It has no
// catalog entries, since its kernel follows from the two layouts.
#ifndef CLGEMM_METHODS_COPY_COPY_H
#define CLGEMM_METHODS_COPY_COPY_H

#include "emit/step.h"

// Appends the step that copies A to D, with any scale and zero point of A applied.
clgemm_status cg_append_copy(cg_builder *builder, const cg_copy *copy);

#endif
