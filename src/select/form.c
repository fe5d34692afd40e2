// Chooses among the ways to compute a data pass.
#include "select/select.h"

#include <math.h>
#include <stdlib.h>

// Puts the rival form in the place of `lowering` if it is faster.
static clgemm_status challenge(const cg_request *request, const clgemm_problem *normal,
                               cg_form *form, cg_lowering *lowering) {
    cg_lowering rival = {0};
    double held = 0;
    double offered = HUGE_VAL;
    clgemm_status status = form(normal, &rival);
    if (status == CLGEMM_SUCCESS) status = cg_estimate(request, lowering, HUGE_VAL, &held);
    if (status == CLGEMM_SUCCESS && held > rival.count * request->catalog->constants.launch_ns)
        status = cg_estimate(request, &rival, held, &offered);
    bool wins = offered < held || held == HUGE_VAL;
    free(wins ? lowering->items : rival.items);
    if (wins) {
        lowering->count = rival.count;
        lowering->items = rival.items;
    }
    return status;
}

// Apart, phases can pack a filter that is slow to read, split k, and use a CPU's own loop.
static bool might_part(const cg_request *request, const cg_contraction *joint) {
    return request->forced || request->facts->kind == CG_KIND_CPU ||
           (joint->axes[CG_BATCH].length == 1 && cg_vector_width(joint, CLGEMM_B, CG_N) == 1 &&
            cg_vector_width(joint, CLGEMM_B, CG_K) == 1);
}

clgemm_status cg_lower_fastest(const cg_request *request, const clgemm_problem *normal,
                               const cg_recipe *recipe, cg_lowering *lowering) {
    bool may_scatter = cg_can_scatter(normal);
    if (may_scatter && recipe && recipe->finish == CG_FINISH_ATOMIC)
        return cg_lower_as_scatter(normal, lowering);
    CG_TRY(cg_lower_joining(normal, lowering));
    cg_request forcing = *request;
    forcing.forced = recipe;
    const cg_contraction *last = &lowering->items[cg_max(lowering->count - 1, 0)];
    clgemm_status status = CLGEMM_SUCCESS;
    if (lowering->count && last->phase_count && might_part(&forcing, last))
        status = challenge(&forcing, normal, cg_lower, lowering);
    if (status == CLGEMM_SUCCESS && may_scatter && !recipe)
        status = challenge(request, normal, cg_lower_as_scatter, lowering);
    if (status != CLGEMM_SUCCESS) free(lowering->items);
    return status;
}
