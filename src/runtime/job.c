// What planning and explaining share: from a caller's problem to ranked choices.
#include "emit/step.h"
#include "runtime/context.h"

#include <stdlib.h>

// A forward convolution never needs more workspace than its own three tensors take.
static int64_t workspace_limit(const cg_job *job, const cg_facts *facts) {
    int64_t limit = job->options.workspace_limit;
    if (facts->max_buffer_bytes) limit = cg_min(limit, facts->max_buffer_bytes);
    if (job->normal.operation != CLGEMM_CONV_FORWARD || job->options.has_recipe) return limit;
    static const int slots[] = {CLGEMM_A, CLGEMM_B, CLGEMM_D};
    int64_t bytes = 0;
    for (int i = 0; i < CG_COUNT(slots); i++) {
        const cg_tensor *tensor = &job->normal.tensors[slots[i]];
        bytes = cg_sum(bytes, cg_bytes_of(tensor->type, cg_tensor_extent(tensor)));
    }
    return cg_min(limit, cg_max(bytes - 1, 0));
}

// Joined phases bring a table of arguments, for which a device may have no room.
static clgemm_status lower(cg_job *job) {
    cg_lowering *lowering = &job->lowering;
    CG_TRY(cg_lower_fastest(&job->request, &job->normal,
                            job->options.has_recipe ? &job->options.recipe : job->tuned, lowering));
    const cg_contraction *last = &lowering->items[cg_max(lowering->count - 1, 0)];
    if (!lowering->count || !last->phase_count || cg_phase_arguments_fit(job->request.facts, last))
        return CLGEMM_SUCCESS;
    free(lowering->items);
    return cg_lower(&job->normal, lowering);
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
                                .workspace_limit = workspace_limit(job, &context->device.facts)};
    return lower(job);
}

clgemm_status cg_job_select(const cg_job *job, int contraction, bool wants_winner,
                            cg_selection *selection) {
    const cg_contraction *item = &job->lowering.items[contraction];
    cg_request request = job->request;
    request.wants_winner = wants_winner;
    // A recipe speaks of the products, not of the fills beside them, nor of sums alone.
    bool is_product =
        item->axes[CG_M].length * item->axes[CG_N].length > 0 &&
        (contraction == cg_largest_contraction(&job->lowering) || item->axes[CG_K].length > 0);
    if (is_product && job->options.has_recipe) request.forced = &job->options.recipe;
    if (is_product) request.preferred = job->tuned;
    return cg_select(&request, item, selection);
}
