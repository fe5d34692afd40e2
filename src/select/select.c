#include "select/select.h"

#include "parts/cost.h"
#include "select/attention.h"
#include "select/conversions.h"

#include <math.h>
#include <stdlib.h>

static const char other_family[] = "it is meant for another family of devices";
static const char too_slow[] = "it cannot be the fastest";
static const char not_forced[] = "the recipe asks for another kernel";
static const char other_types[] =
    "its multiply types do not suit the problem's types and math mode";

static bool is_for_task(const cg_request *request, const cg_entry *entry) {
    return entry->recipe.method->task == request->task;
}

static bool has_forced_kind(const cg_recipe *forced, const cg_entry *entry) {
    return !forced ||
           ((!forced->method || forced->method == entry->recipe.method) &&
            (!forced->mma || forced->mma == (entry->recipe.mma ? entry->recipe.mma : CG_MMA_FMA)));
}

// A recipe reaches other families' entries only if the device's own have none of its kind.
static bool must_borrow(const cg_request *request) {
    const cg_catalog *catalog = request->catalog;
    for (int i = 0; request->forced && i < catalog->entry_count; i++)
        if (catalog->entries[i].suits_device && is_for_task(request, &catalog->entries[i]) &&
            has_forced_kind(request->forced, &catalog->entries[i]))
            return false;
    return request->forced != NULL;
}

// A forced recipe picks entries by name, loop and instruction; its other fields replace theirs.
static const char *filter(const cg_request *request, const cg_entry *named, bool borrows,
                          const cg_traits *traits, const cg_entry *entry) {
    const cg_recipe *forced = request->forced;
    if (named ? entry != named : !has_forced_kind(forced, entry)) return not_forced;
    if (!named && !entry->suits_device && !borrows) return other_family;
    int multiplies = forced && forced->multiply ? forced->multiply : entry->recipe.multiply;
    int allowed = traits->multiplies | traits->can_defer_zeros << CG_MUL_INT8;
    return multiplies & allowed ? NULL : other_types;
}

// The ways in which a kernel may see the task. Only a contraction has more than one.
typedef struct {
    cg_orientations orientations;
    cg_conversions conversions;
} views;

// How the entries for one kind of task are searched. The last two may be NULL.
typedef struct {
    void (*see)(const cg_contraction *contraction, views *seen);
    void (*search)(const cg_request *request, views *seen, double leader, cg_choice *choice);
    void (*search_further)(const cg_request *request, views *seen, double leader,
                           cg_choice *choice);
    double (*bound)(const cg_request *request, const cg_traits *traits, const cg_entry *entry);
} searcher;

static void see_product(const cg_contraction *contraction, views *seen) {
    cg_orient(contraction, &seen->orientations);
}

static void search_product(const cg_request *request, views *seen, double leader,
                           cg_choice *choice) {
    if (!cg_search_stated_conversion(request, &seen->conversions, leader, choice))
        cg_search(request, &seen->orientations, leader, choice);
}

static void search_conversions(const cg_request *request, views *seen, double leader,
                               cg_choice *choice) {
    cg_search_conversions(request, &seen->conversions, leader, choice);
}

static void see_attention(const cg_contraction *scores, views *seen) {
    seen->orientations.traits[CG_AS_GIVEN] = cg_attention_traits(scores);
}

static void search_attention(const cg_request *request, views *seen, double leader,
                             cg_choice *choice) {
    (void)leader;
    cg_search_attention(request, seen->orientations.traits, choice);
}

static const searcher searchers[CG_TASK_KINDS] = {
    [CG_TASK_CONTRACTION] = {see_product, search_product, search_conversions, cg_search_bound},
    [CG_TASK_ATTENTION] = {.see = see_attention, .search = search_attention},
};

