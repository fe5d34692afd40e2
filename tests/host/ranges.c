// Plans for ranges: what a call may do, what is refused, and what happens when a kernel fails.
#include "product.h"
#include "spy.h"

#include <stdio.h>

enum { MOST = 40, N = 12, K = 64 };

static const test_device *device;
static clgemm_context *context;
static clgemm_plan *plan;
static cl_mem workspace;

static void begin(void) {
    device = test_device_get();
    context = context_with(device->queue, SPLIT, NULL);
    workspace = buffer_with(device->cl, 0, 1 << 22);
    plan = NULL;
}

static void end(void) {
    clgemm_plan_destroy(plan);
    clgemm_context_destroy(context);
    clReleaseMemObject(workspace);
}

static clgemm_status plan_with(const char *text, const clgemm_range *ranges, int count) {
    clgemm_problem *problem = problem_of(text);
    clgemm_status status =
        clgemm_plan_create_for_ranges(context, problem, ranges, count, NULL, &plan);
    clgemm_problem_destroy(problem);
    return status;
}

static clgemm_status plan_rows(const char *text) {
    return plan_with(text, &(clgemm_range){CLGEMM_SIZE_M, 2}, 1);
}

static clgemm_status enqueue(const product *p, clgemm_arg size) {
    const clgemm_arg args[] = {p->args[0], p->args[1], p->args[2],
                               clgemm_arg_buffer(CLGEMM_WORKSPACE, workspace, 0), size};
    return clgemm_plan_enqueue(plan, device->queue, args, LENGTH(args), 0, NULL, NULL);
}

static clgemm_arg rows(uint64_t m) { return clgemm_arg_integer(CLGEMM_SIZE_M, m); }

// The first has a table of its sizes, and the second too many for that.
static const char *const problems[] = {"gemm m=40 n=12 k=64", "gemm m=9000 n=12 k=64"};

START_TEST(a_call_only_launches_and_needs_no_context) {
    ASSERT_OK(plan_rows(problems[_i]));
    clgemm_context_destroy(context);
    context = NULL;
    for (int m = 2; m <= MOST; m += 7) {
        product p = product_create(device->cl, m, N, K);
        spy.allocations = spy.sources = spy.binaries = spy.buffers = 0;
        clgemm_status status = enqueue(&p, rows((uint64_t)m));
        long made = spy.allocations + spy.sources + spy.binaries + spy.buffers;
        ASSERT_OK(status);
        ck_assert_int_eq(made, 0);
        ck_assert(product_is_right(&p, device->queue, 1));
        product_destroy(&p);
    }
}

// There are more sizes than a plan without a table remembers, so some return before it has
// forgotten them, and some after.
START_TEST(sizes_may_return) {
    enum { SIZES = 100, SOON = 9 };
    ASSERT_OK(plan_rows(problems[1]));
    for (int call = 0; call < 2 * SIZES; call++) {
        int m = 2 + (call % 4 ? call % SIZES : (call + SIZES - SOON) % SIZES);
        product p = product_create(device->cl, m, N, K);
        ASSERT_OK(enqueue(&p, rows((uint64_t)m)));
        ck_assert(product_is_right(&p, device->queue, 1));
        product_destroy(&p);
    }
}

START_TEST(buffers_are_checked_against_the_sizes_of_the_call) {
    ASSERT_OK(plan_rows(problems[_i]));
    product p = product_create(device->cl, 8, N, K);
    long launches = spy.launches;
    ASSERT_FAILS(enqueue(&p, rows(9)), CLGEMM_INVALID,
                 "a: the buffer has 2048 bytes, but needs 2304");
    ASSERT_FAILS(enqueue(&p, clgemm_arg_scalar(CLGEMM_ALPHA, 1)), CLGEMM_INVALID, "has 2048 bytes");
    // D lies just past four rows of A.
    p.args[2] = clgemm_arg_buffer(CLGEMM_D, p.a, sizeof(float) * 4 * K);
    ASSERT_FAILS(enqueue(&p, rows(5)), CLGEMM_INVALID, "d overlaps a");
    ck_assert_int_eq(spy.launches, launches);
    ASSERT_OK(enqueue(&p, rows(4)));
    ASSERT_CL(clFinish(device->queue));
    product_destroy(&p);
}

