// Recipes as text: name=value words.
#ifndef CLGEMM_CATALOG_RECIPE_TEXT_H
#define CLGEMM_CATALOG_RECIPE_TEXT_H

#include "design/recipe.h"

extern const cg_field cg_recipe_fields[];

clgemm_status cg_recipe_parse(const char *text, cg_recipe *recipe);
void cg_recipe_print(const cg_recipe *recipe, cg_text *text);

#endif