static void score_preferred(const cg_request *request, views *seen, cg_choice *choice) {
    if (!cg_span_is(cg_span_of(request->preferred->entry), choice->entry->recipe.entry)) return;
    cg_request forcing = *request;
    forcing.forced = request->preferred;
    cg_choice tried = {.entry = choice->entry, .is_preferred = true};
    searchers[request->task].search(&forcing, seen, HUGE_VAL, &tried);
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

static bool goes_before(const cg_choice *a, const cg_choice *b) {
    return a->rank < b->rank || (a->rank == b->rank && !a->rejection && a->entry < b->entry);
}

typedef struct {
    const cg_entry *entry;
    const char *rejection; // by the filter
    double bound;          // a time that the entry cannot beat
} candidate;

// Puts the entries in order of promise, so that a good leader soon spares the others their search.
static void list_entries(const cg_request *request, const cg_orientations *seen,
                         const cg_entry *named, candidate *list, int count) {
    const searcher *way = &searchers[request->task];
    bool borrows = must_borrow(request);
    int promising = 0;
    int rest = count;
    for (int i = request->catalog->entry_count - 1; i >= 0; i--) {
        const cg_entry *entry = &request->catalog->entries[i];
        if (!is_for_task(request, entry)) continue;
        const char *rejection = filter(request, named, borrows, seen->traits, entry);
        double bound = rejection || request->forced || !way->bound
                           ? 0
                           : way->bound(request, seen->traits, entry);
        int at = rejection ? --rest : promising++;
        for (; !rejection && at > 0 && bound <= list[at - 1].bound; at--) list[at] = list[at - 1];
        list[at] = (candidate){entry, rejection, bound};
    }
}

// Gives the best time so far. A preferred recipe does not count towards it.
static double score(const cg_request *request, views *seen, const candidate *next, double leader,
                    cg_choice *choice) {
    const searcher *way = &searchers[request->task];
    choice->entry = next->entry;
    choice->rejection = next->rejection;
    choice->nanoseconds = 0;
    choice->is_preferred = false;
    if (!choice->rejection && request->wants_winner && next->bound > leader)
        choice->rejection = too_slow;
    if (!choice->rejection) way->search(request, seen, leader, choice);
    if (!choice->rejection && choice->nanoseconds == 0) choice->rejection = too_slow;
    if (!next->rejection && way->search_further) way->search_further(request, seen, leader, choice);
    if (!choice->rejection) leader = fmin(leader, choice->nanoseconds);
    if (request->preferred) score_preferred(request, seen, choice);
    choice->rank = rank_of(choice);
    return leader;
}

// Inserts the choice among those before it. Gives the one that no longer fits, if any.
static cg_choice *insert(cg_choice *choice, int capacity, cg_selection *selection) {
    cg_choice **choices = selection->choices;
    int at = selection->count;
    for (; at > 0 && goes_before(choice, choices[at - 1]); at--) choices[at] = choices[at - 1];
    choices[at] = choice;
    if (selection->count == capacity) return choices[capacity];
    selection->count++;
    return NULL;
}

// `named` gets the entry that the recipe names, if any.
static clgemm_status find_named(const cg_request *request, const cg_entry **named) {
    const cg_recipe *forced = request->forced;
    if (!forced) return CLGEMM_SUCCESS;
    if (forced->entry[0]) {
        *named = cg_catalog_entry(request->catalog, forced->entry);
        if (!*named) return CLGEMM_INVALID;
    }
    if ((*named && !is_for_task(request, *named)) ||
        (forced->method && forced->method->task != request->task))
        return CG_FAIL(CLGEMM_UNSUPPORTED,
                       "the recipe cannot run this problem: %s is for another operation",
                       *named && !is_for_task(request, *named) ? forced->entry : "its loop");
    return CLGEMM_SUCCESS;
}

static int count_entries(const cg_request *request) {
    int count = 0;
    for (int i = 0; i < request->catalog->entry_count; i++)
        count += is_for_task(request, &request->catalog->entries[i]);
    return count;
}

// Entries that cannot beat the time `leader` may be left out where only the winner is wanted.
static clgemm_status select_against(const cg_request *request, const cg_contraction *contraction,
                                    double leader, cg_selection *selection) {
    int count = count_entries(request);
    const cg_entry *named = NULL;
    *selection = (cg_selection){0};
    if (cg_uses_f64(contraction) && !cg_can(request->facts, CG_HAS_F64))
        return CG_FAIL(CLGEMM_UNSUPPORTED, "the problem has f64 data, but %s has no f64",
                       request->facts->name);
    CG_TRY(find_named(request, &named));
    if (count == 0)
        return CG_FAIL(CLGEMM_UNSUPPORTED, "the catalog has no entry for this operation");
    // A choice for every entry takes so much memory that malloc() may map fresh pages each time. If
    // only the winner is wanted, two choices suffice: the leader, and the one being scored.
    int capacity = request->wants_winner ? 1 : count;
    candidate *list = malloc((size_t)count * sizeof *list);
    selection->storage = malloc(((size_t)capacity + 1) * sizeof *selection->storage);
    selection->choices = malloc(((size_t)capacity + 1) * sizeof(cg_choice *));
    if (!list || !selection->storage || !selection->choices) {
        free(list);
        cg_selection_free(selection);
        return CG_NO_MEMORY();
    }
    views seen;
    searchers[request->task].see(contraction, &seen);
    seen.conversions = (cg_conversions){.given = seen.orientations.traits};
    list_entries(request, &seen.orientations, named, list, count);
    cg_choice *spare = NULL;
    for (int i = 0; i < count; i++) {
        cg_choice *choice = spare ? spare : &selection->storage[i];
        leader = score(request, &seen, &list[i], leader, choice);
        spare = insert(choice, capacity, selection);
    }
    free(list);
    for (int i = 0; i < selection->count; i++)
        selection->accepted += !selection->choices[i]->rejection;
    clgemm_status status = cg_conversions_end(&seen.conversions);
    if (status != CLGEMM_SUCCESS) cg_selection_free(selection);
    return status;
}

clgemm_status cg_select(const cg_request *request, const cg_contraction *contraction,
                        cg_selection *selection) {
    return select_against(request, contraction, HUGE_VAL, selection);
}

static double estimate_copy(const cg_constants *constants, const cg_task *task) {
    const cg_operand *to = &task->operands[CLGEMM_D];
    double written = (double)cg_bytes_of(to->type, to->extent);
    if (task->kind != CG_TASK_COPY) return constants->launch_ns + written / constants->pack_rate;
    const cg_contraction *copy = task->contraction;
    const cg_operand *source = &copy->operands[CLGEMM_A];
    const cg_input_traits from = {.bytes = (double)cg_bytes_of(source->type, source->extent),
                                  .stored_bits = clgemm_type_bits(source->type),
                                  .vector = (int)cg_max(cg_vector_width(copy, CLGEMM_A, CG_M),
                                                        cg_vector_width(copy, CLGEMM_A, CG_K)),
                                  .spread = 1};
    return constants->launch_ns + cg_conversion_ns(constants, &from, written);
}

// HUGE_VAL if no entry runs the task, and perhaps if none does within `limit`.
static clgemm_status estimate_task(const cg_request *request, const cg_task *task, double limit,
                                   double *nanoseconds) {
    if (cg_has_one_kernel(task->kind)) {
        *nanoseconds = estimate_copy(&request->catalog->constants, task);
        return CLGEMM_SUCCESS;
    }
    cg_request hasty = *request;
    hasty.task = task->kind;
    hasty.wants_winner = true;
    hasty.workspace_limit -= task->workspace_start;
    if (task->contraction->axes[CG_K].length == 0) hasty.forced = NULL; // it is no product
    cg_selection selection;
    CG_TRY(select_against(&hasty, task->contraction, limit, &selection));
    *nanoseconds = selection.accepted ? selection.choices[0]->nanoseconds : HUGE_VAL;
    cg_selection_free(&selection);
    return CLGEMM_SUCCESS;
}

clgemm_status cg_estimate(const cg_request *request, const cg_task_list *tasks, double limit,
                          double *nanoseconds) {
    *nanoseconds = tasks->temporary_bytes > request->workspace_limit ? HUGE_VAL : 0;
    for (int i = 0; i < tasks->count && *nanoseconds < HUGE_VAL; i++) {
        // Each of the later tasks takes at least a launch.
        double later = (tasks->count - 1 - i) * request->catalog->constants.launch_ns;
        double own = 0;
        CG_TRY(estimate_task(request, &tasks->items[i], limit - *nanoseconds - later, &own));
        *nanoseconds += own;
        if (*nanoseconds + later > limit) *nanoseconds = HUGE_VAL;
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
