/* What holds of every ranking, and the choices that no refitting of constants should change. */
#include "offline.h"

#include <math.h>
#include <stdlib.h>

enum { DRAWN_PROBLEMS = 120 };

#define LARGE "gemm m=4096 n=4096 k=4096 trans=nt "

static void check_ranking(const clgemm_context *context, const char *problem, size_t limit) {
    clgemm_ranking *ranking = rank(context, problem, NULL, limit);
    int at = 0;
    bool has_plain = false;
    for (double last = 0; at < clgemm_ranking_count(ranking); at++) {
        if (clgemm_ranking_rejection(ranking, at)) break;
        double time = clgemm_ranking_nanoseconds(ranking, at);
        if (!(isfinite(time) && time > 0 && time >= last) ||
            clgemm_ranking_workspace_size(ranking, at) > limit ||
            !clgemm_ranking_suits_device(ranking, at))
            ck_abort_msg("%s: %s is out of place", problem, clgemm_ranking_recipe(ranking, at));
        has_plain |= strcmp(clgemm_ranking_entry(ranking, at), "plain") == 0;
        last = time;
    }
    ck_assert_msg(has_plain, "%s: the plain kernel does not take it", problem);
    for (; at < clgemm_ranking_count(ranking); at++) {
        const char *reason = clgemm_ranking_rejection(ranking, at);
        if (!reason || !*reason) ck_abort_msg("%s: entry %d has no reason", problem, at);
    }
    clgemm_ranking_destroy(ranking);
}

/* Those without f64 refuse it, which profiles.c tests. */
START_TEST(every_valid_problem_has_an_ordered_ranking) {
    clgemm_context *context = open_profile(clgemm_profile_name(_i), "");
    for (int i = 0; i < DRAWN_PROBLEMS; i++) {
        words problem = draw_problem(DRAWN_PROBLEMS * _i + i);
        if (!strstr(problem.text, "f64"))
            check_ranking(context, problem.text, i % 3 ? SIZE_MAX : 0);
    }
    check_ranking(context, LARGE "type=f16", 0);
    check_ranking(context, "gemm m=2000000000 n=1 k=1", SIZE_MAX);
    check_ranking(context, "gemm m=1 n=1 k=2000000000", SIZE_MAX);
    clgemm_context_destroy(context);
}
END_TEST

static const char *const varied[] = {
    "gemm m=4096 n=4096 k=4096 type=f16",
    "gemm m=100 n=60 k=30000",
    "gemm m=3001 n=2003 k=1001 type=s8 trans=tn",
    "gemm m=7 n=2560 k=3072 trans=tn type=f16", /* a skinny entry gains tenfold by a swap */
    "gemm m=4 n=4096 k=4096 type=f16 b_type=u4 b_scale=128x1 trans=nt",
    "conv batch=8 in=64 out=64 size=56x56 filter=3x3 pad=1 type=bf16 layout=nhwc pass=weights",
    "conv batch=8 in=64 out=64 groups=64 size=56x56 filter=3x3"};

START_TEST(planning_finds_what_ranks_first) {
    clgemm_context *context = open_profile(clgemm_profile_name(_i), "");
    for (int i = 0; i < DRAWN_PROBLEMS + LENGTH(varied); i++) {
        words drawn = draw_problem(i);
        const char *text = i < DRAWN_PROBLEMS ? drawn.text : varied[i - DRAWN_PROBLEMS];
        if (strstr(text, "f64")) continue;
        clgemm_problem *problem = parse(text);
        words found;
        ASSERT_OK(clgemm_recipe(context, problem, NULL, found.text, sizeof found.text, NULL));
        words first = best(context, text, NULL);
        ck_assert_str_eq(found.text, first.text);
        clgemm_problem_destroy(problem);
    }
    clgemm_context_destroy(context);
}
END_TEST

/* A recipe from a log must give the kernel that was logged. */
START_TEST(every_ranked_recipe_can_be_fed_back) {
    clgemm_context *context = open_profile(clgemm_profile_name(_i), "");
    for (int i = 0; i < LENGTH(varied); i++) {
        clgemm_ranking *ranking = rank(context, varied[i], NULL, SIZE_MAX);
        for (int at = 0; at < clgemm_ranking_count(ranking); at++) {
            if (clgemm_ranking_rejection(ranking, at)) break;
            words again = best(context, varied[i], clgemm_ranking_recipe(ranking, at));
            ck_assert_str_eq(again.text, clgemm_ranking_recipe(ranking, at));
        }
        clgemm_ranking_destroy(ranking);
    }
    clgemm_context_destroy(context);
}
END_TEST