// Every length leaves another remainder by a vector. Both plans and helpers find the program built.
START_TEST(ordinary_plans_and_helpers_use_the_same_programs) {
    enum { PITCH = 96, VECTOR = 4 };
    const clgemm_range ranges[] = {{CLGEMM_SIZE_M, 2}, {CLGEMM_SIZE_N, 65}, {CLGEMM_SIZE_K, 65}};
    ASSERT_OK(plan_with("gemm m=9 n=96 k=96 beta=1", ranges, LENGTH(ranges)));
    cl_mem matrices[3];
    for (int i = 0; i < LENGTH(matrices); i++)
        matrices[i] = buffer_with(device->cl, 0, sizeof(float) * PITCH * PITCH);
    spy.sources = spy.binaries = 0;
    for (int extra = 1; extra < VECTOR; extra++) {
        int m = 2 * extra;
        int length = 64 + extra;
        char text[128];
        snprintf(text, sizeof text, "gemm m=%d n=%d k=%d lda=96 ldb=96 ldc=96 ldd=96 beta=1", m + 1,
                 length, length + VECTOR);
        clgemm_plan *exact = NULL;
        ASSERT_OK(plan_of(context, text, &exact));
        clgemm_plan_destroy(exact);
        ASSERT_OK(clgemm_gemm(context, device->queue, CLGEMM_F32, CLGEMM_ROW_MAJOR, CLGEMM_NO_TRANS,
                              CLGEMM_NO_TRANS, m + 2, length + VECTOR, length, 1, matrices[0], 0,
                              PITCH, matrices[1], 0, PITCH, 1, matrices[2], 0, PITCH, 0, NULL,
                              NULL));
    }
    ASSERT_CL(clFinish(device->queue));
    ck_assert_int_eq(spy.sources + spy.binaries, 0);
    for (int i = 0; i < LENGTH(matrices); i++) clReleaseMemObject(matrices[i]);
}

START_TEST(sizes_outside_the_ranges_are_refused) {
    product p = product_create(device->cl, MOST, N, K);
    ASSERT_OK(plan_of(context, problems[0], &plan));
    ASSERT_FAILS(enqueue(&p, rows(8)), CLGEMM_INVALID, "not made for ranges");
    clgemm_plan_destroy(plan);
    ASSERT_OK(plan_rows(problems[0]));
    ASSERT_FAILS(enqueue(&p, rows(1)), CLGEMM_INVALID, "m is 1, but the plan is for 2 to 40");
    ASSERT_FAILS(enqueue(&p, rows(41)), CLGEMM_INVALID, "m is 41");
    ASSERT_FAILS(enqueue(&p, rows(UINT64_MAX)), CLGEMM_INVALID, "m is -1");
    ASSERT_FAILS(enqueue(&p, clgemm_arg_integer(CLGEMM_SIZE_K, 32)), CLGEMM_INVALID,
                 "k is 32, but the plan is for 64 to 64");
    ASSERT_FAILS(enqueue(&p, clgemm_arg_scalar(CLGEMM_SIZE_M, 8)), CLGEMM_INVALID,
                 "m must be bound to an integer");
    ASSERT_OK(enqueue(&p, clgemm_arg_integer(CLGEMM_SIZE_K, K)));
    ck_assert(product_is_right(&p, device->queue, 1));
    product_destroy(&p);
}

