// The public view of selection and source generation. It needs no device.
#include "runtime/context.h"

#include <stdlib.h>

typedef struct {
    cg_text entry, recipe;
    const char *rejection; // a literal
    bool suits_device;
    double nanoseconds;
    size_t workspace_bytes;
} ranked;

struct clgemm_ranking {
    int count;
    ranked items[];
};

// On success the caller frees the job's lowering and the selection.
static clgemm_status select_largest(const clgemm_context *context, const clgemm_problem *problem,
                                    const clgemm_options *options, cg_job *job,
                                    cg_selection *selection) {
    CG_TRY(cg_job_begin(context, problem, options, job));
    clgemm_status status =
        job->lowering.count
            ? cg_job_select(job, cg_largest_contraction(&job->lowering), selection)
            : CG_FAIL(CLGEMM_UNSUPPORTED, "the problem is empty, so no kernel runs");
    if (status != CLGEMM_SUCCESS) free(job->lowering.items);
    return status;
}

static clgemm_status describe(const cg_selection *selection, clgemm_ranking *ranking) {
    for (; ranking->count < selection->count; ranking->count++) {
        const cg_choice *choice = selection->choices[ranking->count];
        ranked *item = &ranking->items[ranking->count];
        *item = (ranked){.rejection = choice->rejection,
                         .suits_device = choice->entry->suits_device,
                         .nanoseconds = choice->nanoseconds,
                         .workspace_bytes =
                             choice->rejection ? 0 : (size_t)choice->design.workspace.size};
        cg_text_add(&item->entry, choice->entry->recipe.entry);
        cg_recipe_print(&choice->design.recipe, &item->recipe);
    }
    for (int i = 0; i < ranking->count; i++)
        if (ranking->items[i].entry.failed || ranking->items[i].recipe.failed)
            return CG_NO_MEMORY();
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_ranking_create(const clgemm_context *context, const clgemm_problem *problem,
                                    const clgemm_options *options, clgemm_ranking **ranking) {
    CG_REQUIRE(ranking);
    cg_job job;
    cg_selection selection;
    CG_TRY(select_largest(context, problem, options, &job, &selection));
    clgemm_ranking *made = calloc(1, sizeof *made + (size_t)selection.count * sizeof(ranked));
    clgemm_status status = made ? describe(&selection, made) : CG_NO_MEMORY();
    cg_selection_free(&selection);
    free(job.lowering.items);
    if (status == CLGEMM_SUCCESS)
        *ranking = made;
    else
        clgemm_ranking_destroy(made);
    return status;
}

void clgemm_ranking_destroy(clgemm_ranking *ranking) {
    for (int i = 0; ranking && i < ranking->count; i++) {
        cg_text_free(&ranking->items[i].entry);
        cg_text_free(&ranking->items[i].recipe);
    }
    free(ranking);
}

static const ranked *item_at(const clgemm_ranking *ranking, int index) {
    static const ranked none;
    return ranking && index >= 0 && index < ranking->count ? &ranking->items[index] : &none;
}

int clgemm_ranking_count(const clgemm_ranking *ranking) { return ranking ? ranking->count : 0; }
const char *clgemm_ranking_entry(const clgemm_ranking *ranking, int index) {
    return item_at(ranking, index)->entry.data;
}
const char *clgemm_ranking_recipe(const clgemm_ranking *ranking, int index) {
    return item_at(ranking, index)->recipe.data;
}
const char *clgemm_ranking_rejection(const clgemm_ranking *ranking, int index) {
    return item_at(ranking, index)->rejection;
}
bool clgemm_ranking_suits_device(const clgemm_ranking *ranking, int index) {
    return item_at(ranking, index)->suits_device;
}
double clgemm_ranking_nanoseconds(const clgemm_ranking *ranking, int index) {
    return item_at(ranking, index)->nanoseconds;
}
size_t clgemm_ranking_workspace_size(const clgemm_ranking *ranking, int index) {
    return item_at(ranking, index)->workspace_bytes;
}

static clgemm_status deliver_source(const cg_job *job, const cg_selection *selection, char *text,
                                    size_t capacity, size_t *length) {
    CG_TRY(cg_selection_require(selection));
    cg_steps *steps = malloc(sizeof *steps);
    if (!steps) return CG_NO_MEMORY();
    const cg_design *design = &selection->choices[0]->design;
    clgemm_status status =
        cg_emit(job->request.facts, &job->lowering.items[cg_largest_contraction(&job->lowering)],
                design, steps);
    if (status == CLGEMM_SUCCESS) {
        const cg_step *product = &steps->steps[steps->product];
        cg_text whole = {0};
        cg_text_add(&whole, "// recipe:");
        cg_recipe_print(&design->recipe, &whole);
        cg_text_format(&whole, "\n// build options: %s\n%s", product->options,
                       product->source.data);
        status = cg_text_deliver(&whole, text, capacity, length);
    }
    cg_steps_free(steps);
    free(steps);
    return status;
}

clgemm_status clgemm_source(const clgemm_context *context, const clgemm_problem *problem,
                            const clgemm_options *options, char *text, size_t capacity,
                            size_t *length) {
    cg_job job;
    cg_selection selection;
    CG_TRY(select_largest(context, problem, options, &job, &selection));
    clgemm_status status = deliver_source(&job, &selection, text, capacity, length);
    cg_selection_free(&selection);
    free(job.lowering.items);
    return status;
}
