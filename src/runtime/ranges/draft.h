// A draft is planning without the search and without the text: it lowers the problem at some sizes,
// designs it with a given recipe, and emits its steps with their sources only hashed. Steps whose
// digests agree have the same program, so a draft shows whether compiled kernels serve those sizes,
// and gives their arguments. It reuses its memory, so that a call can make one.
#ifndef CLGEMM_RUNTIME_RANGES_DRAFT_H
#define CLGEMM_RUNTIME_RANGES_DRAFT_H

#include "runtime/job.h"
#include "runtime/ranges/grid.h"
#include "runtime/ranges/script.h"

enum { CG_MAX_DRAFT_KERNELS = 32 };

typedef struct {
    cg_kernel_name name;
    int launch;     // the first of the plan's that runs it
    cg_paths paths; // that it takes, if the draft `finds_paths`
} cg_draft_kernel;

// It must not be moved.
typedef struct {
    cg_job job; // at the sizes in hand
    cg_steps steps;
    bool finds_paths;
    clgemm_plan
        *plan; // NULL, or one whose needs follow the sizes, and for which a script is written

    // What the last recipe gave.
    int kernel_count;
    cg_draft_kernel kernels[CG_MAX_DRAFT_KERNELS];
    int launch_count;
    int64_t workspace_bytes;
    cg_text script;
} cg_draft;

// Takes the options and limits of `most`, the job of the greatest sizes.
void cg_draft_init(const cg_job *most, cg_draft *draft);
void cg_draft_free(cg_draft *draft);
// Lowers job.normal in its operation's usual form, or in `pieces` unless those are zeros.
clgemm_status cg_draft_lower(cg_draft *draft, const int *pieces);
// The design that a whole recipe gives a task. `*design` becomes NULL for a copy.
clgemm_status cg_draft_design(const cg_draft *draft, int index, const cg_recipe *recipe,
                              cg_design **design);
// Lowers, designs and emits. It is CLGEMM_UNSUPPORTED if the recipe cannot run these sizes.
clgemm_status cg_draft_write(cg_draft *draft, const cg_recipe *recipe);

#endif
