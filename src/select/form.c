// Chooses between the two ways to compute a data pass.
#include "select/select.h"

#include <stdlib.h>

static clgemm_status scatter_is_faster(const cg_request *request, const cg_lowering *gather,
                                       const cg_lowering *scatter, bool *faster) {
    double gathering = 0;
    double scattering = 0;
    CG_TRY(cg_estimate(request, gather, &gathering));
    CG_TRY(cg_estimate(request, scatter, &scattering));
    *faster = scattering < gathering;
    return CLGEMM_SUCCESS;
}

clgemm_status cg_lower_fastest(const cg_request *request, const clgemm_problem *normal,
                               const cg_recipe *recipe, cg_lowering *lowering) {
    if (!cg_can_scatter(normal)) return cg_lower(normal, lowering);
    if (recipe)
        return (recipe->finish == CG_FINISH_ATOMIC ? cg_lower_as_scatter : cg_lower)(normal,
                                                                                     lowering);
    cg_lowering gather = {0};
    cg_lowering scatter = {0};
    bool scatters = false;
    clgemm_status status = cg_lower(normal, &gather);
    if (status == CLGEMM_SUCCESS) status = cg_lower_as_scatter(normal, &scatter);
    if (status == CLGEMM_SUCCESS) status = scatter_is_faster(request, &gather, &scatter, &scatters);
    *lowering = scatters ? scatter : gather;
    free(scatters ? gather.items : scatter.items);
    if (status != CLGEMM_SUCCESS) free(lowering->items);
    return status;
}
