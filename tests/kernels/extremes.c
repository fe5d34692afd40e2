/* Problems at the edge of what the types can hold: very long sums, integers past 32 bits, and zero
 * points and scales of any size. */
#include "entries.h"
#include "topics.h"
#include "trial.h"

#include <math.h>
#include <stdio.h>

/* Long enough for every kernel to add in chunks, and a ragged last one. */
enum { LONG_K = 65 * 1024 + 128, WRAPPING_K = 40000 };

static void expect_near(const trial *t, clgemm_role role, double expected, double fraction) {
    const tensor *found = &t->of[role];
    for (size_t i = 0; i < found->count; i++)
        ck_assert_msg(fabs(found->values[i] - expected) <= fraction * fabs(expected),
                      "\"%s\" with \"%s\": %s[%zu] is %.17g, not %.17g", t->text, t->recipe,
                      clgemm_role_name(role), i, found->values[i], expected);
}

/* A product of `k` for the entry, or else a weight gradient over as many pixels. */
static trial *deep_problem(const entry *e, int k, const char *words) {
    if (e->takes_gemm) return trial_create("gemm m=17 n=9 k=%d trans=nt %s", k, words);
    return trial_create(
        "conv pass=weights in=8 out=8 groups=8 size=%dx66 filter=3x3 layout=nhwc %s", k / 64 + 2,
        words);
}

static const char *const rounding_types[] = {"type=f32", "type=f16 d_type=f32",
                                             "type=f16 b_type=u4 d_type=f32", "type=f64"};

/* Equal products round the same way each time, so one accumulator would drift by 6e-4. A matrix
 * instruction cuts where it should round, which costs it more than it does NumPy. */
START_TEST(long_sums_do_not_drift) {
    const entry *e = entry_at(_i);
    bool ran = false;
    for (int i = 0; i < LENGTH(rounding_types) && !ran; i++) {
        trial *t = deep_problem(e, LONG_K, rounding_types[i]);
        ran = trial_accepts(t, e->whole);
        if (ran) {
            trial_check(t, e->whole);
            tensor_fill(&t->of[CLGEMM_A], 0.1);
            tensor_fill(&t->of[CLGEMM_B], 3);
            trial_run(t, e->whole);
            double fraction = strstr(e->kind, "mma=fma") ? 1.2e-5 : 5e-5;
            if (t->of[CLGEMM_A].type == CLGEMM_F64) fraction = 2e-13;
            expect_near(t, CLGEMM_D, t->of[CLGEMM_A].values[0] * 3 * LONG_K, fraction);
        }
        trial_destroy(t);
    }
    bool only_filters = !e->takes_gemm && strcmp(e->pass, "forward") == 0;
    ck_assert_msg(ran || only_filters || strstr(e->kind, "mma=dot"), "%s took no long sum",
                  e->recipe);
}
END_TEST

static const char *const deep_recipes[] = {NULL, "split=1", "entry=fma-32x32 split=3",
                                           "entry=fma-32x32 schedule=stream"};

START_TEST(a_million_tenths_add_up) {
    trial *t = trial_create("gemm m=4 n=4 k=%d a_sums=yes b_sums=yes", 1 << 20);
    tensor_fill(&t->of[CLGEMM_A], 0.1);
    tensor_fill(&t->of[CLGEMM_B], 1);
    trial_run(t, deep_recipes[_i]);
    expect_near(t, CLGEMM_D, 104857.6, 1e-5);
    expect_near(t, CLGEMM_A_SUMS, 104857.6, 1e-5);
    expect_near(t, CLGEMM_B_SUMS, 1 << 20, 0);
    trial_destroy(t);
}
END_TEST

/* Past 2^24, adding 1 to an f32 changes nothing. */
START_TEST(a_sum_of_ones_does_not_stall) {
    enum { K = 5 << 23 };
    trial *t = trial_create("gemm m=1 n=1 k=%d a_type=e4m3 b_type=e4m3 d_type=f32", K);
    tensor_fill(&t->of[CLGEMM_A], 1);
    tensor_fill(&t->of[CLGEMM_B], 1);
    trial_run(t, "split=1");
    trial_expect_all(t, K);
    trial_destroy(t);
}
END_TEST

START_TEST(a_long_sum_keeps_infinity) {
    trial *t = trial_create("gemm m=3 n=3 k=%d", LONG_K);
    t->of[CLGEMM_A].values[5] = (double)INFINITY;
    t->of[CLGEMM_A].values[LONG_K + 700] = (double)NAN;
    trial_check(t, deep_recipes[_i]);
    trial_destroy(t);
}
END_TEST

