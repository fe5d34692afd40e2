// The public view of selection and source generation. It needs no device.
#include "methods/emit.h"
#include "runtime/job.h"

#include <math.h>
#include <stdlib.h>

// Twice what a recipe takes with every field at its longest.
enum { RECIPE_BYTES = 768 };

typedef struct {
    cg_recipe recipe;
    char *text;            // of the recipe; empty until it is asked for
    const char *rejection; // a literal
    bool suits_device;
    double nanoseconds;
    size_t workspace_bytes;
} ranked;

// Printing every recipe would take longer than ranking them did, so each is printed when it is
// first asked for. The room for the texts follows the items.
struct clgemm_ranking {
    cg_mutex lock, *printing; // the pointer lets a const ranking take the lock
    int count;
    ranked items[];
};

// A plan needs all of its products, so a recipe that one of them refuses is reported for that one.
static clgemm_status select_reported(const cg_job *job, bool wants_winner,
                                     cg_selection *selection) {
    int largest = cg_largest_task(&job->tasks);
    for (int i = 0; job->options.has_recipe && i < job->tasks.count; i++) {
        if (i == largest || cg_has_one_kernel(job->tasks.items[i].kind)) continue;
        CG_TRY(cg_job_select(job, i, wants_winner, selection));
        if (!selection->accepted) return CLGEMM_SUCCESS;
        cg_selection_free(selection);
    }
    return cg_job_select(job, largest, wants_winner, selection);
}

// On success the caller ends the job and frees the selection.
static clgemm_status select_largest(const clgemm_context *context, const clgemm_problem *problem,
                                    const clgemm_options *options, bool wants_winner, cg_job *job,
                                    cg_selection *selection) {
    CG_TRY(cg_job_begin(context, problem, options, job));
    clgemm_status status =
        job->tasks.count ? select_reported(job, wants_winner, selection)
                         : CG_FAIL(CLGEMM_UNSUPPORTED, "the problem is empty, so no kernel runs");
    if (status != CLGEMM_SUCCESS) cg_job_end(job);
    return status;
}

// What a plan takes besides its largest product.
typedef struct {
    double nanoseconds;
    int64_t workspace_bytes;
} other_tasks;

static clgemm_status add_other_task(const cg_job *job, int index, other_tasks *others) {
    cg_task *task = &job->tasks.items[index];
    if (cg_has_one_kernel(task->kind)) {
        const cg_task_list alone = {.count = 1, .items = task};
        double nanoseconds = 0;
        CG_TRY(cg_estimate(&job->request, &alone, HUGE_VAL, &nanoseconds));
        others->nanoseconds += nanoseconds;
        return CLGEMM_SUCCESS;
    }
    cg_selection selection;
    CG_TRY(cg_job_select(job, index, true, &selection));
    clgemm_status status = cg_selection_require(&selection);
    if (status == CLGEMM_SUCCESS) {
        const cg_choice *winner = selection.choices[0];
        int64_t bytes = cg_workspace_with(&job->tasks, index, winner->design.workspace.size);
        others->nanoseconds += winner->nanoseconds;
        others->workspace_bytes = cg_max(others->workspace_bytes, bytes);
    }
    cg_selection_free(&selection);
    return status;
}

// Each of them runs on the kernel that planning would choose for it.
static clgemm_status predict_other_tasks(const cg_job *job, other_tasks *others) {
    int largest = cg_largest_task(&job->tasks);
    for (int i = 0; i < job->tasks.count; i++)
        if (i != largest) CG_TRY(add_other_task(job, i, others));
    return CLGEMM_SUCCESS;
}

// An entry's time and workspace are those of the whole plan, temporaries included.
static void describe(const cg_task_list *tasks, const cg_selection *selection, other_tasks others,
                     clgemm_ranking *ranking) {
    cg_mutex_init(ranking->printing = &ranking->lock);
    ranking->count = selection->count;
    int largest = cg_largest_task(tasks);
    char *texts = (char *)&ranking->items[ranking->count];
    for (int i = 0; i < ranking->count; i++) {
        const cg_choice *choice = selection->choices[i];
        ranked *item = &ranking->items[i];
        *item =
            (ranked){.recipe = choice->rejection ? choice->entry->recipe : choice->design.recipe,
                     .text = texts + (size_t)i * RECIPE_BYTES,
                     .rejection = choice->rejection,
                     .suits_device = choice->entry->suits_device};
        item->text[0] = '\0';
        if (choice->rejection) continue;
        int64_t bytes = cg_workspace_with(tasks, largest, choice->design.workspace.size);
        item->nanoseconds = choice->nanoseconds + others.nanoseconds;
        item->workspace_bytes = (size_t)cg_max(bytes, others.workspace_bytes);
    }
}

