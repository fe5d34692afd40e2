// Chooses among the forms in which an operation can compute a problem.
#include "select/form.h"

#include "ops/lower.h"
#include "ops/operation.h"

#include <math.h>

// Puts the rival form in the place of `tasks` if it is faster.
static clgemm_status challenge(const cg_request *request, const clgemm_problem *normal,
                               cg_form *form, cg_task_list *tasks) {
    cg_task_list rival;
    CG_TRY(cg_lower(form, normal, &rival));
    double held = 0;
    double offered = HUGE_VAL;
    clgemm_status status = cg_estimate(request, tasks, HUGE_VAL, &held);
    if (status == CLGEMM_SUCCESS && held > rival.count * request->catalog->constants.launch_ns)
        status = cg_estimate(request, &rival, held, &offered);
    bool wins =
        (offered < held || held == HUGE_VAL) && rival.temporary_bytes <= request->workspace_limit;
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

// The form that a recipe with finish=atomic asks for; NULL if there is none.
static cg_form *requested_form(const clgemm_problem *normal, const cg_recipe *recipe) {
    const cg_operation *operation = cg_operation_of(normal);
    if (!recipe || recipe->finish != CG_FINISH_ATOMIC) return NULL;
    for (int i = 0; i < operation->alternative_count; i++) {
        const cg_alternative *alternative = &operation->alternatives[i];
        if (alternative->adds_atomically && alternative->applies(normal)) return alternative->lower;
    }
    return NULL;
}

static clgemm_status try_rivals(const cg_request *request, const clgemm_problem *normal,
                                cg_task_list *tasks) {
    const cg_operation *operation = cg_operation_of(normal);
    if (might_gain_unjoined(request, tasks))
        CG_TRY(challenge(request, normal, operation->lower_unjoined, tasks));
    for (int i = 0; i < operation->alternative_count; i++) {
        const cg_alternative *alternative = &operation->alternatives[i];
        bool is_barred =
            alternative->is_on_request || (request->forced && alternative->adds_atomically);
        if (!is_barred && alternative->applies(normal))
            CG_TRY(challenge(request, normal, alternative->lower, tasks));
    }
    return CLGEMM_SUCCESS;
}

clgemm_status cg_lower_fastest(const cg_request *request, const clgemm_problem *normal,
                               const cg_recipe *recipe, cg_task_list *tasks) {
    cg_form *requested = requested_form(normal, recipe);
    if (requested) return cg_lower(requested, normal, tasks);
    CG_TRY(cg_lower(cg_operation_of(normal)->lower, normal, tasks));
    cg_request forcing = *request;
    forcing.forced = recipe;
    clgemm_status status = try_rivals(&forcing, normal, tasks);
    if (status != CLGEMM_SUCCESS) cg_tasks_free(tasks);
    return status;
}
