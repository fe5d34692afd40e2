#include "runtime/options.h"

#include "base/integers.h"

#include <stdlib.h>

const clgemm_options cg_default_options = {
    .plan = {.workspace_limit = CG_HUGE, .allows_fallback = true}};

clgemm_status clgemm_options_create(clgemm_options **options) {
    CG_REQUIRE(options);
    clgemm_options *made = malloc(sizeof *made);
    if (!made) return CG_NO_MEMORY();
    *made = cg_default_options;
    *options = made;
    return CLGEMM_SUCCESS;
}

void clgemm_options_destroy(clgemm_options *options) {
    if (!options) return;
    cg_text_free(&options->cache_dir);
    cg_text_free(&options->catalog);
    free(options);
}

clgemm_status clgemm_options_set_workspace_limit(clgemm_options *options, size_t bytes) {
    CG_REQUIRE(options);
    options->plan.workspace_limit = (uint64_t)bytes > (uint64_t)CG_HUGE ? CG_HUGE : (int64_t)bytes;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_options_set_recipe(clgemm_options *options, const char *recipe) {
    CG_REQUIRE(options);
    cg_recipe parsed;
    CG_TRY(cg_recipe_parse(recipe ? recipe : "", &parsed));
    options->plan.recipe = parsed;
    options->plan.has_recipe = recipe != NULL;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_options_set_fallback(clgemm_options *options, bool allowed) {
    CG_REQUIRE(options);
    options->plan.allows_fallback = allowed;
    return CLGEMM_SUCCESS;
}

static clgemm_status set_text(cg_text *field, const char *value) {
    cg_text copy = {0};
    if (value) cg_text_add(&copy, value);
    CG_TRY(cg_text_status(&copy));
    cg_text_free(field);
    *field = copy;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_options_set_cache_dir(clgemm_options *options, const char *path) {
    CG_REQUIRE(options);
    return set_text(&options->cache_dir, path);
}

clgemm_status clgemm_options_set_catalog(clgemm_options *options, const char *text) {
    CG_REQUIRE(options);
    return set_text(&options->catalog, text);
}
