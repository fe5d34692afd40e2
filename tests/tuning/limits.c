// A problem's limit, from rates that are given here and not measured.
#include "support/test.h"
#include "sweep/limit.h"

// Each rate is faster than those before it, so the limit names the last that is allowed.
static const device_rates rates = {
    .per_second = {[RATE_MEMORY] = 1e9, 1e9, 2e9, 3e9, 4e9, 5e9, 6e9, 7e9, 8e9, 9e9}};

static problem_limit limit_for(const char *shape, const char *words) {
    cg_text text = {0};
    clgemm_problem *problem = NULL;
    tool_model model;
    cg_text_format(&text, "%s %s", shape, words);
    ASSERT_OK(clgemm_problem_parse(cg_text_string(&text), &problem));
    ck_assert_int_eq(tool_model_describe(problem, &model), TOOL_OK);
    problem_limit limit = limit_of(&rates, &model);
    clgemm_problem_destroy(problem);
    cg_text_free(&text);
    return limit;
}

static const struct {
    const char *words;
    rate_kind best;
} permissions[] = {{"type=f64 math=tf32", RATE_F64},
                   {"type=f16 d_type=f64", RATE_F64},
                   {"type=f32", RATE_F32},
                   {"type=f32 b_type=f16", RATE_F32},
                   {"math=tf32x3", RATE_TF32X3},
                   {"math=tf32", RATE_TF32},
                   {"a_type=f16 b_type=bf16", RATE_TF32},
                   {"type=f32 b_type=u4 b_scale=32x1", RATE_BF16X3},
                   {"math=bf16", RATE_BF16},
                   {"type=bf16 b_type=e2m1", RATE_BF16},
                   {"type=f32 b_type=f16 math=f16", RATE_F16},
                   {"type=f16 b_type=u4 b_scale=128x1", RATE_F16},
                   {"a_type=s8 b_type=e4m3", RATE_F16},
                   {"a_type=e5m2 b_type=e2m1 a_scale=1x32", RATE_FP8},
                   {"a_type=u8 b_type=s4 a_zero=row d_type=f64", RATE_INT8}};

START_TEST(the_best_rate_that_is_allowed_counts) {
    problem_limit limit = limit_for("gemm m=1024 n=1024 k=1024", permissions[_i].words);
    ck_assert_str_eq(rate_name(limit.cause), rate_name(permissions[_i].best));
    ck_assert_double_eq_tol(limit.seconds, 0x1p31 / rates.per_second[limit.cause], 1e-9);
}
END_TEST

static const struct {
    const char *problem;
    double bytes;
} traffic[] = {{"gemm m=1 n=100 k=200", 4 * (200 + 20000 + 100)},
               {"gemm m=1 n=100 k=200 ldb=1000", 4 * (200 + 20000 + 100)},
               {"gemm m=1 n=100 k=200 beta=1 bias=col", 4 * (200 + 20000 + 300)},
               {"gemm m=1 n=100 k=200 b_type=u4 b_scale=100x1", 10000 + 4 * (200 + 200 + 100)},
               {"conv in=1 out=1 size=100x100 filter=1 stride=2", 4 * (2500 + 1 + 2500)}};

START_TEST(each_byte_that_is_needed_counts_once) {
    problem_limit limit = limit_for(traffic[_i].problem, "");
    ck_assert_int_eq(limit.cause, RATE_MEMORY);
    ck_assert_double_eq_tol(limit.seconds * rates.per_second[RATE_MEMORY], traffic[_i].bytes, 0.5);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("limits");
    TCase *all = test_case(suite, "all");
    tcase_add_loop_test(all, the_best_rate_that_is_allowed_counts, 0, LENGTH(permissions));
    tcase_add_loop_test(all, each_byte_that_is_needed_counts_once, 0, LENGTH(traffic));
    return suite;
}