static const struct {
    const char *words, *allowed;
} precisions[] = {{"type=f32", " f32 f32_in_f64 f64 "},
                  {"type=f64 math=f16,bf16,tf32,relaxed", " f64 "},
                  {"math=tf32", " tf32 f32 f32_in_f64 f64 "},
                  {"math=tf32x3", " tf32x3 f32 f32_in_f64 f64 "},
                  {"math=bf16", " bf16 tf32 f32 f32_in_f64 f64 "},
                  {"type=f16 math=bf16", " f16 tf32 f32 f32_in_f64 f64 "},
                  {"type=bf16 math=f16", " bf16 tf32 f32 f32_in_f64 f64 "},
                  {"a_type=f16 b_type=bf16", " tf32 f32 f32_in_f64 f64 "},
                  {"b_type=u4 b_scale=32x1", " bf16x3 f32 f32_in_f64 f64 "},
                  {"type=e4m3 a_scale=1x32 b_scale=32x1 b_scale_type=e8m0",
                   " scaled_fp8 scaled_f16 f32 f32_in_f64 f64 "},
                  {"type=s8", " int8 int32 "},
                  {"type=u8 a_zero=tensor", " int8 int9 int32 "}};

START_TEST(no_entry_lowers_precision_or_adds_atomically_unasked) {
    clgemm_context *context = open_profile(clgemm_profile_name(_i), "");
    words profile;
    ASSERT_OK(clgemm_context_profile(context, profile.text, sizeof profile.text, NULL));
    for (int i = 0; i < LENGTH(precisions); i++) {
        if (strstr(precisions[i].words, "f64") && !strstr(profile.text, "f64")) continue;
        words problem = {"gemm m=256 n=256 k=8192 trans=nt "};
        words_add(&problem, "%s", precisions[i].words);
        clgemm_ranking *ranking = rank(context, problem.text, NULL, SIZE_MAX);
        for (int at = 0; at < clgemm_ranking_count(ranking); at++) {
            if (clgemm_ranking_rejection(ranking, at)) break;
            const char *recipe = clgemm_ranking_recipe(ranking, at);
            const char *type = strstr(recipe, "multiply=") + strlen("multiply=");
            words spaced = {""};
            words_add(&spaced, " %.*s ", (int)strcspn(type, " "), type);
            ck_assert_msg(strstr(precisions[i].allowed, spaced.text) && !strstr(recipe, "atomic"),
                          "%s is offered %s", problem.text, recipe);
        }
        clgemm_ranking_destroy(ranking);
    }
    clgemm_context_destroy(context);
}
END_TEST

