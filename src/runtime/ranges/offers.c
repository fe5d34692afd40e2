#include "runtime/ranges/offers.h"

#include "parts/split_k.h"

#include <stdlib.h>

enum { MAX_CANDIDATES = 64 };

// An offer this much slower than the best is not worth drafting.
static const double hopeless = 3;
// The code that splits k takes registers even where it is not used.
static const double one_part_penalty = 1.02;
// The least sizes are those of decoding, which the selector's first choice is tuned and tested for.
// Another kernel that is predicted to be as fast often is not.
static const double decoding_penalty = 1.15;

typedef struct {
    const cg_demand *demand;
    cg_draft *draft;
    cg_offers *offers;
    int candidate_count;
    cg_recipe candidates[MAX_CANDIDATES]; // with what depends on the sizes left open
    clgemm_problem low, top;              // of the cell in hand
} gathering;

static bool is_barred(const cg_demand *demand, const cg_recipe *recipe) {
    for (int i = 0; i < demand->barred_count; i++)
        if (strcmp(demand->barred[i], recipe->entry) == 0) return true;
    return false;
}

// The best that the selector finds for the draft's tasks, under the options of its job.
static clgemm_status select_offer(const cg_demand *demand, const cg_job *job, cg_offer *offer) {
    cg_selection selection;
    CG_TRY(cg_job_select(job, cg_largest_task(&job->tasks), !demand->barred_count, &selection));
    clgemm_status status = cg_selection_require(&selection);
    int rank = 0;
    while (rank < selection.accepted && is_barred(demand, &selection.choices[rank]->design.recipe))
        rank++;
    if (rank < selection.accepted)
        *offer =
            (cg_offer){selection.choices[rank]->design.recipe,
                       selection.choices[rank]->nanoseconds * cg_whole_over_piece(&job->tasks)};
    else if (status == CLGEMM_SUCCESS)
        status = CG_FAIL(CLGEMM_UNSUPPORTED, "every entry that can run the problem has failed");
    cg_selection_free(&selection);
    return status;
}

clgemm_status cg_exact_offer(const cg_demand *demand, cg_draft *draft, const cg_sizes *sizes,
                             cg_offer *offer) {
    cg_job *job = &draft->job;
    CG_TRY(cg_grid_resize(demand->grid, demand->most, sizes, &job->normal));
    const clgemm_options options = {.plan = *demand->options};
    cg_job exact;
    CG_TRY(cg_job_begin(demand->context, &job->normal, &options, &exact));
    clgemm_status status = cg_draft_lower(draft, exact.tasks.pieces);
    job->options = exact.options;
    job->tuned = exact.tuned;
    cg_job_end(&exact);
    CG_TRY(status);
    return select_offer(demand, job, offer);
}

// Stream-K's workspace and program follow what is left for the last wave, which the corners of a
// cell do not show. So the schedule is left open only if every size is tried.
static int splitting_schedule(const cg_demand *demand, const cg_recipe *recipe) {
    if (demand->tries_every_size) return 0;
    return recipe->method->usual.schedule ? recipe->method->usual.schedule : CG_SCHEDULE_GRID;
}

// Opens the fields that are not compiled in, unless the caller has forced them.
static void add_candidate(gathering *g, cg_recipe recipe) {
    static const cg_recipe open = {0};
    const cg_plan_options *options = g->demand->options;
    const cg_recipe *forced = options->has_recipe ? &options->recipe : &open;
    recipe.launches = forced->launches;
    if (recipe.split > 1) recipe.split = forced->split;
    if (recipe.finish)
        recipe.schedule =
            forced->schedule ? forced->schedule : splitting_schedule(g->demand, &recipe);
    if (cg_method_can(&recipe, CG_FITS_TILES))
        memcpy(recipe.tile, forced->tile, sizeof recipe.tile);
    for (int i = 0; i < g->candidate_count; i++)
        if (cg_same_recipe(&g->candidates[i], &recipe)) return;
    if (g->candidate_count < MAX_CANDIDATES) g->candidates[g->candidate_count++] = recipe;
}

// A program that finishes split-K itself needs no second launch, so it may serve both the sizes
// that leave units idle and those that do not. Only NVIDIA's GPUs have such programs.
static void add_splitting_twins(gathering *g) {
    if (g->demand->options->has_recipe || !cg_can(g->draft->job.request.facts, CG_HAS_PTX)) return;
    for (int i = 0, count = g->candidate_count; i < count; i++) {
        cg_recipe twin = g->candidates[i];
        if (twin.finish || twin.method->task != CG_TASK_CONTRACTION ||
            !cg_method_can(&twin, CG_SPLITS_K))
            continue;
        twin.split = 2;
        twin.finish = CG_FINISH_LAST;
        add_candidate(g, twin);
    }
}

