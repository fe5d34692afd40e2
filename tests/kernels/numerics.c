/* What docs/types.md promises of formats, rounding, special values and accuracy, on the device. */
#include "support/formats.h"
#include "topics.h"
#include "trial.h"

#include <math.h>
#include <stdlib.h>

static const char *const recipes[] = {NULL, "entry=fma-32x32", "entry=plain"};

/* The host's encoder saturates infinity, so the codes are written directly. */
START_TEST(every_code_is_read_as_defined) {
    const test_format *format = &test_formats[_i];
    int codes = 1 << format->bits;
    unsigned char stored[256] = {0};
    double values[256];
    for (int code = 0; code < codes; code++) {
        stored[code * format->bits / 8] |= (unsigned char)(code << code * format->bits % 8);
        values[code] = test_code_value(format, code);
    }
    trial *t =
        trial_create("gemm m=%d n=1 k=1 a_type=%s b_type=f32 d_type=f32", codes, format->name);
    t->of[CLGEMM_A].stored = stored;
    tensor_fill(&t->of[CLGEMM_B], 1);
    trial_run(t, NULL);
    trial_expect(t, values);
    trial_destroy(t);
}
END_TEST

/* Each value fills a row, of a whole vector and an edge, since kernels round those differently. */
static void expect_rounding(const char *type, const double *given, const double *rounded,
                            int count) {
    enum { COLUMNS = 17 };
    double *expected = test_alloc((size_t)count * COLUMNS, sizeof *expected);
    for (int i = 0; i < count * COLUMNS; i++) expected[i] = rounded[i / COLUMNS];
    trial *t = trial_create("gemm m=%d n=%d k=1 d_type=%s", count, COLUMNS, type);
    tensor_set(&t->of[CLGEMM_A], given);
    tensor_fill(&t->of[CLGEMM_B], 1);
    trial_run(t, "swap=no");
    trial_expect(t, expected);
    trial_destroy(t);
    free(expected);
}

START_TEST(results_round_to_even_and_saturate) {
    static test_probe probes[TEST_MAX_PROBES];
    static double given[TEST_MAX_PROBES];
    static double rounded[TEST_MAX_PROBES];
    const test_format *format = &test_formats[_i];
    int count = test_rounding_probes(format, probes);
    for (int i = 0; i < count; i++) {
        given[i] = probes[i].value;
        rounded[i] = probes[i].rounded;
    }
    expect_rounding(format->name, given, rounded, count);
}
END_TEST

START_TEST(sixteen_bit_results_round_to_even_and_overflow) {
    enum { COUNT = 6 };
    static const struct {
        const char *type;
        double given[COUNT], rounded[COUNT];
    } cases[] = {{"f16",
                  {2049, 2051, 65519, 65520, 0x1p-25, 0x3p-25},
                  {2048, 2052, 65504, (double)INFINITY, 0, 0x1p-23}},
                 {"bf16",
                  {257, 259, 0x1.fe8p127, 0x1.ffp127, -257.25, (double)NAN},
                  {256, 260, 0x1.fep127, (double)INFINITY, -258, (double)NAN}}};
    expect_rounding(cases[_i].type, cases[_i].given, cases[_i].rounded, COUNT);
}
END_TEST

START_TEST(nan_becomes_zero_in_an_integer) {
    const double given[] = {(double)NAN, 1};
    const double rounded[] = {0, 1};
    expect_rounding(_i ? "u8" : "s8", given, rounded, LENGTH(given));
}
END_TEST

/* The sums are odd and above 2^24, so that no f32 holds them. */
START_TEST(integer_sums_are_exact) {
    trial *t =
        trial_create("gemm m=20 n=20 k=2001 a_type=u8 b_type=s8 d_type=s32 bias=col alpha=3");
    tensor_fill(&t->of[CLGEMM_A], 255);
    tensor_fill(&t->of[CLGEMM_B], -127);
    tensor_fill(&t->of[CLGEMM_BIAS], 2);
    trial_run(t, recipes[_i]);
    trial_expect_all(t, 3.0 * 2001 * 255 * -127 + 2);
    trial_destroy(t);
}
END_TEST