static const struct {
    const char *profile, *problem, *chosen;
} choices[] = {
    {"nvidia-h100", LARGE "type=f16", "mma=wgmma multiply=f16"},
    {"nvidia-h100", LARGE "type=bf16 trans=tn", "mma=wgmma multiply=bf16"},
    {"nvidia-h100", LARGE "type=s8", "mma=wgmma multiply=int8"},
    {"nvidia-h100", LARGE "type=e4m3", "mma=wgmma multiply=fp8"},
    {"nvidia-h100", LARGE "math=tf32", "mma=wgmma multiply=tf32"},
    {"nvidia-h100", LARGE "type=f64", "mma=mma_sync multiply=f64"},
    {"nvidia-h100", LARGE "type=f16 m=4095 n=4095 k=4095", "multiply=f16"},
    {"nvidia-h100",
     "conv batch=32 in=3 out=64 size=224x224 filter=7x7 stride=2 type=f16 layout=nhwc",
     "multiply=f16"},
    {"nvidia-h100",
     "conv batch=32 in=96 out=96 groups=96 size=56x56 filter=3x3 type=f16 layout=nhwc",
     "loop=sliding"},
    {"nvidia-h100",
     "conv batch=32 in=96 out=96 groups=96 size=56x56 filter=3x3 pad=1 stride=2 pass=data",
     "loop=channelwise"},
    {"nvidia-h100", LARGE "trans=nt type=e4m3 a_scale=1x128 b_scale=128x128 d_type=bf16",
     "multiply=scaled_fp8"},
    {"nvidia-h100", "gemm row_ends=8 m=92 a_rows=46 n=6144 k=2048 trans=nt type=f16 b_type=q5_k",
     "entry=narrow-128x32"},
    {"nvidia-h100", "gemm m=64 n=4096 k=4096 trans=nt type=f16 b_type=q4_k", "loop=mixed"},
    {"nvidia-h100", "gemm m=17 n=14336 k=1536 trans=nt type=f16 b_type=mxfp4", "loop=rings"},
    {"nvidia-h100",
     "conv batch=187 in=128 out=80 size=42x42 filter=1x5 stride=2 pad=0x2 pass=weights type=bf16",
     "mma=wgmma"},
    {"nvidia-rtx4090",
     LARGE "trans=nt type=e4m3 a_scale=1x32 b_scale=32x1 a_scale_type=e8m0 b_scale_type=e8m0",
     "mma=mma_sync multiply=bf16"},
    {"nvidia-h100", LARGE "trans=nt type=u8 a_zero=tensor d_type=s32", "zeros=sums"},
    {"nvidia-h100", "gemm m=256 n=256 k=1000000 type=u8 a_zero=tensor a_zero_type=s32 d_type=f32",
     "pack=b"},
    {"nvidia-h100", "gemm m=8192 n=14336 k=4096 trans=nt type=bf16 row_ends=8", "band=8"},
    {"nvidia-h100",
     "conv batch=32 in=256 out=256 size=28x28 filter=3x3 pad=1 a_type=u8 a_zero=tensor b_type=s8 "
     "d_type=s32",
     "zeros=sums"},
    {"nvidia-h100", "conv batch=4 in=96 out=48 size=100x100x100 filter=3 stride=2 type=f16",
     "channels=last"},
    {"nvidia-h100",
     "conv pass=data batch=64 in=256 out=512 size=32x32 filter=4x4 stride=2 pad=1 type=f16",
     "swap=no"},
    {"nvidia-h100", LARGE "trans=nt b_type=u4 b_scale=32x1", "multiply=bf16x3"},
    {"nvidia-h100", LARGE "m=16 trans=nn type=f16 b_type=u4 b_scale=128x1", "loop=mixed"},
    {"nvidia-h100", LARGE "a_type=f32 b_type=f16 math=f16", "convert=a"},
    {"nvidia-a100", LARGE "trans=nn type=f16 b_type=u4 b_scale=32x1", "convert=b"},
    {"nvidia-h100",
     "conv batch=32 in=128 out=128 groups=32 size=56x56 filter=3x3 pad=1 type=f16 layout=nhwc",
     "loop=patch"},
    {"nvidia-a100",
     "conv batch=32 in=128 out=128 groups=32 size=56x56 filter=3x3 pad=1 type=f16 layout=nhwc",
     "loop=grouped"},
    {"nvidia-h100", "conv in=1 out=1 size=4096x4096 filter=5x5 pad=2 type=f16", "loop=patch"},
    {"nvidia-h100", "conv batch=32 in=256 out=256 size=28x28 filter=3x3 pad=1 math=f16 layout=nhwc",
     "relayout=yes"},
    {"nvidia-h100",
     "conv pass=weights batch=32 in=128 out=128 size=28x28 filter=3x3 pad=1 type=f16",
     "relayout=yes"},
    {"nvidia-h100",
     "conv pass=weights batch=32 in=96 out=96 groups=96 size=56x56 filter=7x7 type=f16 layout=nhwc",
     "loop=patch"},
    {"nvidia-a100", LARGE "type=f16", "mma=mma_sync"},
    {"nvidia-t4", LARGE "type=f16", "mma=mma_sync"},
    {"nvidia-rtx5090", LARGE "type=f16", "mma=mma_sync"},
    {"intel-iris-xe", LARGE "type=f32", "loop=direct mma=fma"},
    {"amd-gfx906", LARGE "type=f32", "entry=wave64"},
    {"intel-a770", LARGE "type=f16", "mma=dpas"},
    {"intel-b580", LARGE "type=bf16", "mma=dpas"},
    {"intel-pvc", LARGE "type=s8", "mma=dpas"},
    {"amd-gfx942", LARGE "type=f16", "mma=mfma"},
    {"amd-gfx1100", LARGE "type=f16", "mma=wmma"},
    {"amd-gfx1201", LARGE "type=bf16", "mma=wmma"},
    {"small-gpu", LARGE "type=f16", "loop=staged mma=fma"},
    {"small-gpu", LARGE "type=s8", "loop=staged"},
    {"small-gpu", "gemm m=1 n=4096 k=4096 trans=nt", "loop=skinny"},
    {"mali-g71", LARGE "type=f32", "loop=blocked"},
    {"adreno-650", LARGE "type=f16 math=relaxed", "loop=blocked mma=fma multiply=f16"},
    {"amd-gfx1030", LARGE "type=f16 math=relaxed", "mma=fma multiply=f16"},
    {"amd-gfx942", LARGE "type=e4m3", "mma=mfma multiply=fp8"},
    {"amd-gfx1201", LARGE "type=e5m2", "mma=wmma multiply=fp8"},
    {"amd-gfx1030", "gemm m=1 n=8192 k=4096 trans=nt type=s8 d_type=f32 b_type=s4 b_scale=32x1",
     "loop=skinny"},
    {"nvidia-t4", "gemm m=8 n=8192 k=4096 trans=nt type=f16 b_type=u4 b_scale=32x1",
     "loop=skinny mma=mma_sync"},
};

