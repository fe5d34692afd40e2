#include "select/select.h"

#include "select/cost.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PARTIAL_BYTES = 63 << 20, MIN_STEPS_TO_SPLIT = 2 };

// An entry that cannot come within this factor of the leader is scored without searching further.
static const double hopeless = 1.25;

static const char other_family[] = "it is meant for another family of devices";
static const char not_forced[] = "the recipe asks for another kernel";
static const char other_types[] =
    "its multiply types do not suit the problem's types and math mode";

enum { AS_GIVEN, SWAPPED, GROUPS_ALONG_N, ORIENTATIONS };

// The ways in which a kernel may see the contraction.
typedef struct {
    cg_contraction swapped, by_groups;
    cg_traits traits[ORIENTATIONS];
    bool has_narrow_groups;
} orientations;

// The search for one entry's best design.
typedef struct {
    const cg_request *request;
    const cg_traits *traits;
    cg_choice *best;
    double leader; // the best time of the entries before this one
    cg_costs costs;
    double least; // for the kernel in hand
    cg_design design;
} search;

static void orient(const cg_contraction *contraction, orientations *seen) {
    enum { NARROW = 8 };
    seen->swapped = *contraction;
    cg_contraction_swap(&seen->swapped);
    cg_traits_of(contraction, &seen->traits[AS_GIVEN]);
    cg_traits_of(&seen->swapped, &seen->traits[SWAPPED]);
    const cg_axis *batch = &contraction->axes[CG_BATCH];
    seen->has_narrow_groups =
        batch->length > 1 && batch->dims == 1 && contraction->axes[CG_N].length <= NARROW;
    if (!seen->has_narrow_groups) return;
    seen->by_groups = *contraction;
    cg_contraction_swap_groups(&seen->by_groups);
    cg_traits_of(&seen->by_groups, &seen->traits[GROUPS_ALONG_N]);
}

static void reject(cg_choice *choice, const char *reason) {
    if (choice->nanoseconds == 0) choice->rejection = reason;
}

static void try_schedule(search *s, int schedule, int64_t split, int finish) {
    cg_design *design = &s->design;
    design->recipe.schedule = schedule;
    design->recipe.split = (int)cg_min(split, 4096);
    bool scatters = s->traits->contraction->scatters;
    design->recipe.finish = scatters ? CG_FINISH_ATOMIC : finish;
    const char *reason = cg_design_schedule(s->request->facts, s->traits, design);
    if (!reason && (design->workspace.size > s->request->workspace_limit ||
                    design->workspace.size - design->workspace.maps > MAX_PARTIAL_BYTES))
        reason = "it needs more workspace than the limit";
    if (reason) {
        reject(s->best, reason);
        return;
    }
    double time =
        cg_nanoseconds(s->request->facts, &s->request->catalog->constants, &s->costs, design);
    if (isnan(time)) time = HUGE_VAL; // from an overlay's absurd constants; it could not be sorted
    if (s->best->nanoseconds > 0 && time >= s->best->nanoseconds) return;
    s->best->nanoseconds = time;
    s->best->rejection = NULL;
    s->best->design = *design;
    if (!cg_is_split(design) && !scatters) s->best->design.recipe.finish = 0;
}

static bool could_matter(const search *s, double least) {
    return s->best->nanoseconds == 0 ||
           (least < s->best->nanoseconds && least < hopeless * s->leader);
}

static void try_split(search *s, const cg_recipe *given, int schedule, int64_t split) {
    if (given->finish) {
        try_schedule(s, schedule, split, given->finish);
        return;
    }
    try_schedule(s, schedule, split, CG_FINISH_STEP);
    if (s->traits->can_add_atomically) try_schedule(s, schedule, split, CG_FINISH_ATOMIC);
    if (cg_can(s->request->facts, CG_HAS_PTX)) try_schedule(s, schedule, split, CG_FINISH_LAST);
}

