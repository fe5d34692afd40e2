#include "runtime/job.h"

#include "ops/lower.h"
#include "ops/operation.h"
#include "parts/arguments.h"
#include "select/form.h"

#include <inttypes.h>

static int64_t workspace_limit(const cg_job *job, const cg_facts *facts) {
    const cg_operation *operation = cg_operation_of(&job->normal);
    int64_t limit = job->options.workspace_limit;
    if (facts->max_buffer_bytes) limit = cg_min(limit, facts->max_buffer_bytes);
    if (!operation->most_workspace || job->options.has_recipe) return limit;
    return cg_min(limit, operation->most_workspace(&job->normal));
}

static int64_t conversion_limit(const cg_job *job) {
    enum { SPARE_BYTES = 64 << 20 };
    const cg_tensor *tensors = job->normal.tensors;
    if (job->options.has_recipe && cg_converts_or_transposes(&job->options.recipe)) return CG_HUGE;
    return cg_sum(SPARE_BYTES,
                  cg_sum(cg_tensor_bytes(&tensors[CLGEMM_A]), cg_tensor_bytes(&tensors[CLGEMM_B])));
}

static clgemm_status lower(cg_job *job) {
    const cg_request *request = &job->request;
    cg_task_list *tasks = &job->tasks;
    const cg_recipe *recipe = job->options.has_recipe ? &job->options.recipe : job->tuned;
    CG_TRY(cg_lower_fastest(request, &job->normal, recipe, tasks));
    // A tuned recipe is only a preference, and may have been tuned with more workspace.
    if (job->tuned && tasks->temporary_bytes > request->workspace_limit) {
        cg_tasks_free(tasks);
        CG_TRY(cg_lower_fastest(request, &job->normal, NULL, tasks));
    }
    // Joined phases bring a table of arguments, for which a device may have no room.
    const cg_contraction *joint = cg_joined_phases(tasks);
    if (!joint || cg_phase_arguments_fit(request->facts, joint)) return CLGEMM_SUCCESS;
    cg_tasks_free(tasks);
    return cg_lower(cg_operation_of(&job->normal)->lower_unjoined, &job->normal, tasks);
}

clgemm_status cg_job_begin(const clgemm_context *context, const clgemm_problem *problem,
                           const clgemm_options *options, cg_job *job) {
    if (!context || !problem) return CG_INVALID("the %s is NULL", context ? "problem" : "context");
    CG_TRY(cg_problem_resolve(problem, &job->normal));
    job->options = options ? options->plan : context->defaults;
    if (!job->options.has_recipe) {
        job->options.has_recipe = context->defaults.has_recipe;
        job->options.recipe = context->defaults.recipe;
    }
    if (!job->options.self_check) job->options.self_check = context->defaults.self_check;
    job->tuned = job->options.has_recipe ? NULL : cg_catalog_tuned(&context->catalog, &job->normal);
    job->request = (cg_request){.facts = &context->device.facts,
                                .catalog = &context->catalog,
                                .workspace_limit = workspace_limit(job, &context->device.facts),
                                .conversion_limit = conversion_limit(job)};
    return lower(job);
}

void cg_job_end(cg_job *job) { cg_tasks_free(&job->tasks); }

// A recipe applies to the products, and not to a fill beside them or to row and column sums alone.
static bool is_product(const cg_task_list *tasks, int index) {
    const cg_axis *axes = tasks->items[index].contraction->axes;
    if (tasks->items[index].kind != CG_TASK_CONTRACTION) return true;
    return axes[CG_M].length * axes[CG_N].length > 0 &&
           (axes[CG_K].length > 0 || index == cg_largest_task(tasks));
}

clgemm_status cg_job_select(const cg_job *job, int index, bool wants_winner,
                            cg_selection *selection) {
    const cg_task *task = &job->tasks.items[index];
    cg_request request = job->request;
    if (job->tasks.temporary_bytes > request.workspace_limit)
        return CG_FAIL(CLGEMM_UNSUPPORTED,
                       "the temporaries need %" PRId64
                       " bytes of workspace, more than the limit of %" PRId64,
                       job->tasks.temporary_bytes, request.workspace_limit);
    request.workspace_limit -= task->workspace_start;
    request.task = task->kind;
    request.wants_winner = wants_winner;
    if (is_product(&job->tasks, index)) {
        request.forced = job->options.has_recipe ? &job->options.recipe : NULL;
        request.preferred = job->tuned;
    }
    CG_TRY(cg_select(&request, task->contraction, selection));
    for (int i = 0; i < selection->accepted; i++) {
        cg_recipe *recipe = &selection->choices[i]->design.recipe;
        memcpy(recipe->pieces, job->tasks.pieces, sizeof recipe->pieces);
        recipe->relayout = job->tasks.is_relaid ? CG_YES : 0;
    }
    return CLGEMM_SUCCESS;
}