START_TEST(the_hardware_is_used) {
    clgemm_context *context = open_profile(choices[_i].profile, "");
    ASSERT_CONTAINS(best(context, choices[_i].problem, NULL).text, choices[_i].chosen);
    clgemm_context_destroy(context);
}
END_TEST

START_TEST(k_is_split_where_tiles_are_too_few) {
    clgemm_context *context = open_profile("nvidia-h100", "");
    ASSERT_CONTAINS(best(context, "gemm m=64 n=64 k=1000000 type=f16", NULL).text, "finish=");
    ck_assert(!strstr(best(context, "gemm m=8192 n=8192 k=64 type=f16", NULL).text, "finish="));
    clgemm_context_destroy(context);
}
END_TEST

/* The copy engine takes all three, but is slow on rows that start 16 bytes into a sector. */
START_TEST(rows_that_start_inside_a_sector_are_packed_where_reuse_pays) {
    clgemm_context *context = open_profile("nvidia-h100", "");
    ck_assert(!strstr(best(context, "gemm m=5000 n=5000 k=5000 type=f16", NULL).text, "pack=none"));
    ASSERT_CONTAINS(best(context, "gemm m=4992 n=4992 k=4992 type=f16", NULL).text, "pack=none");
    ASSERT_CONTAINS(best(context, "gemm m=64 n=5000 k=4992 type=f16", NULL).text, "pack=none");
    clgemm_context_destroy(context);
}
END_TEST

START_TEST(a_copy_that_does_not_fit_is_made_in_pieces) {
    static const size_t limits[] = {0, 1 << 20, 8 << 20, 24 << 20};
    clgemm_context *context = open_profile("nvidia-h100", "");
    clgemm_ranking *ranking =
        rank(context, LARGE "a_type=f32 b_type=f16 math=f16", NULL, limits[_i]);
    ck_assert_ptr_null(clgemm_ranking_rejection(ranking, 0));
    ck_assert_uint_le(clgemm_ranking_workspace_size(ranking, 0), limits[_i]);
    if (_i >= 2) ASSERT_CONTAINS(clgemm_ranking_recipe(ranking, 0), "convert=a pieces=");
    clgemm_ranking_destroy(ranking);
    clgemm_context_destroy(context);
}
END_TEST

START_TEST(a_partial_recipe_is_obeyed_and_completed) {
    clgemm_context *context = open_profile("nvidia-h100", "");
    words recipe = best(context, LARGE "type=f16", "mma=mma_sync order=hilbert stages=2");
    static const char *const expected[] = {"mma=mma_sync", "order=hilbert", "stages=2",
                                           "entry=",       "tile=",         "split="};
    for (int i = 0; i < LENGTH(expected); i++) ASSERT_CONTAINS(recipe.text, expected[i]);
    clgemm_context_destroy(context);
}
END_TEST

static const struct {
    const char *profile, *words, *recipe, *reason;
} rejections[] = {
    {"nvidia-h100", "type=f32", "entry=wgmma-128x128", "math mode"},
    {"nvidia-a100", "type=f16", "entry=wgmma-128x128", "instruction"},
    {"small-gpu", "type=f32", "entry=fma-128x128", "work-group"},
    {"small-gpu", "type=f32", "entry=fma-64x64 tile=128x128x32", "local memory"},
    {"nvidia-h100", "type=f32", "entry=fma-64x64 tile=63x64x16", "divide"},
    {"nvidia-h100", "type=f32", "entry=fma-64x64 split=2 finish=atomic", "atomic"},
    {"nvidia-h100", "type=f16", "entry=rings-32x16", "4 or 8 bits"},
    {"nvidia-h100", "type=f16 b_type=u4", "entry=rings-32x16 feed=registers", "cp.async"},
    {"nvidia-h100", "type=f16 b_type=u4 b_scale=16x1", "entry=rings-32x16 swap=yes", "one scale"}};