static void try_schedules(search *s, const cg_recipe *given) {
    int usual = given->loop == CG_LOOP_SPECIALISED ? CG_SCHEDULE_PERSISTENT : CG_SCHEDULE_GRID;
    int schedule = given->schedule ? given->schedule : usual;
    if (given->split > 1 || (!given->split && schedule == CG_SCHEDULE_STREAM)) {
        try_split(s, given, schedule, given->split ? given->split : 8);
        return;
    }
    try_schedule(s, schedule, 1, 0);
    if (s->best->rejection && !given->schedule) try_schedule(s, CG_SCHEDULE_PERSISTENT, 1, 0);
    if (given->split || given->loop == CG_LOOP_PLAIN) return;

    // Splitting pays only where the last wave leaves units idle.
    int64_t units = s->request->facts->units;
    int64_t slots = units * s->design.recipe.resident;
    int64_t tiles = s->design.schedule.tiles;
    int64_t most = s->design.schedule.steps / MIN_STEPS_TO_SPLIT;
    const cg_constants *constants = &s->request->catalog->constants;
    if (most < 2 || tiles > 8 * slots ||
        !could_matter(s, s->least + fmin(constants->handover_ns, constants->join_ns)))
        return;
    int64_t tried = 1;
    for (int64_t split = cg_min(slots / tiles, most); split > 1; split /= 2) {
        try_split(s, given, schedule, split);
        if (++tried > 3) break;
    }
    if (!given->schedule && tiles % slots != 0 && 2 * tiles > slots)
        try_split(s, given, CG_SCHEDULE_STREAM, cg_min(most, 4));
}

static bool try_kernel(search *s, const cg_recipe *recipe) {
    const cg_request *request = s->request;
    const char *reason = cg_design_kernel(request->facts, s->traits, recipe, &s->design);
    if (reason) {
        reject(s->best, reason);
        return false;
    }
    s->costs = cg_kernel_costs(request->facts, &request->catalog->constants,
                               &s->best->entry->measured, s->traits, &s->design);
    s->least = cg_least_nanoseconds(request->facts, &request->catalog->constants, &s->costs,
                                    s->traits, &s->design.recipe);
    if (could_matter(s, s->least)) try_schedules(s, recipe);
    return true;
}

// Whether the kernel in hand is worth designing again with other routes for its inputs.
static bool could_gain(const search *s, const cg_recipe *recipe, double step) {
    const cg_constants *constants = &s->request->catalog->constants;
    if (s->best->nanoseconds == 0) return true;
    cg_costs ideal = s->costs;
    ideal.step = step;
    ideal.packing = cg_packing_time(constants, s->traits, recipe);
    ideal.launches = 1 + cg_packs(recipe, CLGEMM_A) + cg_packs(recipe, CLGEMM_B);
    return could_matter(s, cg_least_nanoseconds(s->request->facts, constants, &ideal, s->traits,
                                                &s->best->design.recipe));
}

// A copy can pay where an input is misaligned, or lies the wrong way for a plain tile copy.
static bool might_pack(const search *s, bool designed, int input) {
    const cg_input_traits *from = &s->traits->inputs[input];
    const cg_route *route = &s->design.routes[input];
    int64_t reuse = s->traits->length[cg_outer_axis(CLGEMM_B - input)];
    if (!from->can_pack || from->dequantised || route->feed == CG_FEED_TMA || reuse < 256)
        return false;
    return !designed || from->vector * from->bits < 128 || route->k_major != route->local_k_major;
}

