#include "offline.h"

#include "support/device.h"

int profile_count(void) {
    int count = 0;
    while (clgemm_profile_name(count)) count++;
    return count;
}

clgemm_status try_open(const char *profile, const char *overlay, clgemm_context **context) {
    clgemm_options *options = test_options(NULL);
    ASSERT_OK(clgemm_options_set_catalog(options, overlay));
    clgemm_status status = clgemm_context_create_offline(profile, options, context);
    clgemm_options_destroy(options);
    return status;
}

clgemm_context *open_profile(const char *profile, const char *overlay) {
    clgemm_context *context = NULL;
    ASSERT_OK(try_open(profile, overlay, &context));
    return context;
}

clgemm_problem *parse(const char *text) {
    clgemm_problem *problem = NULL;
    clgemm_status status = clgemm_problem_parse(text, &problem);
    ck_assert_msg(status == CLGEMM_SUCCESS, "%s: %s", text, clgemm_last_error());
    return problem;
}

words draw_problem(int turn) {
    test_random random = draw_start(10000 + turn);
    words problem = turn % 2 ? draw_conv(&random, NULL) : draw_gemm(&random);
    draw_features(&random, &problem);
    return problem;
}

clgemm_ranking *rank(const clgemm_context *context, const char *problem, const char *recipe,
                     size_t workspace_limit) {
    clgemm_problem *parsed = parse(problem);
    clgemm_options *options = test_options(recipe);
    ASSERT_OK(clgemm_options_set_workspace_limit(options, workspace_limit));
    clgemm_ranking *ranking = NULL;
    clgemm_status status = clgemm_ranking_create(context, parsed, options, &ranking);
    ck_assert_msg(status == CLGEMM_SUCCESS, "%s: %s", problem, clgemm_last_error());
    clgemm_options_destroy(options);
    clgemm_problem_destroy(parsed);
    return ranking;
}

words best(const clgemm_context *context, const char *problem, const char *recipe) {
    clgemm_ranking *ranking = rank(context, problem, recipe, SIZE_MAX);
    const char *rejection = clgemm_ranking_rejection(ranking, 0);
    ck_assert_msg(!rejection, "\"%s\" with \"%s\": %s", problem, recipe ? recipe : "", rejection);
    words first = {""};
    words_add(&first, "%s", clgemm_ranking_recipe(ranking, 0));
    clgemm_ranking_destroy(ranking);
    return first;
}

char *source_of(const clgemm_context *context, const char *problem, const char *recipe) {
    clgemm_problem *parsed = parse(problem);
    clgemm_options *options = test_options(recipe);
    size_t length = 0;
    clgemm_status status = clgemm_source(context, parsed, options, NULL, 0, &length);
    ck_assert_msg(status == CLGEMM_SUCCESS, "%s: %s", problem, clgemm_last_error());
    char *source = test_alloc(length + 1, 1);
    ASSERT_OK(clgemm_source(context, parsed, options, source, length + 1, NULL));
    ck_assert_uint_eq(strlen(source), length);
    clgemm_options_destroy(options);
    clgemm_problem_destroy(parsed);
    return source;
}
