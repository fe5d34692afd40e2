#include "runtime/options.h"

#include "base/files.h"
#include "base/integers.h"

#include <stdlib.h>
#include <string.h>

const clgemm_options cg_default_options = {
    .plan = {.workspace_limit = CG_HUGE, .allows_fallback = true}, .cache_limit = -1};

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

static int64_t as_limit(size_t bytes) {
    return (uint64_t)bytes > (uint64_t)CG_HUGE ? CG_HUGE : (int64_t)bytes;
}

clgemm_status clgemm_options_set_cache_limit(clgemm_options *options, size_t bytes) {
    CG_REQUIRE(options);
    options->cache_limit = as_limit(bytes);
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_options_set_workspace_limit(clgemm_options *options, size_t bytes) {
    CG_REQUIRE(options);
    options->plan.workspace_limit = as_limit(bytes);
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

clgemm_status clgemm_options_set_self_check(clgemm_options *options, clgemm_self_check which) {
    CG_REQUIRE(options);
    if (which < CLGEMM_CHECK_NONE || which > CLGEMM_CHECK_ALL)
        return CG_INVALID("%d is no clgemm_self_check", (int)which);
    options->plan.self_check = (int)which;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_options_set_threads(clgemm_options *options, int threads) {
    CG_REQUIRE(options);
    if (threads < 1)
        return CG_INVALID("the number of threads is %d, but must be at least 1", threads);
    options->plan.threads = threads;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_options_set_probe(clgemm_options *options, bool allowed) {
    CG_REQUIRE(options);
    options->probe = allowed ? CG_YES : CG_NO;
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
    if (text && strlen(text) > CG_TEXT_FILE_LIMIT)
        return CG_INVALID("the catalog is larger than the limit of %d bytes", CG_TEXT_FILE_LIMIT);
    return set_text(&options->catalog, text);
}