static void try_packings(search *s, cg_recipe recipe) {
    bool open = recipe.pack == 0;
    if (open) recipe.pack = CG_PACK_NONE;
    bool designed = try_kernel(s, &recipe);
    // A CPU's tiles may have been fitted to a split, for which there may be no workspace.
    if (designed && recipe.loop == CG_LOOP_PACKED && !recipe.split &&
        s->design.schedule.tiles < s->request->facts->units) {
        recipe.split = 1;
        try_kernel(s, &recipe);
    }
    if (!open || s->design.multiply == 0 ||
        (recipe.loop != CG_LOOP_STAGED && recipe.loop != CG_LOOP_SPECIALISED &&
         recipe.loop != CG_LOOP_DIRECT))
        return;
    int wanted = might_pack(s, designed, CLGEMM_A) | might_pack(s, designed, CLGEMM_B) << 1;
    for (int set = wanted; set > 0; set--) {
        recipe.pack = CG_PACK_NONE + set;
        if ((set & wanted) == set && could_gain(s, &recipe, s->costs.arithmetic))
            try_kernel(s, &recipe);
    }
    // Tensor maps live in workspace, which the caller may have denied.
    if (s->best->rejection && designed && recipe.loop == CG_LOOP_SPECIALISED &&
        s->request->workspace_limit < INT32_MAX) {
        recipe.pack = CG_PACK_NONE;
        recipe.feed = CG_FEED_ASYNC;
        recipe.store = CG_STORE_DIRECT;
        try_kernel(s, &recipe);
    }
}

static bool has_forced_kind(const cg_recipe *forced, const cg_entry *entry) {
    return !forced ||
           ((!forced->loop || forced->loop == entry->recipe.loop) &&
            (!forced->mma || forced->mma == (entry->recipe.mma ? entry->recipe.mma : CG_MMA_FMA)));
}

// A recipe reaches other families' entries only if the device's own have none of its kind.
static bool must_borrow(const cg_request *request) {
    const cg_catalog *catalog = request->catalog;
    for (int i = 0; request->forced && i < catalog->entry_count; i++)
        if (catalog->entries[i].suits_device &&
            has_forced_kind(request->forced, &catalog->entries[i]))
            return false;
    return request->forced != NULL;
}

// A forced recipe picks entries by name, loop and instruction; its other fields replace theirs.
static const char *filter(const cg_request *request, const cg_entry *named, bool borrows,
                          const cg_entry *entry) {
    if (named) return entry == named ? NULL : not_forced;
    if (!has_forced_kind(request->forced, entry)) return not_forced;
    return entry->suits_device || borrows ? NULL : other_family;
}

static void score(const cg_request *request, const orientations *seen, double leader,
                  cg_choice *choice) {
    const cg_traits *traits = seen->traits;
    cg_recipe recipe = choice->entry->recipe;
    if (request->forced) {
        cg_fields_merge(cg_recipe_fields, request->forced, &recipe);
        memcpy(recipe.entry, choice->entry->recipe.entry, sizeof recipe.entry);
    }
    if (!(recipe.multiply & traits[0].multiplies)) {
        choice->rejection = other_types;
        return;
    }
    search s = {.request = request, .best = choice, .leader = leader};
    if (recipe.swap == CG_SWAP_GROUPS) {
        s.traits = &traits[GROUPS_ALONG_N];
        choice->rejection = "it needs several groups or a batch, each with few columns";
        if (seen->has_narrow_groups) try_packings(&s, recipe);
        return;
    }
    int wanted = recipe.swap ? recipe.swap : (traits[0].d_along_m ? CG_YES : CG_NO);
    for (int swap = CG_NO; swap <= CG_YES; swap++) {
        if (wanted != swap && wanted != CG_SWAP_EITHER) continue;
        s.traits = &traits[swap == CG_YES];
        recipe.swap = swap;
        // A CPU's tiles follow the orientation. Other tiles stay, and their steps cost at least
        // half.
        if (recipe.loop == CG_LOOP_PACKED || could_gain(&s, &recipe, s.costs.step / 2))
            try_packings(&s, recipe);
    }
}

static void score_preferred(const cg_request *request, const orientations *seen,
                            cg_choice *choice) {
    if (!cg_span_is(cg_span_of(request->preferred->entry), choice->entry->recipe.entry)) return;
    cg_request forcing = *request;
    forcing.forced = request->preferred;
    cg_choice tried = {.entry = choice->entry, .is_preferred = true};
    score(&forcing, seen, HUGE_VAL, &tried);
    if (!tried.rejection) *choice = tried;
}

