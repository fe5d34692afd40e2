#include "select/pieces.h"

#include "emit/reach.h"
#include "ops/lower.h"
#include "ops/operation.h"
#include "select/conversions.h"

#include <math.h>

// Gives the bytes of the copies of A and B that the fastest design would make, given any workspace.
// They are zeros unless it converts or transposes.
static clgemm_status wish_for_copies(const cg_request *request, const cg_contraction *whole,
                                     double *bytes) {
    cg_request roomy = *request;
    roomy.workspace_limit = roomy.conversion_limit = CG_HUGE;
    roomy.wants_winner = true;
    cg_selection selection;
    CG_TRY(cg_select(&roomy, whole, &selection));
    const cg_design *design = &selection.choices[0]->design;
    if (selection.accepted && cg_converts_or_transposes(&design->recipe))
        for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
            bytes[input] = (double)design->routes[cg_unswapped(&design->recipe, input)].copy_bytes;
    cg_selection_free(&selection);
    return CLGEMM_SUCCESS;
}

// The fewest pieces whose copies fit. False if there are none, or if the whole fits.
static bool count_pieces(const clgemm_problem *normal, const double *bytes, double limit,
                         int *pieces) {
    const cg_operation *operation = cg_operation_of(normal);
    for (int count = 1; count <= CG_MAX_PIECES; count++) {
        for (pieces[CLGEMM_A] = 1; pieces[CLGEMM_A] <= count; pieces[CLGEMM_A]++) {
            if (count % pieces[CLGEMM_A]) continue;
            pieces[CLGEMM_B] = count / pieces[CLGEMM_A];
            double needed = 0;
            for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
                needed += bytes[input] * operation->share_of_piece(normal, input, pieces[input]);
            if (needed <= limit) return count > 1;
        }
    }
    return false;
}

// The pieces are alike, so the first speaks for all.
static clgemm_status is_faster(const cg_request *request, const cg_task_list *pieces,
                               const cg_task_list *whole, bool *wins) {
    cg_task_list first = *pieces;
    first.count = 1;
    double each = HUGE_VAL;
    double held = HUGE_VAL;
    CG_TRY(cg_estimate(request, &first, HUGE_VAL, &each));
    double offered = each * cg_whole_over_piece(pieces);
    CG_TRY(cg_estimate(request, whole, offered, &held));
    *wins = offered < held;
    return CLGEMM_SUCCESS;
}

// A piece's kernel is built to reach only as far as its own operands.
static bool can_cut(const cg_request *request, const clgemm_problem *normal,
                    const cg_task_list *tasks) {
    return cg_operation_of(normal)->lower_in_pieces && tasks->count == 1 &&
           (!cg_has_32_bit_surfaces(request->facts) ||
            cg_reach(request->facts, tasks->items[0].contraction, 0) < CG_HUGE);
}

clgemm_status cg_try_pieces(const cg_request *request, const clgemm_problem *normal,
                            cg_task_list *tasks) {
    double limit = (double)cg_min(request->workspace_limit, request->conversion_limit);
    if (limit == 0 || !cg_may_add_conversions(request) || !can_cut(request, normal, tasks) ||
        cg_most_conversion_bytes(tasks->items[0].contraction) <= limit)
        return CLGEMM_SUCCESS;
    double bytes[2] = {0};
    int pieces[2];
    CG_TRY(wish_for_copies(request, tasks->items[0].contraction, bytes));
    if (!count_pieces(normal, bytes, limit, pieces)) return CLGEMM_SUCCESS;
    cg_task_list rival;
    CG_TRY(cg_lower_in_pieces(normal, pieces, &rival));
    bool wins = false;
    clgemm_status status = is_faster(request, &rival, tasks, &wins);
    cg_tasks_free(wins ? tasks : &rival);
    if (wins) *tasks = rival;
    return status;
}
