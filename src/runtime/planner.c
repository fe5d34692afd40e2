// Makes plans: for each task, walks down the ranking until a kernel builds and proves right.
#include "runtime/planner.h"

#include "base/process.h"
#include "emit/reach.h"
#include "methods/emit.h"
#include "runtime/plan.h"
#include "runtime/self_check/self_check.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static clgemm_status build_and_check(cg_suspect suspect, const cg_task_list *tasks,
                                     clgemm_self_check which, clgemm_plan *plan) {
    clgemm_context *context = suspect.context;
    cg_hash *keys = calloc((size_t)suspect.steps->count, sizeof *keys);
    if (!keys) return CG_NO_MEMORY();
    suspect.keys = keys;
    suspect.caution.ignores_checks = which == CLGEMM_CHECK_NONE;
    const cg_task_steps work = {suspect.original.task, tasks->temporaries, suspect.original.design,
                                suspect.steps, suspect.caution};
    clgemm_status status =
        cg_plan_add_launches(plan, &context->programs, &context->device, &work, keys);
    if (status == CLGEMM_SUCCESS) status = cg_self_check(which, &suspect);
    free(keys);
    return status;
}

// Adds all the launches of the suspect's task, or none.
static clgemm_status add_checked(cg_suspect suspect, const cg_task_list *tasks,
                                 clgemm_self_check which, clgemm_plan *plan) {
    const cg_facts *facts = &suspect.context->device.facts;
    const cg_contraction *contraction = suspect.original.task->contraction;
    const cg_design *design = suspect.original.design;
    int before = plan->launch_count;
    cg_steps steps = {0};
    suspect.steps = &steps;
    clgemm_status status = cg_emit_task(facts, suspect.original.task, design, &steps);
    if (status == CLGEMM_SUCCESS) status = build_and_check(suspect, tasks, which, plan);
    if (status == CLGEMM_SUCCESS)
        plan->reach =
            cg_min(plan->reach, cg_reach(facts, contraction, design ? design->workspace.size : 0));
    else
        cg_plan_drop_launches(plan, before);
    cg_steps_free(&steps);
    return status;
}

// No other kernel copies, so this one is tried even if it once failed by what may be an accident.
static clgemm_status add_copy(clgemm_context *context, const cg_task_list *tasks, int index,
                              clgemm_self_check which, clgemm_plan *plan) {
    cg_suspect suspect = {context, {&tasks->items[index], NULL}, .caution.insists_since = cg_now()};
    return add_checked(suspect, tasks, which, plan);
}

// An output's buffer must be readable if a task adds to it atomically, or takes it as an input.
static void note_reads(const cg_task *task, const cg_design *design, clgemm_plan *plan) {
    for (int slot = 0; slot < task->operand_count; slot++) {
        const cg_operand *operand = &task->operands[slot];
        cg_need *need = operand->type ? cg_plan_need(plan, operand->role) : NULL;
        bool is_added_to = slot == CLGEMM_D && design && design->recipe.finish == CG_FINISH_ATOMIC;
        if (need && (!cg_is_output(slot) || is_added_to)) need->is_read = true;
    }
}

static clgemm_status add_design(clgemm_context *context, const cg_job *job, int index,
                                const cg_design *design, cg_caution caution, clgemm_plan *plan) {
    const cg_task *task = &job->tasks.items[index];
    cg_suspect suspect = {context, {task, design}, .caution = caution};
    clgemm_status status =
        add_checked(suspect, &job->tasks, (clgemm_self_check)job->options.self_check, plan);
    if (status != CLGEMM_SUCCESS) {
        cg_error_prefix("entry %s", design->recipe.entry);
        return status;
    }
    cg_plan_reserve(plan, cg_workspace_with(&job->tasks, index, design->workspace.size));
    note_reads(task, design, plan);
    plan->scalars_are_fixed |= !task->has_own_scalars && cg_is_all_integer(task->contraction);
    if (index == cg_largest_task(&job->tasks)) cg_recipe_print(&design->recipe, &plan->recipe);
    return CLGEMM_SUCCESS;
}

clgemm_status cg_plan_add_design(clgemm_context *context, const cg_job *job, int index,
                                 const cg_design *design, cg_caution caution, clgemm_plan *plan) {
    if (design) return add_design(context, job, index, design, caution, plan);
    note_reads(&job->tasks.items[index], NULL, plan);
    return add_copy(context, &job->tasks, index, (clgemm_self_check)job->options.self_check, plan);
}

// Walks down the ranking. If nothing works, walks it again and retries the kernels whose earlier
// failure may have been an accident. The first failure is the one to report: a kernel that faults
// can leave the driver unable to build any other.
static clgemm_status add_runner_up(clgemm_context *context, const cg_job *job, int index,
                                   const cg_selection *selection, int64_t start,
                                   clgemm_plan *plan) {
    cg_saved_error first;
    cg_error_save(&first);
    clgemm_status status = CLGEMM_BUILD_FAILED;
    for (int turn = 1; turn < 2 * selection->accepted; turn++) {
        int rank = turn % selection->accepted;
        cg_caution caution = {.insists_since = turn < selection->accepted ? 0 : start};
        status = add_design(context, job, index, &selection->choices[rank]->design, caution, plan);
        if (status == CLGEMM_SUCCESS && rank > 0 && !plan->fallback.data)
            cg_text_add(&plan->fallback, first.message);
        if (status == CLGEMM_SUCCESS || status == CLGEMM_OUT_OF_MEMORY) return status;
    }
    const cg_facts *facts = &context->device.facts;
    if (selection->accepted == 1) return status;
    cg_error_restore(&first);
    cg_error_prefix("no kernel for this problem works on %s with driver %s", facts->name,
                    facts->driver);
    return status;
}

