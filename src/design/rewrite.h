// How a recipe's copies, zero points and orientation change the contraction that its kernel sees.
#ifndef CLGEMM_DESIGN_REWRITE_H
#define CLGEMM_DESIGN_REWRITE_H

#include "design/recipe.h"
#include "ir/conversion.h"

// The type in which an input of type `stored` needs no conversion. CLGEMM_NO_TYPE if the multiply
// type has no such copy.
clgemm_type cg_operand_type(int multiply, clgemm_type stored);
// The copy that the recipe asks for. It must have only one multiply type.
cg_conversion cg_conversion_of(const cg_recipe *recipe, const cg_contraction *given, int input);
// Rewrites the contraction as a kernel with this recipe sees it. False if it has no such form.
bool cg_see_as(const cg_recipe *recipe, cg_contraction *contraction);

#endif
