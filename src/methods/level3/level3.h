// The kernels for scaled copies and solves. The device decides their shape, so they have no
// entries.
#ifndef CLGEMM_METHODS_LEVEL3_LEVEL3_H
#define CLGEMM_METHODS_LEVEL3_LEVEL3_H

#include "emit/step.h"

clgemm_status cg_append_level3(cg_builder *builder, const cg_task *task);

#endif
