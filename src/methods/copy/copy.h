// The copy packs an input, or puts an image's channels last. It has no recipe word and no catalog
// entries, since there is only one way to do it.
#ifndef CLGEMM_METHODS_COPY_COPY_H
#define CLGEMM_METHODS_COPY_COPY_H

#include "emit/step.h"

// Appends the step that copies A to D.
clgemm_status cg_append_copy(cg_builder *builder, const cg_copy *copy);

#endif
