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

// Makes a new list: call cg_steps_free() after it, whatever the status. Without a design, it is a
// copy from A to its packed form in D.
clgemm_status cg_emit(const cg_facts *facts, const cg_contraction *contraction,
                      const cg_design *design, cg_steps *steps);

#endif
