// One run of a miniature on the device, and the judgement of all that it wrote.
#ifndef CLGEMM_RUNTIME_SELF_CHECK_TRIAL_H
#define CLGEMM_RUNTIME_SELF_CHECK_TRIAL_H

#include "runtime/plan.h"
#include "runtime/self_check/known_inputs.h"

enum { CG_NO_CULPRIT = -1 };

// `plan` launches `steps`, which carry out the inputs' contraction. `culprit` gets the first step
// that was wrong, and the error message then says how.
clgemm_status cg_trial_run(const clgemm_plan *plan, const cg_steps *steps,
                           const cg_known_inputs *inputs, int *culprit);

#endif
