/* What keeps selection quick, without timing it. */
#include "product.h"
#include "runtime/job.h"

#include <math.h>
#include <sys/resource.h>

#define STRIDED "conv batch=12 in=64 out=64 filter=3 stride=2 pad=1 pass=data type=f16 "

static const char *const problems[] = {"gemm m=16 n=16 k=20480 type=f16",
                                       STRIDED "size=56x56 layout=nhwc",
                                       STRIDED "size=13x13 layout=nhwc"};

static clgemm_context *open_hopper(void) {
    clgemm_context *context = NULL;
    ASSERT_OK(clgemm_context_create_offline("nvidia-h100", NULL, &context));
    return context;
}

static long page_faults(void) {
    struct rusage usage;
    ck_assert_int_eq(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_minflt;
}

START_TEST(selection_takes_no_fresh_pages) {
    enum { CALLS = 200 };
    clgemm_context *context = open_hopper();
    clgemm_problem *problem = problem_of(problems[_i]);
    size_t length = 0;
    long before = page_faults();
    for (int call = 0; call < CALLS; call++)
        ASSERT_OK(clgemm_recipe(context, problem, NULL, NULL, 0, &length));
    ck_assert_int_lt(page_faults() - before, CALLS);
    clgemm_problem_destroy(problem);
    clgemm_context_destroy(context);
}
END_TEST

static double estimate(const cg_job *job, double limit) {
    double nanoseconds = 0;
    ASSERT_OK(cg_estimate(&job->request, &job->tasks, limit, &nanoseconds));
    return nanoseconds;
}

START_TEST(an_estimate_gives_up_only_above_its_limit) {
    clgemm_context *context = open_hopper();
    clgemm_problem *problem = problem_of(problems[_i]);
    cg_job job;
    ASSERT_OK(cg_job_begin(context, problem, NULL, &job));
    double whole = estimate(&job, HUGE_VAL);
    ck_assert_double_finite(whole);
    ck_assert_double_eq(estimate(&job, 1.001 * whole), whole);
    ck_assert_double_infinite(estimate(&job, 0.999 * whole));
    cg_job_end(&job);
    clgemm_problem_destroy(problem);
    clgemm_context_destroy(context);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("selecting");
    TCase *all = test_case(suite, "all");
    tcase_add_loop_test(all, selection_takes_no_fresh_pages, 0, LENGTH(problems));
    tcase_add_loop_test(all, an_estimate_gives_up_only_above_its_limit, 0, LENGTH(problems));
    return suite;
}
