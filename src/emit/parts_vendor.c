// The parts for the matrix instructions of Intel and AMD.
#include "emit/parts.h"

void cg_add_vendor_mma(const cg_emitter *emitter) {
    cg_add_part(emitter, cg_name_of(cg_mma_names, emitter->design->recipe.mma));
}

void cg_add_direct(const cg_emitter *emitter) { cg_add_part(emitter, "loop/direct"); }
