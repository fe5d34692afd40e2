#include "runtime/ranges/draft.h"

#include "design/rewrite.h"
#include "emit/reach.h"
#include "methods/emit.h"
#include "ops/operation.h"
#include "parts/arguments.h"
#include "runtime/self_check/paths.h"

void cg_draft_init(const cg_job *most, cg_draft *draft) {
    *draft = (cg_draft){.job = {.options = most->options, .request = most->request},
                        .steps = {.is_draft = true}};
}

void cg_draft_free(cg_draft *draft) {
    cg_tasks_free(&draft->job.tasks);
    cg_steps_free(&draft->steps);
    cg_text_free(&draft->script);
}

clgemm_status cg_draft_lower(cg_draft *draft, const int *pieces) {
    const clgemm_problem *normal = &draft->job.normal;
    const cg_operation *operation = cg_operation_of(normal);
    cg_task_list *tasks = &draft->job.tasks;
    cg_tasks_reset(tasks);
    CG_TRY(pieces[0] ? operation->lower_in_pieces(normal, pieces, tasks)
                     : operation->lower(normal, tasks));
    cg_tasks_set_source(tasks, 0, normal, operation->lower);
    // Joined phases bring a table of arguments, for which a device may have no room.
    const cg_contraction *joint = cg_joined_phases(tasks);
    if (joint && !cg_phase_arguments_fit(draft->job.request.facts, joint)) {
        cg_tasks_reset(tasks);
        CG_TRY(operation->lower_unjoined(normal, tasks));
        cg_tasks_set_source(tasks, 0, normal, operation->lower_unjoined);
    }
    cg_place_temporaries(tasks);
    return CLGEMM_SUCCESS;
}

// These sizes may leave a product nothing to split. Its program then stays the same if it can.
static const char *design_product(const cg_facts *facts, const cg_task *task, cg_recipe recipe,
                                  cg_design *design) {
    const char *reason = cg_design_task(facts, task, &recipe, design);
    if (!reason && recipe.split > 1 && recipe.finish && !cg_is_split(design)) {
        recipe.split = 1;
        reason = cg_design_task(facts, task, &recipe, design);
    }
    if (!reason && !cg_is_split(design) && !task->contraction->scatters) design->recipe.finish = 0;
    return reason;
}

clgemm_status cg_draft_design(const cg_draft *draft, int index, const cg_recipe *recipe,
                              cg_design **design) {
    const cg_facts *facts = draft->job.request.facts;
    const cg_task *task = &draft->job.tasks.items[index];
    if (task->kind == CG_TASK_COPY) {
        *design = NULL;
        return CLGEMM_SUCCESS;
    }
    const char *reason = task->kind == CG_TASK_CONTRACTION
                             ? design_product(facts, task, *recipe, *design)
                             : cg_design_task(facts, task, recipe, *design);
    return reason ? CG_FAIL(CLGEMM_UNSUPPORTED, "entry %s: %s", recipe->entry, reason)
                  : CLGEMM_SUCCESS;
}

static cg_paths paths_of(const cg_task *task, const cg_design *design) {
    cg_contraction seen = *task->contraction;
    cg_see_as(&design->recipe, &seen);
    return cg_paths_of_product(&seen, design);
}

static clgemm_status note_kernel(cg_draft *draft, cg_kernel_name name, cg_paths paths) {
    int at = 0;
    while (at < draft->kernel_count && !cg_same_kernel(draft->kernels[at].name, name)) at++;
    if (at == CG_MAX_DRAFT_KERNELS)
        return CG_FAIL(CLGEMM_UNSUPPORTED, "one call would need more than %d kernels", at);
    if (at == draft->kernel_count)
        draft->kernels[draft->kernel_count++] = (cg_draft_kernel){name, draft->launch_count, 0};
    draft->kernels[at].paths |= paths;
    draft->launch_count++;
    return CLGEMM_SUCCESS;
}

// A kernel is built to reach as far as its own operands, and a piece may lie further into a buffer.
static clgemm_status check_reach(const cg_job *job, const cg_task *task, int64_t workspace_bytes) {
    int64_t reach = cg_reach(job->request.facts, task->contraction, workspace_bytes);
    for (int slot = 0; job->tasks.pieces[0] && slot < CG_TENSOR_SLOTS; slot++)
        if (job->normal.tensors[slot].type && cg_tensor_bytes(&job->normal.tensors[slot]) > reach)
            return CG_FAIL(CLGEMM_UNSUPPORTED, "%s is larger than a piece's kernels can address",
                           cg_slot_name(slot));
    return CLGEMM_SUCCESS;
}

static clgemm_status write_task(cg_draft *draft, int index, const cg_recipe *recipe) {
    const cg_task_list *tasks = &draft->job.tasks;
    cg_steps *steps = &draft->steps;
    cg_design room;
    cg_design *design = &room;
    CG_TRY(cg_draft_design(draft, index, recipe, &design));
    const cg_task_steps work = {&tasks->items[index], tasks->temporaries, design, steps, {0}};
    int64_t scratch_bytes = design ? design->workspace.size : 0;
    CG_TRY(check_reach(&draft->job, work.task, scratch_bytes));
    cg_steps_reset(steps);
    CG_TRY(cg_emit_task(draft->job.request.facts, work.task, design, steps));
    draft->workspace_bytes =
        cg_max(draft->workspace_bytes, cg_workspace_with(tasks, index, scratch_bytes));
    for (int i = 0; i < steps->count; i++) {
        const cg_step *step = &steps->steps[i];
        const cg_kernel_name name = {cg_step_digest(step), step->kernel};
        bool has_paths = draft->finds_paths && design && i == steps->product;
        CG_TRY(note_kernel(draft, name, has_paths ? paths_of(work.task, design) : 0));
        if (draft->plan) CG_TRY(cg_script_add(&draft->script, draft->plan, &work, step, name));
    }
    return CLGEMM_SUCCESS;
}

clgemm_status cg_draft_write(cg_draft *draft, const cg_recipe *recipe) {
    draft->kernel_count = draft->launch_count = 0;
    draft->workspace_bytes = 0;
    CG_TRY(cg_draft_lower(draft, recipe->pieces));
    if (draft->plan) cg_script_begin(&draft->script, draft->plan, &draft->job.normal);
    for (int i = 0; i < draft->job.tasks.count; i++) CG_TRY(write_task(draft, i, recipe));
    if (draft->workspace_bytes > draft->job.request.workspace_limit)
        return CG_FAIL(CLGEMM_UNSUPPORTED, "entry %s needs more workspace than the limit",
                       recipe->entry);
    return CLGEMM_SUCCESS;
}
