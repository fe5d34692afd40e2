#include "design/design.h"

bool cg_see_as(const cg_recipe *recipe, cg_contraction *contraction) {
    if (recipe->channels == CG_CHANNELS_LAST && !cg_put_channels_last(contraction)) return false;
    if (recipe->swap == CG_YES) cg_contraction_swap(contraction);
    if (recipe->swap == CG_SWAP_GROUPS) cg_contraction_swap_groups(contraction);
    return true;
}
