// What the patch method's work costs.
#ifndef CLGEMM_METHODS_PATCH_COST_H
#define CLGEMM_METHODS_PATCH_COST_H

#include "design/model.h"
#include "methods/patch/grid.h"

// For a patch with room for `count` cells.
cg_patch_prices cg_price_patch(const cg_contraction *seen, const cg_design *design,
                               const cg_cells *cells, int count);
cg_costs cg_patch_costs(const cg_model *model, const cg_traits *traits, const cg_design *design);

#endif