// Accepted entries by their times, then the rejected ones, those that came nearest first.
static double rank_of(const cg_choice *choice) {
    static const double rejected = 1e300;
    if (choice->rejection == not_forced) return 4 * rejected;
    if (choice->rejection == other_family) return 3 * rejected;
    if (choice->rejection) return choice->rejection == other_types ? 2 * rejected : rejected;
    return choice->is_preferred ? -1 : fmin(choice->nanoseconds, rejected / 2);
}

// After all that rank no lower, so that ties keep the catalog's order.
static void insert_choice(cg_selection *selection, cg_choice *choice) {
    cg_choice **choices = selection->choices;
    int low = 0;
    choice->rank = rank_of(choice);
    for (int high = selection->count; low < high;) {
        int middle = (low + high) / 2;
        if (choices[middle]->rank <= choice->rank)
            low = middle + 1;
        else
            high = middle;
    }
    memmove((void *)(choices + low + 1), (const void *)(choices + low),
            (size_t)(selection->count - low) * sizeof *choices);
    choices[low] = choice;
}

clgemm_status cg_select(const cg_request *request, const cg_contraction *contraction,
                        cg_selection *selection) {
    const cg_catalog *catalog = request->catalog;
    const cg_entry *named = NULL;
    *selection = (cg_selection){0};
    if (cg_uses_f64(contraction) && !cg_can(request->facts, CG_HAS_F64))
        return CG_FAIL(CLGEMM_UNSUPPORTED, "the problem has f64 data, but %s has no f64",
                       request->facts->name);
    if (request->forced && request->forced->entry[0]) {
        named = cg_catalog_entry(catalog, request->forced->entry);
        if (!named) return CLGEMM_INVALID;
    }
    selection->storage = malloc((size_t)catalog->entry_count * sizeof *selection->storage);
    selection->choices = malloc((size_t)catalog->entry_count * sizeof(cg_choice *));
    if (!selection->storage || !selection->choices) {
        cg_selection_free(selection);
        return CG_NO_MEMORY();
    }
    orientations seen;
    orient(contraction, &seen);
    double leader = HUGE_VAL;
    bool borrows = must_borrow(request);

    for (; selection->count < catalog->entry_count; selection->count++) {
        cg_choice *choice = &selection->storage[selection->count];
        choice->entry = &catalog->entries[selection->count];
        choice->nanoseconds = 0;
        choice->is_preferred = false;
        choice->design.recipe = choice->entry->recipe;
        choice->rejection = filter(request, named, borrows, choice->entry);
        if (!choice->rejection) score(request, &seen, leader, choice);
        if (!choice->rejection) leader = fmin(leader, choice->nanoseconds);
        if (request->preferred) score_preferred(request, &seen, choice);
        selection->accepted += !choice->rejection;
        insert_choice(selection, choice);
    }
    return CLGEMM_SUCCESS;
}

clgemm_status cg_estimate(const cg_request *request, const cg_lowering *lowering,
                          double *nanoseconds) {
    *nanoseconds = 0;
    for (int i = 0; i < lowering->count; i++) {
        cg_selection selection;
        CG_TRY(cg_select(request, &lowering->items[i], &selection));
        *nanoseconds += selection.accepted ? selection.choices[0]->nanoseconds : HUGE_VAL;
        cg_selection_free(&selection);
    }
    return CLGEMM_SUCCESS;
}

clgemm_status cg_selection_require(const cg_selection *selection) {
    if (selection->accepted) return CLGEMM_SUCCESS;
    const cg_choice *nearest = selection->choices[0];
    if (nearest->rejection == not_forced)
        return CG_FAIL(CLGEMM_UNSUPPORTED,
                       "no catalog entry has the recipe's loop and instruction");
    return CG_FAIL(CLGEMM_UNSUPPORTED, "the recipe cannot run this problem: entry %s: %s",
                   nearest->entry->recipe.entry, nearest->rejection);
}

void cg_selection_free(cg_selection *selection) {
    free(selection->storage);
    free(selection->choices);
    *selection = (cg_selection){0};
}
