// From a design to its steps: any copies of the inputs, any preparation of D, and the method's own.
#ifndef CLGEMM_METHODS_EMIT_H
#define CLGEMM_METHODS_EMIT_H

#include "emit/step.h"

// Call cg_steps_free() after either, whatever the status.
clgemm_status cg_emit(const cg_facts *facts, const cg_contraction *contraction,
                      const cg_design *design, cg_steps *steps);
// `copy` has the source in A and the packed form in D.
clgemm_status cg_emit_pack(const cg_facts *facts, const cg_contraction *copy, cg_steps *steps);

#endif