/* The sums pass 2^31, and C brings them back. */
static void check_wrapping_sums(trial *t, const char *recipe) {
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        for (size_t i = 0; i < t->of[input].count; i++)
            t->of[input].values[i] = 255 - fmod(t->of[input].values[i], 16);
    tensor_fill(&t->of[CLGEMM_C], -2e9);
    trial_check(t, recipe);
    ck_assert_double_gt(t->of[CLGEMM_D].values[0], 4e8);
}

/* Some entries for GEMM multiply only in f32. */
static bool multiplies_in_int32(const entry *e) {
    trial *t = trial_create("gemm m=32 n=32 k=256 trans=nt type=u8 d_type=s32");
    bool takes_integers = !e->takes_gemm || trial_accepts(t, e->whole);
    trial_destroy(t);
    return takes_integers && strstr(e->kind, "mma=fma");
}

START_TEST(integer_sums_may_pass_32_bits) {
    const entry *e = entry_at(_i);
    trial *t = deep_problem(e, WRAPPING_K, "type=u8 d_type=s32 beta=1");
    if (trial_accepts(t, e->whole))
        check_wrapping_sums(t, e->whole);
    else
        ck_assert_msg(!(strstr(e->kind, "loop=staged") && multiplies_in_int32(e)),
                      "%s took no wide sum", e->recipe);
    trial_destroy(t);
}
END_TEST

START_TEST(split_integer_sums_may_pass_32_bits) {
    static const char *const recipes[] = {"split=2", "entry=dot-64x64 split=12 finish=step",
                                          "entry=fma-32x32 schedule=stream"};
    trial *t = trial_create("gemm m=40 n=70 k=%d type=u8 d_type=s32 beta=1", WRAPPING_K);
    check_wrapping_sums(t, recipes[_i]);
    trial_destroy(t);
}
END_TEST

static const struct {
    const char *words;
    double a, b, a_zero, b_zero, a_scale, b_scale, result;
} uniform_cases[] = {
    {"k=40000 type=u8 d_type=s32 a_scale=tensor", 255, 255, .a_scale = 0x1p-8, .result = 10160156},
    {"k=40000 type=u8 d_type=s32", 255, 255, .result = INT32_MAX},
    {"k=1024 a_type=u8 b_type=s8 d_type=f32 a_zero=tensor a_zero_type=s32", 100, 100,
     .a_zero = -25500, .result = 25600.0 * 100 * 1024},
    {"k=4 a_scale=tensor b_scale=tensor", 0x1p60, 0x1p60, .a_scale = 0x1p-83, .b_scale = 0x1p-83,
     .result = 0x1p-44},
    {"k=4 a_scale=tensor b_scale=tensor", 0x1p90, 0x1p90, .a_scale = 0x1p-90, .b_scale = 0x1p-90,
     .result = 4},
    {"k=4 type=bf16 a_scale=row b_scale=col", 0x1p60, 0x1p60, .a_scale = 0x1p-83,
     .b_scale = 0x1p-83, .result = 0x1p-44},
    {"k=4 type=bf16 a_scale=row b_scale=col", 0x1p-60, 0x1p-60, .a_scale = 0x1p83,
     .b_scale = 0x1p83, .result = 0x1p48},
    {"k=4 type=s8 d_type=f32 a_scale=row b_scale=col alpha=1267650600228229401496703205376", 1, 1,
     .a_scale = 0x1p100, .b_scale = 0x1p-120, .result = 0x1p82},
    {"k=4 type=s8 d_type=f64 a_scale=row b_scale=col a_scale_type=f64 b_scale_type=f64", 1, 1,
     .a_scale = 0x1p1000, .b_scale = 0x1p-1010, .result = 0x1p-8},
    {"k=40000 type=u8 d_type=s32 alpha=-1073741824 beta=1", 255, 255, .result = INT32_MIN},
    {"k=64 type=s8 d_type=s32 a_zero=tensor b_zero=tensor a_zero_type=s32 b_zero_type=s32", 127, 0,
     .a_zero = INT32_MIN, .b_zero = 0x1p30, .result = INT32_MIN},
    {"k=64 type=s8 d_type=f32 a_zero=tensor b_zero=tensor a_zero_type=s32 b_zero_type=s32", 0, 0,
     .a_zero = INT32_MIN, .b_zero = INT32_MIN, .result = 0x1p68},
    {"k=128 type=f16 d_type=f32 b_type=s4 b_scale=32x1", 1024, 3, .b_scale = 0x1p-28,
     .result = 3 * 0x1p-11},
    {"k=128 type=f16 d_type=f32 b_type=s8 b_scale=32x1", 0x1p-10, 100, .b_scale = 1000,
     .result = 12500}};

