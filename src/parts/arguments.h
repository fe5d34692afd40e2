// A kernel's arguments, gathered from each of its parts.
#ifndef CLGEMM_PARTS_ARGUMENTS_H
#define CLGEMM_PARTS_ARGUMENTS_H

#include "emit/emitter.h"

// Writes the kernel's parameters and bind_call(), and the step's table of arguments to match.
void cg_write_arguments(const cg_emitter *emitter);
// Whether the arguments of any kernel for these joined phases are sure to fit the device.
bool cg_phase_arguments_fit(const cg_facts *facts, const cg_contraction *joint);

#endif