/* The sums pass 2^31, which D's type can hold. */
START_TEST(long_integer_sums_do_not_wrap) {
    trial *t = trial_create("gemm m=2 n=3 k=40000 type=u8 d_type=f32 trans=nt");
    tensor_fill(&t->of[CLGEMM_A], 255);
    tensor_fill(&t->of[CLGEMM_B], 255);
    trial_check(t, recipes[_i]);
    trial_destroy(t);
}
END_TEST

/* Each factor is 383, more than its own type spans. */
START_TEST(zero_points_of_another_type_do_not_wrap_sums) {
    trial *t = trial_create("gemm m=2 n=3 k=20000 type=u8 d_type=f32 trans=nt a_zero=tensor "
                            "a_zero_type=s8 b_zero=tensor b_zero_type=s8");
    tensor_fill(&t->of[CLGEMM_A], 255);
    tensor_fill(&t->of[CLGEMM_B], 255);
    tensor_fill(&t->of[CLGEMM_A_ZERO], -128);
    tensor_fill(&t->of[CLGEMM_B_ZERO], -128);
    trial_check(t, recipes[_i]);
    trial_destroy(t);
}
END_TEST

static const char *const special_types[] = {"type=f32", "type=f16 post=relu", "type=bf16",
                                            "type=f64", "math=tf32",          "math=tf32x3"};

/* A NaN spoils its row or column and no other; infinity times zero, or less infinity, is NaN. */
START_TEST(nan_and_infinity_spread_as_in_blas) {
    enum { M = 37, N = 45, K = 43 };
    trial *t = trial_create("gemm m=%d n=%d k=%d beta=1 %s", M, N, K, special_types[_i / 2]);
    double(*a)[K] = (double(*)[K])t->of[CLGEMM_A].values;
    double(*b)[N] = (double(*)[N])t->of[CLGEMM_B].values;
    a[1][0] = b[K - 1][N - 1] = t->of[CLGEMM_C].values[3] = (double)NAN;
    a[M - 1][K - 1] = a[5][7] = b[3][9] = (double)INFINITY;
    a[5][8] = -(double)INFINITY;
    b[7][2] = a[8][3] = 0;
    trial_check(t, recipes[_i % 2]);
    trial_destroy(t);
}
END_TEST

static const char *const modes[] = {"type=f32",
                                    "type=f64",
                                    "type=f16 d_type=f32",
                                    "type=bf16 d_type=f32",
                                    "type=e4m3 d_type=f32",
                                    "math=tf32",
                                    "math=bf16",
                                    "math=f16",
                                    "math=tf32x3",
                                    "type=e4m3 d_type=f32 math=relaxed",
                                    "type=f16 d_type=f32 b_type=u4 b_scale=64x1"};

/* With one product to a sum the bound is at its tightest, and shows any bit that an input loses;
 * with many of one sign, it shows a narrow accumulator. */
START_TEST(errors_stay_within_the_bound) {
    trial *t = trial_create("gemm m=256 n=256 k=2048 trans=nt %s", modes[_i]);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        for (size_t i = 0; i < t->of[input].count; i++)
            t->of[input].values[i] = fabs(t->of[input].values[i]);
    trial_check(t, NULL);
    trial *one = trial_create("gemm m=256 n=256 k=1 trans=nt %s", modes[_i]);
    trial_check(one, NULL);
    trial_destroy(one);
    trial_destroy(t);
}
END_TEST

static const char *const curves[] = {"gelu", "gelu_tanh", "silu", "sigmoid", "tanh", "hard_swish"};