START_TEST(uniform_inputs_give_the_exact_result) {
    trial *t = trial_create("gemm m=5 n=19 trans=nt %s", uniform_cases[_i].words);
    tensor_fill(&t->of[CLGEMM_A], uniform_cases[_i].a);
    tensor_fill(&t->of[CLGEMM_B], uniform_cases[_i].b);
    tensor_fill(&t->of[CLGEMM_A_ZERO], uniform_cases[_i].a_zero);
    tensor_fill(&t->of[CLGEMM_B_ZERO], uniform_cases[_i].b_zero);
    tensor_fill(&t->of[CLGEMM_A_SCALE], uniform_cases[_i].a_scale);
    tensor_fill(&t->of[CLGEMM_B_SCALE], uniform_cases[_i].b_scale);
    trial_run(t, NULL);
    trial_expect_all(t, uniform_cases[_i].result);
    trial_destroy(t);
}
END_TEST

/* Every other zero point lies in its owner's range, so that both ways to a sum meet in each run. */
static void spread_zero_points(tensor *zeros) {
    for (size_t i = 0; i < zeros->count; i++)
        zeros->values[i] = i % 2 ? fmod(fabs(zeros->values[i]), 100) : zeros->values[i] * 3000;
}

#define FREE_ZEROS "a_type=u8 b_type=s8 d_type=f32 beta=1 a_zero_type=s32 b_zero_type=s32 "

static bool check_free_zeros(trial *t, const char *recipe) {
    bool accepted = trial_accepts(t, recipe);
    spread_zero_points(&t->of[CLGEMM_A_ZERO]);
    spread_zero_points(&t->of[CLGEMM_B_ZERO]);
    t->in_place = true;
    if (accepted) trial_check(t, recipe);
    trial_destroy(t);
    return accepted;
}

START_TEST(zero_points_may_lie_anywhere) {
    const entry *e = entry_at(_i);
    trial *t = e->takes_gemm
                   ? trial_create("gemm m=37 n=21 k=90 " FREE_ZEROS "a_zero=row b_zero=col")
                   : trial_create("conv pass=%s in=8 out=8 groups=8 size=9x7 filter=3x3 pad=1 "
                                  "layout=nhwc " FREE_ZEROS "a_zero=tensor b_zero=channel",
                                  e->pass);
    ck_assert_msg(check_free_zeros(t, e->whole) || !multiplies_in_int32(e),
                  "%s took no s32 zero points", e->recipe);
}
END_TEST

static const char *const free_zero_cases[][2] = {
    {"gemm m=37 n=21 k=900 batch=2 a_zero=1x300 b_zero=col", "split=3"},
    {"gemm m=37 n=21 k=900 a_zero=row b_zero=128x1 trans=tt", "entry=fma-32x32 split=3"},
    {"conv in=6 out=10 size=9x7 filter=3x3 pad=1 a_zero=channel b_zero=channel", NULL},
    {"conv pass=data in=6 out=10 size=8x8 filter=3x3 pad=1 stride=2 a_zero=tensor b_zero=tensor",
     "entry=fma-32x32"}};

START_TEST(zero_points_may_lie_anywhere_in_any_form) {
    ck_assert(check_free_zeros(trial_create("%s " FREE_ZEROS, free_zero_cases[_i][0]),
                               free_zero_cases[_i][1]));
}
END_TEST

static const char *const weights[] = {"b_type=s4 b_scale=32x1",
                                      "b_type=s8 b_scale=32x1 b_scale_type=f16",
                                      "b_type=u4 b_scale=32x1 b_zero=32x1 b_zero_type=f32",
                                      "b_type=e4m3 b_scale=32x1",
                                      "b_type=e5m2 b_scale=32x1",
                                      "b_type=e2m1 b_scale=32x1 b_scale_type=bf16",
                                      "b_type=u8 b_scale=col b_zero=col b_zero_type=s32"};

/* Each column's weights have a magnitude of their own, some far outside f16's range. */
static void check_scales_of_any_size(const char *words, const char *recipe) {
    enum { N = 40 };
    static const double sizes[] = {1, 0x1p-28, 0x1p-17, 1000, 0x1p-12, 0x1p-60, 0x1p40, 0};
    trial *t = trial_create("gemm m=7 n=%d k=512 trans=nt type=f16 d_type=f32 beta=1 %s", N, words);
    tensor *scales = &t->of[CLGEMM_B_SCALE];
    for (size_t i = 0; i < scales->count; i++)
        scales->values[i] = fmin(scales->values[i] * sizes[i % N % LENGTH(sizes)],
                                 scales->type == CLGEMM_F16 ? 60000 : 0x1p50);
    for (size_t i = 0; i < t->of[CLGEMM_B_ZERO].count; i += 3) t->of[CLGEMM_B_ZERO].values[i] = 1e5;
    tensor_fill(&t->of[CLGEMM_C], 0);
    if (!recipe || trial_accepts(t, recipe)) trial_check(t, recipe);
    trial_destroy(t);
}

