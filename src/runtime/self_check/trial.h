// One run of a miniature on the device, and the judgement of all that it wrote.
#ifndef CLGEMM_RUNTIME_SELF_CHECK_TRIAL_H
#define CLGEMM_RUNTIME_SELF_CHECK_TRIAL_H

#include "runtime/context.h"
#include "runtime/plan.h"
#include "runtime/self_check/known_inputs.h"
#include "runtime/self_check/miniature.h"

// What a self-check is asked about.
typedef struct {
    clgemm_context *context;
    cg_original original;
    cg_caution caution;
    const cg_steps *steps; // whose programs are built
    const cg_hash *keys;   // of those programs
} cg_suspect;

enum { CG_NO_CULPRIT = -1 };

// `plan` launches `steps`, which carry out the inputs' contraction. `culprit` gets the first step
// that was wrong, and the error message then says how.
clgemm_status cg_trial_run(const clgemm_plan *plan, const cg_steps *steps,
                           const cg_known_inputs *inputs, int *culprit);

#endif
