#include "runtime/ranges/witnesses.h"

#include "base/process.h"
#include "base/threads.h"
#include "runtime/planner.h"

#include <stdlib.h>

typedef struct {
    const cg_witness *witness;
    clgemm_plan *plan;
    int kernel_count;
    cg_draft_kernel kernels[CG_MAX_DRAFT_KERNELS];
} testimony;

typedef struct {
    clgemm_context *context;
    const cg_job *most;
    const cg_scheme *scheme;
    cg_caution caution;
    testimony *testimonies;
} hearing;

static clgemm_status build_tasks(const hearing *h, cg_draft *draft, testimony *t) {
    const cg_job *job = &draft->job;
    const cg_recipe *recipe = t->witness->recipe;
    CG_TRY(
        cg_grid_resize(&h->scheme->grid, &h->scheme->most, &t->witness->sizes, &draft->job.normal));
    CG_TRY(cg_draft_write(draft, recipe));
    t->kernel_count = draft->kernel_count;
    memcpy(t->kernels, draft->kernels, sizeof t->kernels);
    CG_TRY(cg_plan_begin(&h->context->device, &job->normal, job->tasks.items, false, &t->plan));
    for (int i = 0; i < job->tasks.count; i++) {
        cg_design room;
        cg_design *design = &room;
        CG_TRY(cg_draft_design(draft, i, recipe, &design));
        CG_TRY(cg_plan_add_design(h->context, job, i, design, h->caution, t->plan));
    }
    return cg_text_status(&t->plan->recipe);
}

static clgemm_status build_witness(void *subject, int index) {
    const hearing *h = subject;
    cg_draft *draft = malloc(sizeof *draft);
    if (!draft) return CG_NO_MEMORY();
    cg_draft_init(h->most, draft);
    clgemm_status status = build_tasks(h, draft, &h->testimonies[index]);
    cg_draft_free(draft);
    free(draft);
    return status;
}

// The witness's plan gives up those of its kernels that the scheme still lacks.
static void take_kernels(testimony *t, cg_scheme *scheme) {
    for (const cg_draft_kernel *used = t->kernels; used < t->kernels + t->kernel_count; used++) {
        cl_kernel *place = &scheme->kernels.built[cg_kernel_index(&scheme->kernels, used->name)];
        if (*place) continue;
        *place = t->plan->launches[used->launch].kernel;
        t->plan->launches[used->launch].kernel = NULL;
    }
    clgemm_plan *plan = scheme->draft.plan;
    for (int i = 0; i < plan->need_count; i++) plan->needs[i].is_read |= t->plan->needs[i].is_read;
    plan->reach = cg_min(plan->reach, t->plan->reach);
    plan->scalars_are_fixed |= t->plan->scalars_are_fixed;
}

clgemm_status cg_build_witnesses(clgemm_context *context, const cg_job *most, cg_scheme *scheme,
                                 clgemm_plan **first, const cg_recipe **culprit) {
    int count = scheme->witness_count;
    hearing h = {context,
                 most,
                 scheme,
                 {.insists_since = most->options.allows_fallback ? 0 : cg_now()},
                 calloc((size_t)count, sizeof(testimony))};
    if (!h.testimonies) return CG_NO_MEMORY();
    // Those that compile come first, so that no thread waits for another's program meanwhile.
    testimony *next = h.testimonies;
    for (int compiles = 1; compiles >= 0; compiles--)
        for (int i = 0; i < count; i++)
            if (scheme->witnesses[i].has_new_kernel == compiles)
                next++->witness = &scheme->witnesses[i];
    int failed = 0;
    clgemm_status status = cg_in_parallel(most->options.threads, count, build_witness, &h, &failed);
    if (status != CLGEMM_SUCCESS) *culprit = h.testimonies[failed].witness->recipe;
    for (int i = 0; i < count; i++) {
        if (status == CLGEMM_SUCCESS) take_kernels(&h.testimonies[i], scheme);
        if (status == CLGEMM_SUCCESS && i == 0)
            *first = h.testimonies[i].plan;
        else
            clgemm_plan_destroy(h.testimonies[i].plan);
    }
    free(h.testimonies);
    return status;
}

void cg_release_kernels(cg_kernel_set *kernels) {
    for (int i = 0; i < kernels->count; i++)
        if (kernels->built[i]) clReleaseKernel(kernels->built[i]);
}