START_TEST(scales_may_have_any_size) { check_scales_of_any_size(weights[_i], NULL); }
END_TEST

/* The entries take turns at the formats. */
START_TEST(every_entry_takes_scales_of_any_size) {
    char recipe[TEXT_BYTES];
    snprintf(recipe, sizeof recipe, "%s split=%d", entry_at(_i)->recipe, 1 + _i % 2);
    check_scales_of_any_size(weights[_i % 3], recipe);
}
END_TEST

static const char *const gates[] = {"gelu", "gelu_tanh", "silu", "hard_swish"};

START_TEST(activations_reach_their_limits) {
    static const double far[] = {-(double)INFINITY, -3e38, -1e4, -1000, 1000, (double)INFINITY};
    static const double limits[] = {0, 0, 0, 0, 1000, (double)INFINITY};
    trial *t = trial_create("gemm m=%d n=1 k=1 type=%s post=%s", LENGTH(far),
                            _i < LENGTH(gates) ? "f32" : "f64", gates[_i % LENGTH(gates)]);
    tensor_set(&t->of[CLGEMM_A], far);
    tensor_fill(&t->of[CLGEMM_B], 1);
    trial_run(t, NULL);
    trial_expect(t, limits);
    trial_destroy(t);
}
END_TEST

START_TEST(an_empty_sum_ignores_alpha) {
    trial *t = trial_create("gemm m=5 n=7 k=0 beta=2 %s", _i ? "b_scale=col type=f16" : "");
    t->alpha = (double)INFINITY;
    tensor_fill(&t->of[CLGEMM_C], 3);
    trial_run(t, NULL);
    trial_expect_all(t, 6);
    trial_destroy(t);
}
END_TEST

/* Cut instead of rounded, these inputs would each lose 3e-4 of themselves. */
static void check_tf32_is_unbiased(trial *t, const char *recipe) {
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        for (size_t i = 0; i < t->of[input].count; i++)
            t->of[input].values[i] = 1 + fabs(t->of[input].values[i]);
    trial_run(t, "entry=fma-64x64");
    double sums[2] = {0, 0};
    for (size_t i = 0; i < t->of[CLGEMM_D].count; i++) sums[0] += t->of[CLGEMM_D].values[i];
    trial_check(t, recipe);
    for (size_t i = 0; i < t->of[CLGEMM_D].count; i++) sums[1] += t->of[CLGEMM_D].values[i];
    ck_assert_msg(fabs(sums[1] / sums[0] - 1) < 3e-5, "\"%s\" with \"%s\" is off by %g", t->text,
                  t->recipe, sums[1] / sums[0] - 1);
}

START_TEST(tf32_is_rounded) {
    static const char *const shapes[] = {"gemm m=256 n=256 k=256 trans=nt",
                                         "conv in=32 out=64 size=8x8 filter=3x3 pad=1 layout=nhwc"};
    const entry *e = entry_at(_i);
    char recipe[TEXT_BYTES];
    snprintf(recipe, sizeof recipe, "%s multiply=tf32", e->recipe);
    for (int i = 0; i < LENGTH(shapes); i++) {
        trial *t = trial_create("%s math=tf32", shapes[i]);
        if (trial_accepts(t, recipe)) check_tf32_is_unbiased(t, recipe);
        trial_destroy(t);
    }
}
END_TEST

void add_extreme_tests(topic to) {
    topic_add(to, long_sums_do_not_drift, 0, entry_count());
    topic_add(to, a_million_tenths_add_up, 1, LENGTH(deep_recipes));
    topic_add(to, a_sum_of_ones_does_not_stall, 0, 1);
    topic_add(to, a_long_sum_keeps_infinity, 0, LENGTH(deep_recipes));
    topic_add(to, integer_sums_may_pass_32_bits, 0, entry_count());
    topic_add(to, split_integer_sums_may_pass_32_bits, 0, 3);
    topic_add(to, uniform_inputs_give_the_exact_result, 4, LENGTH(uniform_cases));
    topic_add(to, zero_points_may_lie_anywhere, 0, entry_count());
    topic_add(to, zero_points_may_lie_anywhere_in_any_form, 0, LENGTH(free_zero_cases));
    topic_add(to, scales_may_have_any_size, 1, LENGTH(weights));
    topic_add(to, every_entry_takes_scales_of_any_size, 0, entry_count());
    topic_add(to, activations_reach_their_limits, 1, 2 * LENGTH(gates));
    topic_add(to, an_empty_sum_ignores_alpha, 1, 2);
    topic_add(to, tf32_is_rounded, 0, entry_count());
}