START_TEST(curves_are_accurate_over_their_range) {
    enum { POINTS = 2000 };
    static const double far[] = {-1e30, -1e4, -100, 0, 100, 1e4, 1e30, (double)NAN};
    trial *t = trial_create("gemm m=%d n=1 k=1 post=%s", POINTS, curves[_i]);
    for (int i = 0; i < POINTS; i++)
        t->of[CLGEMM_A].values[i] = i < LENGTH(far) ? far[i] : (2.0 * i / POINTS - 1) * 12;
    tensor_fill(&t->of[CLGEMM_B], 1);
    trial_check(t, NULL);
    trial_destroy(t);
}
END_TEST

/* The documented bound is absolute, but programs also expect small results to keep their digits. */
START_TEST(tanh_keeps_its_relative_accuracy) {
    enum { POINTS = 1000 };
    trial *t = trial_create("gemm m=%d n=1 k=1 post=tanh", POINTS);
    double *inputs = t->of[CLGEMM_A].values;
    for (int i = 0; i < POINTS; i++) inputs[i] = (double)(float)(100 * pow(-0.97, i));
    tensor_fill(&t->of[CLGEMM_B], 1);
    trial_run(t, recipes[_i]);
    for (int i = 0; i < POINTS; i++)
        ck_assert_double_eq_tol(t->of[CLGEMM_D].values[i] / tanh(inputs[i]), 1, 0x1p-21);
    trial_destroy(t);
}
END_TEST

static size_t count_equal(const tensor *t, const double *values, size_t step) {
    size_t equal = 0;
    for (size_t i = 0; i < t->count; i++) equal += t->values[i] == values[i * step];
    return equal;
}

/* 16.5 lies a quarter of the way from 16 to 18. Of 16384 results, 4096 should round up, with a
 * standard deviation of 55. */
START_TEST(stochastic_rounding_is_fair_and_follows_its_seed) {
    trial *t = trial_create("gemm m=128 n=128 k=1 d_type=e4m3 round=stochastic seed=7");
    const tensor *d = &t->of[CLGEMM_D];
    tensor_fill(&t->of[CLGEMM_A], 16.5);
    tensor_fill(&t->of[CLGEMM_B], 1);
    trial_run(t, recipes[0]);
    size_t up = count_equal(d, &(double){18}, 0);
    ck_assert_uint_eq(count_equal(d, &(double){16}, 0) + up, d->count);
    ck_assert_double_eq_tol((double)up, 4096, 300);

    double *first = test_alloc(d->count, sizeof *first);
    memcpy(first, d->values, d->count * sizeof *first);
    trial_run(t, recipes[1]);
    trial_expect(t, first);
    t->seed++;
    trial_run(t, recipes[0]);
    ck_assert_double_eq_tol((double)count_equal(d, first, 1), 16384 * (9.0 + 1) / 16, 400);
    free(first);
    trial_destroy(t);
}
END_TEST

void add_numerics_tests(topic to) {
    topic_add(to, every_code_is_read_as_defined, TEST_FORMAT_COUNT, TEST_FORMAT_COUNT);
    topic_add(to, results_round_to_even_and_saturate, 0, TEST_FORMAT_COUNT);
    topic_add(to, sixteen_bit_results_round_to_even_and_overflow, 0, 2);
    topic_add(to, nan_becomes_zero_in_an_integer, 0, 2);
    topic_add(to, integer_sums_are_exact, 1, LENGTH(recipes));
    topic_add(to, long_integer_sums_do_not_wrap, 1, LENGTH(recipes));
    topic_add(to, zero_points_of_another_type_do_not_wrap_sums, 1, LENGTH(recipes));
    topic_add(to, nan_and_infinity_spread_as_in_blas, 1, 2 * LENGTH(special_types));
    topic_add(to, errors_stay_within_the_bound, 0, LENGTH(modes));
    topic_add(to, tanh_keeps_its_relative_accuracy, 0, LENGTH(recipes));
    topic_add(to, curves_are_accurate_over_their_range, 0, LENGTH(curves));
    topic_add(to, stochastic_rounding_is_fair_and_follows_its_seed, 0, 1);
}
