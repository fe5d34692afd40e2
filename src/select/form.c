// Chooses among the forms in which an operation can compute a problem.
#include "select/form.h"

#include "ops/lower.h"
#include "ops/operation.h"
#include "select/conversions.h"
#include "select/pieces.h"

#include <math.h>

// The list with fewer tasks is timed first, since its time cuts short the search for the other.
static clgemm_status compare(const cg_request *request, const cg_task_list *tasks,
                             const cg_task_list *rival, bool *wins) {
    double held = 0;
    double offered = HUGE_VAL;
    if (rival->count < tasks->count) {
        CG_TRY(cg_estimate(request, rival, HUGE_VAL, &offered));
        CG_TRY(cg_estimate(request, tasks, offered, &held));
        *wins = offered < held;
        return CLGEMM_SUCCESS;
    }
    CG_TRY(cg_estimate(request, tasks, HUGE_VAL, &held));
    if (held > rival->count * request->catalog->constants.launch_ns)
        CG_TRY(cg_estimate(request, rival, held, &offered));
    *wins =
        (offered < held || held == HUGE_VAL) && rival->temporary_bytes <= request->workspace_limit;
    return CLGEMM_SUCCESS;
}

// Puts the rival form in the place of `tasks` if it is faster.
static clgemm_status challenge(const cg_request *request, const clgemm_problem *normal,
                               cg_form *form, cg_task_list *tasks) {
    cg_task_list rival;
    CG_TRY(cg_lower(form, normal, &rival));
    bool wins = false;
    clgemm_status status = compare(request, tasks, &rival, &wins);
    cg_tasks_free(wins ? tasks : &rival);
    if (wins) *tasks = rival;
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
    if (might_gain_unjoined(request, tasks))
        CG_TRY(challenge(request, normal, operation->lower_unjoined, tasks));
    for (int i = 0; i < operation->alternative_count; i++) {
        const cg_alternative *alternative = &operation->alternatives[i];
        if (!is_barred(request, alternative) && alternative->applies(normal))
            CG_TRY(challenge(request, normal, alternative->lower, tasks));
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
