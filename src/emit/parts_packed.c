// The parts of the loop for CPU devices.
#include "emit/parts.h"

void cg_add_packed(const cg_emitter *emitter) { cg_add_part(emitter, "loop/packed"); }