START_TEST(bad_ranges_are_refused) {
    static const struct {
        const char *text;
        clgemm_range range;
        clgemm_status status;
        const char *words;
    } cases[] = {
        {"gemm m=8 n=8 k=8", {CLGEMM_SIZE_M, 0}, CLGEMM_INVALID, "starts at 0"},
        {"gemm m=8 n=8 k=8", {CLGEMM_SIZE_N, 9}, CLGEMM_INVALID, "the problem's own 8"},
        {"gemm m=8 n=8 k=8", {CLGEMM_SIZE_BATCH, 2}, CLGEMM_INVALID, "the problem's own 1"},
        {"gemm m=8 n=8 k=8", {CLGEMM_SEED, 1}, CLGEMM_INVALID, "none of CLGEMM_SIZE_BATCH"},
        {"gemm m=8 n=8 k=8 b_packed=yes", {CLGEMM_SIZE_K, 1}, CLGEMM_INVALID, "the packed b"},
        {"gemm m=8 n=0 k=8", {CLGEMM_SIZE_M, 1}, CLGEMM_UNSUPPORTED, "d is empty"},
        {"conv batch=2 in=4 out=4 size=8x8 filter=3x3",
         {CLGEMM_SIZE_M, 1},
         CLGEMM_INVALID,
         "no m that could change"},
        {"einsum expr=ab,bc:ac sizes=a:4,b:4,c:4",
         {CLGEMM_SIZE_M, 1},
         CLGEMM_UNSUPPORTED,
         "no plans for ranges"},
    };
    for (int i = 0; i < LENGTH(cases); i++)
        ASSERT_FAILS(plan_with(cases[i].text, &cases[i].range, 1), cases[i].status, cases[i].words);
    const clgemm_range twice[] = {{CLGEMM_SIZE_M, 1}, {CLGEMM_SIZE_M, 2}};
    ASSERT_FAILS(plan_with(problems[0], twice, 2), CLGEMM_INVALID, "two ranges for m");
    ASSERT_FAILS(plan_with(problems[0], twice, -1), CLGEMM_INVALID, "number of ranges is -1");
    ASSERT_FAILS(plan_with(problems[0], NULL, 1), CLGEMM_INVALID, "ranges is NULL");
    ck_assert_ptr_null(plan);
}

static void spoil_only_the_first(void) {
    spy.find = spy.sources == 1 ? "apply_post_ops(call, place, x);" : NULL;
    spy.replace = "apply_post_ops(call, place, x); x[0] += place.col == 0;";
}

START_TEST(a_wrong_kernel_gives_way_to_the_next) {
    spy.before_build = spoil_only_the_first;
    spy.sources = 0;
    clgemm_context_destroy(context);
    context = context_with_fallback("loop=staged split=1 pack=none", "");
    clgemm_options *strict = test_options(NULL);
    clgemm_problem *small = problem_of("gemm m=3 n=12 k=64");
    const clgemm_range range = {CLGEMM_SIZE_M, 2};
    ASSERT_FAILS(clgemm_plan_create_for_ranges(context, small, &range, 1, strict, &plan),
                 CLGEMM_BUILD_FAILED, "instead of");
    ASSERT_OK(clgemm_plan_create_for_ranges(context, small, &range, 1, NULL, &plan));
    spy.before_build = NULL;
    clgemm_problem_destroy(small);
    clgemm_options_destroy(strict);
    ASSERT_CONTAINS(clgemm_plan_fallback(plan), "self-check");
    product p = product_create(device->cl, 2, N, K);
    ASSERT_OK(enqueue(&p, rows(2)));
    ck_assert(product_is_right(&p, device->queue, 1));
    product_destroy(&p);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("ranges");
    TCase *calls = test_case(suite, "calls");
    tcase_add_checked_fixture(calls, begin, end);
    tcase_add_loop_test(calls, a_call_only_launches_and_needs_no_context, 0, LENGTH(problems));
    tcase_add_loop_test(calls, buffers_are_checked_against_the_sizes_of_the_call, 0,
                        LENGTH(problems));
    tcase_add_test(calls, sizes_may_return);
    tcase_add_test(calls, ordinary_plans_and_helpers_use_the_same_programs);
    tcase_add_test(calls, sizes_outside_the_ranges_are_refused);
    tcase_add_test(calls, bad_ranges_are_refused);
    tcase_add_test(calls, a_wrong_kernel_gives_way_to_the_next);
    return suite;
}
