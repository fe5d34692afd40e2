/* Overlay catalogs: what each kind of record does, and what is refused. */
#include "offline.h"

#define PROBLEM "gemm m=1024 n=1024 k=1024"
#define FORMAT "format 1\n"
#define TILE " loop=staged mma=fma multiply=f32 tile=32x64x16 warps=2x2\n"

enum { CONSTANTS_BYTES = 1 << 15 };

static words best_with(const char *profile, const char *overlay, const char *problem,
                       const char *recipe) {
    clgemm_context *context = open_profile(profile, overlay);
    words first = best(context, problem, recipe);
    clgemm_context_destroy(context);
    return first;
}

static double time_with(const char *profile, const char *overlay, const char *recipe) {
    clgemm_context *context = open_profile(profile, overlay);
    clgemm_ranking *ranking = rank(context, PROBLEM, recipe, SIZE_MAX);
    double nanoseconds = clgemm_ranking_nanoseconds(ranking, 0);
    ck_assert_double_gt(nanoseconds, 0);
    clgemm_ranking_destroy(ranking);
    clgemm_context_destroy(context);
    return nanoseconds;
}

static bool is_offered(const char *profile, const char *overlay) {
    clgemm_context *context = open_profile(profile, overlay);
    clgemm_ranking *ranking = rank(context, PROBLEM, "entry=mine", SIZE_MAX);
    ck_assert_str_eq(clgemm_ranking_entry(ranking, 0), "mine");
    bool offered = clgemm_ranking_suits_device(ranking, 0);
    clgemm_ranking_destroy(ranking);
    clgemm_context_destroy(context);
    return offered;
}

START_TEST(a_new_entry_is_offered_to_its_family_alone) {
    static const char overlay[] =
        FORMAT "family card inherits=gpu vendor=amd generations=1100x1199\n"
               "entry mine families=card" TILE;
    ck_assert(is_offered("amd-gfx1100", overlay));
    ck_assert(!is_offered("amd-gfx1201", overlay));
    ck_assert(!is_offered("nvidia-h100", overlay));
    ck_assert(is_offered("nvidia-h100", FORMAT "entry mine families=gpu" TILE));
}
END_TEST

START_TEST(a_record_amends_only_the_words_that_it_gives) {
    words recipe =
        best_with("nvidia-a100", FORMAT "entry fma-64x64 tile=64x32x8", PROBLEM, "entry=fma-64x64");
    ASSERT_CONTAINS(recipe.text, "loop=staged mma=fma multiply=f32 tile=64x32x8 ");
}
END_TEST

START_TEST(constants_reach_the_score) {
    const char *recipe = "entry=fma-32x32 split=1";
    double usual = time_with("small-gpu", "", recipe);
    ck_assert_double_gt(time_with("small-gpu", FORMAT "family gpu f32_rate=1", recipe), 2 * usual);
    ck_assert_double_ge(time_with("small-gpu", FORMAT "family gpu launch_ns=1e12", recipe), 1e12);
    ck_assert_double_gt(
        time_with("small-gpu", FORMAT "measured fma-32x32 family=gpu efficiency=0.01", recipe),
        2 * usual);
    ck_assert_double_eq(time_with("small-gpu", FORMAT "family hopper f32_rate=1", recipe), usual);
}
END_TEST

START_TEST(printed_constants_change_nothing) {
    static char constants[CONSTANTS_BYTES];
    const char *profile = clgemm_profile_name(_i);
    clgemm_context *context = open_profile(profile, "");
    ASSERT_OK(clgemm_context_constants(context, constants, sizeof constants, NULL));
    clgemm_context_destroy(context);
    ASSERT_CONTAINS(constants, "memory_rate=");
    ck_assert_double_eq(time_with(profile, constants, NULL), time_with(profile, "", NULL));
}
END_TEST

START_TEST(a_tuned_record_holds_for_its_problem_and_device_alone) {
    static const char overlay[] =
        FORMAT "tuned device=\"Small GPU\" problem=\"" PROBLEM "\" recipe=\"entry=plain\"";
    ASSERT_CONTAINS(best_with("small-gpu", overlay, PROBLEM, NULL).text, "entry=plain");
    ck_assert(!strstr(best_with("small-gpu", overlay, PROBLEM " k=1040", NULL).text, "plain"));
    ck_assert(!strstr(best_with("nvidia-t4", overlay, PROBLEM, NULL).text, "plain"));
}
END_TEST

static const struct {
    const char *text, *named;
} bad[] = {{"entry mine", "format 1"},
           {FORMAT "\n\nentyr mine", ":4:"},
           {FORMAT "entry loop=staged", "name"},
           {FORMAT "entry a;b families=gpu" TILE, "a;b"},
           {FORMAT "entry mine families=gpu", "mine needs"},
           {FORMAT "entry mine families=gpuu" TILE, "gpuu"},
           {FORMAT "entry plain tiel=1x1", "tile"},
           {FORMAT "entry plain stages=99", "99"},
           {FORMAT "family card inherits=card", "earlier"},
           {FORMAT "family gpu memory_rate=-5", "-5"},
           {FORMAT "family gpu memory_rate=fast", "fast"},
           {FORMAT "measured plain family=nobody", "nobody"},
           {FORMAT "tuned problem=\"gemm m=1\" recipe=\"entry=plain\"", "n= is missing"}};

START_TEST(a_bad_overlay_is_refused) {
    clgemm_context *context = NULL;
    ASSERT_FAILS(try_open("small-gpu", bad[_i].text, &context), CLGEMM_INVALID, bad[_i].named);
    ck_assert_ptr_null(context);
}
END_TEST

START_TEST(a_bad_recipe_is_refused) {
    clgemm_options *options = NULL;
    ASSERT_OK(clgemm_options_create(&options));
    ASSERT_FAILS(clgemm_options_set_recipe(options, "splat=2"), CLGEMM_INVALID, "split");
    ASSERT_FAILS(clgemm_options_set_recipe(options, "loop=round"), CLGEMM_INVALID, "round");
    ASSERT_FAILS(clgemm_options_set_recipe(options, "tile=8x8x8x8"), CLGEMM_INVALID, "8x8x8x8");
    ASSERT_OK(clgemm_options_set_recipe(options, "entry=fma-64x65"));
    clgemm_context *context = open_profile("small-gpu", "");
    clgemm_problem *problem = parse(PROBLEM);
    ASSERT_FAILS(clgemm_source(context, problem, options, NULL, 0, NULL), CLGEMM_INVALID,
                 "fma-64x64");
    ASSERT_OK(clgemm_options_set_recipe(options, "mma=wgmma loop=specialised"));
    ASSERT_FAILS(clgemm_source(context, problem, options, NULL, 0, NULL), CLGEMM_UNSUPPORTED,
                 "wgmma");
    clgemm_problem_destroy(problem);
    clgemm_context_destroy(context);
    clgemm_options_destroy(options);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("catalog");
    TCase *all = test_case(suite, "all");
    tcase_add_test(all, a_new_entry_is_offered_to_its_family_alone);
    tcase_add_test(all, a_record_amends_only_the_words_that_it_gives);
    tcase_add_test(all, constants_reach_the_score);
    tcase_add_loop_test(all, printed_constants_change_nothing, 0, profile_count());
    tcase_add_test(all, a_tuned_record_holds_for_its_problem_and_device_alone);
    tcase_add_loop_test(all, a_bad_overlay_is_refused, 0, LENGTH(bad));
    tcase_add_test(all, a_bad_recipe_is_refused);
    return suite;
}
