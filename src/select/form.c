// Chooses among the forms in which an operation can compute a problem.
#include "select/form.h"

#include "ops/lower.h"
#include "ops/operation.h"
#include "select/conversions.h"
#include "select/pieces.h"

#include <math.h>

// The fastest form so far. Timing one takes a search for each task, so it is done at most once.
typedef struct {
    cg_task_list *tasks;
    double nanoseconds; // NAN until it is timed
} timed_form;

// The list with fewer tasks is timed first, since its time cuts short the search for the other.
static clgemm_status compare(const cg_request *request, timed_form *held, const cg_task_list *rival,
                             bool *wins) {
    double offered = HUGE_VAL;
    if (isnan(held->nanoseconds) && rival->count < held->tasks->count) {
        CG_TRY(cg_estimate(request, rival, HUGE_VAL, &offered));
        CG_TRY(cg_estimate(request, held->tasks, offered, &held->nanoseconds));
        *wins = offered < held->nanoseconds;
    } else {
        if (isnan(held->nanoseconds))
            CG_TRY(cg_estimate(request, held->tasks, HUGE_VAL, &held->nanoseconds));
        if (held->nanoseconds > rival->count * request->catalog->constants.launch_ns)
            CG_TRY(cg_estimate(request, rival, held->nanoseconds, &offered));
        *wins = (offered < held->nanoseconds || held->nanoseconds == HUGE_VAL) &&
                rival->temporary_bytes <= request->workspace_limit;
    }
    if (*wins) held->nanoseconds = offered;
    return CLGEMM_SUCCESS;
}

// Puts the rival form in the leader's place if it is faster.
static clgemm_status challenge(const cg_request *request, const clgemm_problem *normal,
                               cg_form *form, timed_form *held) {
    cg_task_list rival;
    CG_TRY(cg_lower(form, normal, &rival));
    bool wins = false;
    clgemm_status status = compare(request, held, &rival, &wins);
    cg_tasks_free(wins ? held->tasks : &rival);
    if (wins) *held->tasks = rival;
    return status;
}

// Each in its own launch, phases can pack a B that is slow to read, use split-K, and run on a CPU's
// own kernels.
static bool might_gain_unjoined(const cg_request *request, const cg_task_list *tasks) {
    const cg_contraction *joint = cg_joined_phases(tasks);
    return joint &&
           (request->forced || request->facts->kind == CG_KIND_CPU ||
            (joint->axes[CG_BATCH].length == 1 && cg_vector_width(joint, CLGEMM_B, CG_N) == 1 &&
             cg_vector_width(joint, CLGEMM_B, CG_K) == 1));
}

// The form that a recipe asks for; NULL if there is none.
static cg_form *requested_form(const clgemm_problem *normal, const cg_recipe *recipe) {
    const cg_operation *operation = cg_operation_of(normal);
    for (int i = 0; recipe && i < operation->alternative_count; i++) {
        const cg_alternative *alternative = &operation->alternatives[i];
        bool is_named = (alternative->adds_atomically && recipe->finish == CG_FINISH_ATOMIC) ||
                        (alternative->relays_inputs && recipe->relayout == CG_YES);
        if (is_named && alternative->applies(normal)) return alternative->lower;
    }
    return NULL;
}

static bool is_barred(const cg_request *request, const cg_alternative *alternative) {
    const cg_recipe *forced = request->forced;
    // A CPU's kernels pack their own panels, from any layout.
    if (alternative->relays_inputs)
        return request->facts->kind == CG_KIND_CPU || !cg_may_add_conversions(request) ||
               (forced && forced->relayout);
    return alternative->is_on_request || (forced && alternative->adds_atomically);
}

static clgemm_status try_rivals(const cg_request *request, const clgemm_problem *normal,
                                cg_task_list *tasks) {
    const cg_operation *operation = cg_operation_of(normal);
    timed_form held = {tasks, NAN};
    if (might_gain_unjoined(request, tasks))
        CG_TRY(challenge(request, normal, operation->lower_unjoined, &held));
    for (int i = 0; i < operation->alternative_count; i++) {
        const cg_alternative *alternative = &operation->alternatives[i];
        if (!is_barred(request, alternative) && alternative->applies(normal))
            CG_TRY(challenge(request, normal, alternative->lower, &held));
    }
    return cg_try_pieces(request, normal, tasks);
}

clgemm_status cg_lower_fastest(const cg_request *request, const clgemm_problem *normal,
                               const cg_recipe *recipe, cg_task_list *tasks) {
    cg_form *requested = requested_form(normal, recipe);
    if (requested) return cg_lower(requested, normal, tasks);
    if (recipe && (recipe->pieces[0] || recipe->pieces[1]) &&
        cg_operation_of(normal)->lower_in_pieces)
        return cg_lower_in_pieces(normal, recipe->pieces, tasks);
    CG_TRY(cg_lower(cg_operation_of(normal)->lower, normal, tasks));
    cg_request forcing = *request;
    forcing.forced = recipe;
    clgemm_status status = try_rivals(&forcing, normal, tasks);
    if (status != CLGEMM_SUCCESS) cg_tasks_free(tasks);
    return status;
}