START_TEST(a_rejection_gives_its_reason) {
    clgemm_context *context = open_profile(rejections[_i].profile, "");
    words problem = {LARGE};
    words_add(&problem, "%s", rejections[_i].words);
    clgemm_ranking *ranking = rank(context, problem.text, rejections[_i].recipe, SIZE_MAX);
    ASSERT_CONTAINS(clgemm_ranking_rejection(ranking, 0), rejections[_i].reason);
    clgemm_ranking_destroy(ranking);
    clgemm_context_destroy(context);
}
END_TEST

/* The entry takes the largest of this gradient's products, but not the others. */
START_TEST(a_recipe_must_suit_every_product) {
    clgemm_context *context = open_profile("nvidia-h100", "");
    clgemm_ranking *ranking =
        rank(context,
             "conv pass=data batch=2 in=32 out=17 size=7x9 filter=2x2 stride=2x1 pad=1x2 "
             "pad_end=2x2 type=bf16 a_align=2 b_align=2",
             "entry=wgmma-128x192", SIZE_MAX);
    ASSERT_CONTAINS(clgemm_ranking_rejection(ranking, 0), "finely strided");
    clgemm_ranking_destroy(ranking);
    clgemm_context_destroy(context);
}
END_TEST

static double predicted_time(const clgemm_context *context, const char *problem) {
    clgemm_ranking *ranking = rank(context, problem, "entry=plain", SIZE_MAX);
    ck_assert_ptr_null(clgemm_ranking_rejection(ranking, 0));
    double time = clgemm_ranking_nanoseconds(ranking, 0);
    clgemm_ranking_destroy(ranking);
    return time;
}

// Each of the 16 stride phases is a product of its own, as large as the unstrided problem.
START_TEST(the_predicted_time_is_that_of_all_tasks) {
    clgemm_context *context = open_profile("nvidia-h100", "");
    double one = predicted_time(context, "conv pass=data batch=8 in=64 out=64 size=15x15 filter=2");
    double all =
        predicted_time(context, "conv pass=data batch=8 in=64 out=64 size=60x60 filter=8 stride=4");
    ck_assert_double_eq_tol(all / one, 16, 4);
    clgemm_context_destroy(context);
}
END_TEST

static words draw_stray_words(test_random *random) {
    static const int sizes[] = {1, 2, 3, 4, 7, 8, 16, 24, 32, 64, 128, 256};
    static const char *const counts[] = {"lanes", "slices", "stages", "resident", "split", "band"};
    static const char *const others[] = {
        "swap=yes",    "swap=groups",   "swap=no",         "pack=both",           "pack=none",
        "feed=async",  "store=local",   "schedule=stream", "schedule=persistent", "finish=last",
        "order=snake", "channels=last", "geometry=open",   "promote=yes"};
    words recipe = {""};
    int first = RANDOM_ITEM(random, sizes);
    int second = RANDOM_ITEM(random, sizes);
    if (test_random_one_in(random, 2))
        words_add(&recipe, "tile=%dx%dx%d ", first, second, RANDOM_ITEM(random, sizes));
    else if (test_random_one_in(random, 2))
        words_add(&recipe, "warps=%dx%d ", first % 9 + 1, second % 9 + 1);
    if (!recipe.text[0] || test_random_one_in(random, 3)) {
        const char *key = RANDOM_ITEM(random, counts);
        words_add(&recipe, "%s=%d ", key, RANDOM_ITEM(random, sizes) % 17);
    }
    if (test_random_one_in(random, 2)) words_add(&recipe, "%s", RANDOM_ITEM(random, others));
    return recipe;
}