static clgemm_status add_first_that_works(clgemm_context *context, const cg_job *job, int index,
                                          cg_selection *selection, clgemm_plan *plan) {
    CG_TRY(cg_selection_require(selection));
    int64_t start = cg_now();
    cg_caution caution = {.insists_since = job->options.allows_fallback ? 0 : start};
    clgemm_status status =
        add_design(context, job, index, &selection->choices[0]->design, caution, plan);
    if (status == CLGEMM_SUCCESS || status == CLGEMM_OUT_OF_MEMORY || !job->options.allows_fallback)
        return status;
    // Only now are the other entries worth ranking.
    cg_selection_free(selection);
    CG_TRY(cg_job_select(job, index, false, selection));
    return add_runner_up(context, job, index, selection, start, plan);
}

static clgemm_status add_task(clgemm_context *context, const cg_job *job, int index,
                              clgemm_plan *plan) {
    if (cg_has_one_kernel(job->tasks.items[index].kind))
        return cg_plan_add_design(context, job, index, NULL, (cg_caution){0}, plan);
    cg_selection selection;
    CG_TRY(cg_job_select(job, index, true, &selection));
    clgemm_status status = add_first_that_works(context, job, index, &selection, plan);
    cg_selection_free(&selection);
    return status;
}

// A kernel is built to reach as far as its own operands. Those of a subproblem may lie further into
// a buffer than that.
static clgemm_status check_reach(const cg_job *job, const clgemm_plan *plan) {
    bool has_subproblems = false;
    for (int i = 0; i < job->tasks.count; i++)
        has_subproblems |= job->tasks.items[i].source.problem != &job->normal;
    for (int i = 0; has_subproblems && i < plan->need_count; i++) {
        const cg_need *need = &plan->needs[i];
        if (need->bytes > (uint64_t)plan->reach)
            return CG_FAIL(CLGEMM_UNSUPPORTED,
                           "%s has %zu bytes, but this plan's kernels can address only %" PRId64,
                           clgemm_role_name((clgemm_role)need->role), need->bytes, plan->reach);
    }
    return CLGEMM_SUCCESS;
}

static void log_plan(const cg_job *job, const clgemm_plan *plan) {
    cg_text line = {0};
    cg_text_add(&line, "clgemm: problem=\"");
    cg_problem_print(&job->normal, &line);
    cg_text_format(&line, "\" recipe=\"%s\" workspace=%zu", clgemm_plan_recipe(plan),
                   plan->workspace_bytes);
    for (int i = 0; i < job->tasks.temporary_count; i++) {
        const cg_temporary *temporary = &job->tasks.temporaries[i];
        cg_text_format(&line, " temporary=\"%s: %" PRId64 " bytes at %" PRId64 ", tasks %d to %d\"",
                       temporary->name, temporary->bytes, temporary->offset, temporary->first,
                       temporary->last);
    }
    const char *fallback = clgemm_plan_fallback(plan);
    if (fallback)
        cg_text_format(&line, " fallback=\"%.*s\"", (int)strcspn(fallback, "\n\""), fallback);
    if (!line.failed) fprintf(stderr, "%s\n", line.data);
    cg_text_free(&line);
}

static clgemm_status fill_plan(clgemm_context *context, const cg_job *job, clgemm_plan *plan) {
    for (int i = 0; i < job->tasks.count; i++) CG_TRY(add_task(context, job, i, plan));
    CG_TRY(check_reach(job, plan));
    CG_TRY(cg_text_status(&plan->recipe));
    CG_TRY(cg_text_status(&plan->fallback));
    plan->workspace_limit = job->request.workspace_limit;
    if (context->verbose) log_plan(job, plan);
    return CLGEMM_SUCCESS;
}

static clgemm_status hand_over(clgemm_status status, clgemm_plan *made, clgemm_plan **plan) {
    if (status == CLGEMM_SUCCESS)
        *plan = made;
    else
        clgemm_plan_destroy(made);
    return status;
}

clgemm_status cg_plan_job(clgemm_context *context, const cg_job *job, clgemm_plan **plan) {
    clgemm_plan *made = NULL;
    const cg_task *first = job->tasks.count ? job->tasks.items : NULL;
    CG_TRY(cg_plan_begin(&context->device, &job->normal, first, false, &made));
    made->threads = job->options.threads;
    return hand_over(fill_plan(context, job, made), made, plan);
}

clgemm_status clgemm_plan_create(clgemm_context *context, const clgemm_problem *problem,
                                 const clgemm_options *options, clgemm_plan **plan) {
    CG_REQUIRE(plan);
    cg_job job;
    CG_TRY(cg_job_begin(context, problem, options, &job));
    clgemm_status status = cg_plan_job(context, &job, plan);
    cg_job_end(&job);
    return status;
}

clgemm_status cg_plan_copy(clgemm_context *context, const clgemm_problem *normal,
                           const cg_task_list *tasks, clgemm_plan **plan) {
    clgemm_plan *made = NULL;
    CG_TRY(
        cg_plan_begin(&context->device, normal, tasks->count ? tasks->items : NULL, true, &made));
    clgemm_self_check which = (clgemm_self_check)context->defaults.self_check;
    return hand_over(tasks->count ? add_copy(context, tasks, 0, which, made) : CLGEMM_SUCCESS, made,
                     plan);
}