// The winners at the greatest sizes of the cells come first, in case there is no room for all.
static clgemm_status find_candidates(gathering *g) {
    const cg_grid *grid = g->demand->grid;
    for (int cell = 0; cell < grid->cell_count; cell++) {
        cg_cell bounds = cg_grid_cell(grid, cell);
        cg_offer *exact = &g->offers->exact[cell];
        CG_TRY(cg_exact_offer(g->demand, g->draft, &bounds.top, exact));
        add_candidate(g, exact->recipe);
    }
    for (int cell = 0; cell < grid->cell_count; cell++) {
        cg_cell bounds = cg_grid_cell(grid, cell);
        cg_offer low;
        CG_TRY(cg_exact_offer(g->demand, g->draft, &bounds.low, &low));
        add_candidate(g, low.recipe);
    }
    add_splitting_twins(g);
    return CLGEMM_SUCCESS;
}

// A candidate that splits k keeps its program where it does not: with one part, or else with two.
static clgemm_status time_candidate(gathering *g, const cg_recipe *candidate, cg_offer *offer) {
    cg_job *job = &g->draft->job;
    job->normal = g->top;
    job->options.has_recipe = true;
    job->options.recipe = *candidate;
    job->tuned = NULL;
    CG_TRY(cg_draft_lower(g->draft, candidate->pieces));
    CG_TRY(select_offer(g->demand, job, offer));
    if (candidate->split || offer->recipe.split > 1) return CLGEMM_SUCCESS;
    offer->recipe.finish = candidate->finish;
    offer->nanoseconds *= one_part_penalty;
    if (cg_has_one_part(&offer->recipe)) return CLGEMM_SUCCESS;
    job->options.recipe.split = 2;
    return select_offer(g->demand, job, offer);
}

static clgemm_status add_programs(gathering *g, const cg_recipe *recipe, cg_program_set *set) {
    cg_offers *offers = g->offers;
    CG_TRY(cg_draft_write(g->draft, recipe));
    for (int i = 0; i < g->draft->kernel_count; i++) {
        uint64_t digest = g->draft->kernels[i].name.program;
        int bit = 0;
        while (bit < offers->program_count && offers->digests[bit] != digest) bit++;
        if (bit == CG_COUNT(offers->digests)) return CLGEMM_UNSUPPORTED;
        if (bit == offers->program_count) offers->digests[offers->program_count++] = digest;
        set->words[bit / 64] |= (uint64_t)1 << bit % 64;
    }
    return CLGEMM_SUCCESS;
}

static clgemm_status find_kit(gathering *g, const cg_program_set *programs, cg_kit **kit) {
    cg_offers *offers = g->offers;
    for (*kit = offers->kits; *kit < offers->kits + offers->kit_count; ++*kit)
        if (memcmp(&(*kit)->programs, programs, sizeof *programs) == 0) return CLGEMM_SUCCESS;
    if (offers->kit_count == CG_MAX_KITS) return CLGEMM_UNSUPPORTED;
    **kit = (cg_kit){*programs, calloc((size_t)g->demand->grid->cell_count, sizeof(cg_offer))};
    if (!(*kit)->offers) return CG_NO_MEMORY();
    offers->kit_count++;
    return CLGEMM_SUCCESS;
}

// It is CLGEMM_UNSUPPORTED if the candidate has no offer, or if there is no room for one.
static clgemm_status add_offer(gathering *g, int cell, const cg_recipe *candidate) {
    cg_offer offer;
    CG_TRY(time_candidate(g, candidate, &offer));
    const cg_offer *exact = &g->offers->exact[cell];
    if (offer.nanoseconds > hopeless * exact->nanoseconds) return CLGEMM_SUCCESS;
    if (cell == 0 && strcmp(offer.recipe.entry, exact->recipe.entry) != 0)
        offer.nanoseconds *= decoding_penalty;
    cg_program_set programs = {{0}};
    CG_TRY(add_programs(g, &offer.recipe, &programs));
    g->draft->job.normal = g->low;
    CG_TRY(add_programs(g, &offer.recipe, &programs));
    cg_kit *kit = NULL;
    CG_TRY(find_kit(g, &programs, &kit));
    cg_offer *held = &kit->offers[cell];
    if (held->nanoseconds == 0 || offer.nanoseconds < held->nanoseconds) *held = offer;
    return CLGEMM_SUCCESS;
}

static clgemm_status gather(gathering *g) {
    const cg_grid *grid = g->demand->grid;
    CG_TRY(find_candidates(g));
    for (int cell = 0; cell < grid->cell_count; cell++) {
        cg_cell bounds = cg_grid_cell(grid, cell);
        CG_TRY(cg_grid_resize(grid, g->demand->most, &bounds.low, &g->low));
        CG_TRY(cg_grid_resize(grid, g->demand->most, &bounds.top, &g->top));
        for (int i = 0; i < g->candidate_count; i++) {
            clgemm_status status = add_offer(g, cell, &g->candidates[i]);
            if (status != CLGEMM_UNSUPPORTED) CG_TRY(status);
        }
    }
    return CLGEMM_SUCCESS;
}

clgemm_status cg_gather_offers(const cg_demand *demand, cg_draft *draft, cg_offers *offers) {
    gathering *g = calloc(1, sizeof *g);
    if (!g) return CG_NO_MEMORY();
    g->demand = demand;
    g->draft = draft;
    g->offers = offers;
    clgemm_status status = gather(g);
    free(g);
    return status;
}

void cg_offers_free(cg_offers *offers) {
    for (int i = 0; i < offers->kit_count; i++) free(offers->kits[i].offers);
}