/* A partial recipe is laid over every entry, most of which it was not meant for. */
START_TEST(stray_words_give_each_entry_a_time_or_a_reason) {
    static const char *const narrow[] = {
        "conv pass=weights batch=2 in=8 out=8 groups=8 size=9x6 filter=3x3 pad=1 layout=nhwc",
        "conv batch=2 in=32 out=32 groups=32 size=20x20 filter=3x3 pad=1 type=f16"};
    clgemm_context *context = open_profile(clgemm_profile_name(_i), "");
    test_random random = draw_start(_i);
    for (int i = 0; i < DRAWN_PROBLEMS; i++) {
        words drawn = draw_problem(DRAWN_PROBLEMS * _i + i);
        const char *problem = i % 3 == 0   ? RANDOM_ITEM(&random, narrow)
                              : i % 3 == 1 ? RANDOM_ITEM(&random, varied)
                                           : drawn.text;
        if (strstr(problem, "f64")) continue;
        words recipe = draw_stray_words(&random);
        clgemm_ranking *ranking = rank(context, problem, recipe.text, SIZE_MAX);
        for (int at = 0; at < clgemm_ranking_count(ranking); at++) {
            const char *reason = clgemm_ranking_rejection(ranking, at);
            double time = reason ? 0 : clgemm_ranking_nanoseconds(ranking, at);
            if (reason ? !*reason : !(isfinite(time) && time > 0))
                ck_abort_msg("%s with %s: entry %d", problem, recipe.text, at);
        }
        if (!clgemm_ranking_rejection(ranking, 0)) free(source_of(context, problem, recipe.text));
        clgemm_ranking_destroy(ranking);
    }
    clgemm_context_destroy(context);
}
END_TEST

static const struct {
    const char *profile, *problem, *recipe;
    bool is_cut;
} lengthy[] = {{"small-gpu", "gemm m=8192 n=8192 k=8192", NULL, true},
               {"small-gpu", "gemm m=2048 n=2048 k=2048", "entry=plain", true},
               {"small-gpu", "gemm m=128 n=128 k=40000000 type=f16", NULL, true}, /* one tile */
               {"intel-iris-xe", "gemm m=8192 n=8192 k=8192", "schedule=persistent", true},
               {"nvidia-rtx4090", "gemm m=16384 n=16384 k=16384 type=f64", NULL, true},
               {"small-gpu", "gemm m=2048 n=2048 k=2048", NULL, false},
               {"nvidia-h100", "gemm m=40000 n=40000 k=40000 type=f64", NULL, false},
               {"amd-gfx942", "gemm m=60000 n=60000 k=60000", NULL, false}};

START_TEST(no_launch_outlasts_a_displays_watchdog) {
    clgemm_context *context = open_profile(lengthy[_i].profile, "");
    clgemm_ranking *ranking = rank(context, lengthy[_i].problem, lengthy[_i].recipe, SIZE_MAX);
    const char *word = strstr(clgemm_ranking_recipe(ranking, 0), "launches=");
    ck_assert_int_eq(word != NULL, lengthy[_i].is_cut);
    if (word) {
        double each = clgemm_ranking_nanoseconds(ranking, 0) / strtod(strchr(word, '=') + 1, NULL);
        ck_assert_double_lt(each, 5e8);
        ck_assert_double_gt(each, 1e8);
    }
    clgemm_ranking_destroy(ranking);
    clgemm_context_destroy(context);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("selection");
    TCase *all = test_case(suite, "all");
    int profiles = profile_count();
    tcase_add_loop_test(all, every_valid_problem_has_an_ordered_ranking, 0, profiles);
    tcase_add_loop_test(all, planning_finds_what_ranks_first, 0, profiles);
    tcase_add_loop_test(all, every_ranked_recipe_can_be_fed_back, 0, profiles);
    tcase_add_loop_test(all, no_entry_lowers_precision_or_adds_atomically_unasked, 0, profiles);
    tcase_add_loop_test(all, the_hardware_is_used, 0, LENGTH(choices));
    tcase_add_test(all, k_is_split_where_tiles_are_too_few);
    tcase_add_test(all, rows_that_start_inside_a_sector_are_packed_where_reuse_pays);
    tcase_add_loop_test(all, a_copy_that_does_not_fit_is_made_in_pieces, 0, 4);
    tcase_add_test(all, a_partial_recipe_is_obeyed_and_completed);
    tcase_add_loop_test(all, a_rejection_gives_its_reason, 0, LENGTH(rejections));
    tcase_add_loop_test(all, no_launch_outlasts_a_displays_watchdog, 0, LENGTH(lengthy));
    tcase_add_test(all, a_recipe_must_suit_every_product);
    tcase_add_test(all, the_predicted_time_is_that_of_all_tasks);
    tcase_add_loop_test(all, stray_words_give_each_entry_a_time_or_a_reason, 0, profiles);
    return suite;
}
