// From a design to its steps: any copies of the inputs, any preparation of D, and the method's own.
#ifndef CLGEMM_METHODS_EMIT_H
#define CLGEMM_METHODS_EMIT_H

#include "emit/step.h"

// The design that a whole recipe gives, with no search and no allocation. Gives NULL, or the reason
// why there is none.
const char *cg_design_task(const cg_facts *facts, const cg_task *task, const cg_recipe *whole,
                           cg_design *design);
// Appends the steps of any kind of task to a list that is empty. `design` is NULL for a copy.
clgemm_status cg_emit_task(const cg_facts *facts, const cg_task *task, const cg_design *design,
                           cg_steps *steps);

// These two make a new list. Call cg_steps_free() after either, whatever the status.
clgemm_status cg_emit(const cg_facts *facts, const cg_contraction *contraction,
                      const cg_design *design, cg_steps *steps);
// `copy` has the source in A and the packed form in D.
clgemm_status cg_emit_pack(const cg_facts *facts, const cg_contraction *copy, cg_steps *steps);

#endif
