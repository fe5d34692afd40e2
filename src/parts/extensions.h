// The files that use Khronos's extensions where the device has them, and plain OpenCL C elsewhere.
#ifndef CLGEMM_PARTS_EXTENSIONS_H
#define CLGEMM_PARTS_EXTENSIONS_H

#include "emit/emitter.h"

void cg_add_dot_products(const cg_emitter *emitter);
// Unless they are `wanted`, the sums are left to the caller, as on a device without sub-groups.
void cg_add_sub_group_sums(const cg_emitter *emitter, bool wanted);

#endif