static clgemm_status make_ranking(const cg_job *job, const cg_selection *selection,
                                  clgemm_ranking **ranking) {
    other_tasks others = {0};
    if (selection->accepted) CG_TRY(predict_other_tasks(job, &others));
    clgemm_ranking *made =
        malloc(sizeof *made + (size_t)selection->count * (sizeof(ranked) + RECIPE_BYTES));
    if (!made) return CG_NO_MEMORY();
    describe(&job->tasks, selection, others, made);
    *ranking = made;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_ranking_create(const clgemm_context *context, const clgemm_problem *problem,
                                    const clgemm_options *options, clgemm_ranking **ranking) {
    CG_REQUIRE(ranking);
    cg_job job;
    cg_selection selection;
    CG_TRY(select_largest(context, problem, options, false, &job, &selection));
    clgemm_status status = make_ranking(&job, &selection, ranking);
    cg_selection_free(&selection);
    cg_job_end(&job);
    return status;
}

void clgemm_ranking_destroy(clgemm_ranking *ranking) {
    if (ranking) cg_mutex_destroy(&ranking->lock);
    free(ranking);
}

static const ranked *item_at(const clgemm_ranking *ranking, int index) {
    static const ranked none;
    return ranking && index >= 0 && index < ranking->count ? &ranking->items[index] : &none;
}

int clgemm_ranking_count(const clgemm_ranking *ranking) { return ranking ? ranking->count : 0; }
const char *clgemm_ranking_entry(const clgemm_ranking *ranking, int index) {
    const ranked *item = item_at(ranking, index);
    return item->text ? item->recipe.entry : NULL;
}
const char *clgemm_ranking_recipe(const clgemm_ranking *ranking, int index) {
    const ranked *item = item_at(ranking, index);
    if (!item->text) return NULL;
    cg_text text = {.data = item->text, .capacity = RECIPE_BYTES, .is_fixed = true};
    cg_lock(ranking->printing);
    if (!item->text[0]) cg_recipe_print(&item->recipe, &text);
    cg_unlock(ranking->printing);
    return item->text;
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
    cg_steps steps;
    const cg_design *design = &selection->choices[0]->design;
    clgemm_status status =
        cg_emit(job->request.facts, job->tasks.items[cg_largest_task(&job->tasks)].contraction,
                design, &steps);
    if (status == CLGEMM_SUCCESS) {
        const cg_step *product = &steps.steps[steps.product];
        cg_text whole = {0};
        cg_text_add(&whole, "// recipe:");
        cg_recipe_print(&design->recipe, &whole);
        cg_text_format(&whole, "\n// build options: %s\n%s", product->options,
                       product->source.data);
        status = cg_text_deliver(&whole, text, capacity, length);
    }
    cg_steps_free(&steps);
    return status;
}

clgemm_status clgemm_source(const clgemm_context *context, const clgemm_problem *problem,
                            const clgemm_options *options, char *text, size_t capacity,
                            size_t *length) {
    cg_job job;
    cg_selection selection;
    CG_TRY(select_largest(context, problem, options, true, &job, &selection));
    clgemm_status status = deliver_source(&job, &selection, text, capacity, length);
    cg_selection_free(&selection);
    cg_job_end(&job);
    return status;
}

clgemm_status clgemm_recipe(const clgemm_context *context, const clgemm_problem *problem,
                            const clgemm_options *options, char *text, size_t capacity,
                            size_t *length) {
    cg_job job;
    cg_selection selection;
    CG_TRY(select_largest(context, problem, options, true, &job, &selection));
    clgemm_status status = cg_selection_require(&selection);
    if (status == CLGEMM_SUCCESS) {
        cg_text recipe = {0};
        cg_recipe_print(&selection.choices[0]->design.recipe, &recipe);
        status = cg_text_deliver(&recipe, text, capacity, length);
    }
    cg_selection_free(&selection);
    cg_job_end(&job);
    return status;
}
