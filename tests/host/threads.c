// Threads share contexts, plans and queues. ThreadSanitizer watches these tests too.
#include "call.h"
#include "spy.h"

#include <pthread.h>
#include <stdio.h>

enum { CALLS = 50 };

static const char problem[] = "gemm m=8 n=12 k=64";

static const test_device *device;
static clgemm_context *context;
static clgemm_plan *plan;
static cl_command_queue shared_queue; // NULL where each thread has its own
static pthread_barrier_t together;

static void begin(void) { device = test_device_get(); }

static void end(void) {
    clgemm_plan_destroy(plan);
    clgemm_context_destroy(context);
    plan = NULL;
    context = NULL;
}

static void run_together(void *(*work)(void *index)) {
    pthread_barrier_init(&together, NULL, THREADS);
    in_threads(work);
    pthread_barrier_destroy(&together);
}

// Every call has its own alpha, so that another's arguments or partial sums would show.
static void *multiply(void *index) {
    cl_command_queue queue = shared_queue ? shared_queue : queue_with(device->cl, device->id, 0);
    cl_mem workspace = plan ? buffer_with(device->cl, 0, clgemm_plan_workspace_size(plan)) : NULL;
    product p = product_create(device->cl, 8, 12, 64);
    pthread_barrier_wait(&together);
    for (int call = 0; call < CALLS; call++) {
        double alpha = 1 + *(const int *)index + THREADS * call;
        cl_event done = NULL;
        ASSERT_OK(plan ? product_enqueue(&p, plan, queue, workspace, alpha, NULL, &done)
                       : product_run(&p, context, queue, alpha, NULL, &done));
        ASSERT_CL(clWaitForEvents(1, &done));
        clReleaseEvent(done);
        ck_assert(product_is_right(&p, queue, alpha));
    }
    product_destroy(&p);
    if (workspace) clReleaseMemObject(workspace);
    if (!shared_queue) clReleaseCommandQueue(queue);
    return NULL;
}

START_TEST(threads_that_want_one_program_compile_and_check_it_once) {
    enum { PRODUCT_BUFFERS = 3 };
    clgemm_options *options = test_options(PLAIN);
    ASSERT_OK(clgemm_options_set_cache_dir(options, ""));
    ASSERT_OK(clgemm_options_set_self_check(options, CLGEMM_CHECK_ALL));
    ASSERT_OK(clgemm_context_create_for_queue(device->queue, options, &context));
    clgemm_options_destroy(options);
    spy.buffers = 0;
    run_with_cache(PLAIN, "");
    long for_the_check = spy.buffers - PRODUCT_BUFFERS;
    ck_assert_int_gt(for_the_check, 0);
    spy.sources = spy.buffers = 0;
    run_together(multiply);
    ck_assert_int_eq(spy.sources, 1);
    ck_assert_int_eq(spy.buffers, (long)THREADS * PRODUCT_BUFFERS + for_the_check);
}

START_TEST(threads_share_a_plan) {
    context = context_with(device->queue, SPLIT, NULL);
    ASSERT_OK(plan_of(context, problem, &plan));
    run_together(multiply);
}

static void *multiply_own_rows(void *index) {
    cl_command_queue queue = queue_with(device->cl, device->id, 0);
    cl_mem workspace = buffer_with(device->cl, 0, clgemm_plan_workspace_size(plan));
    product p = product_create(device->cl, 2 + 5 * *(const int *)index, 12, 64);
    const clgemm_arg args[] = {p.args[0], p.args[1], p.args[2],
                               clgemm_arg_buffer(CLGEMM_WORKSPACE, workspace, 0),
                               clgemm_arg_integer(CLGEMM_SIZE_M, (uint64_t)p.m)};
    pthread_barrier_wait(&together);
    for (int call = 0; call < CALLS; call++) {
        ASSERT_OK(clgemm_plan_enqueue(plan, queue, args, LENGTH(args), 0, NULL, NULL));
        ck_assert(product_is_right(&p, queue, 1));
    }
    product_destroy(&p);
    clReleaseMemObject(workspace);
    clReleaseCommandQueue(queue);
    return NULL;
}

static void plan_range(const char *text, clgemm_range range, const clgemm_options *options) {
    clgemm_problem *most = problem_of(text);
    ASSERT_OK(clgemm_plan_create_for_ranges(context, most, &range, 1, options, &plan));
    clgemm_problem_destroy(most);
}

START_TEST(threads_give_a_plan_for_ranges_their_own_sizes) {
    context = context_with(device->queue, SPLIT, NULL);
    plan_range(_i ? "gemm m=9000 n=12 k=64" : "gemm m=40 n=12 k=64",
               (clgemm_range){CLGEMM_SIZE_M, 2}, NULL);
    run_together(multiply_own_rows);
}

static const char *sample;
static uint64_t results[THREADS];

// Each thread plans for itself, so they compile and check the same programs at once.
static void *plan_and_run_sample(void *index) {
    enum { FEW_CALLS = 5 };
    uint64_t *result = &results[*(const int *)index];
    cl_command_queue queue = queue_with(device->cl, device->id, 0);
    any_call call = call_create(device->cl, queue, sample);
    clgemm_plan *own = NULL;
    pthread_barrier_wait(&together);
    ASSERT_OK(plan_of(context, sample, &own));
    for (int i = 0; i < FEW_CALLS; i++) {
        ASSERT_OK(clgemm_plan_enqueue(own, queue, call.args, call.count, 0, NULL, NULL));
        uint64_t found = call_take_result(&call, queue);
        ck_assert(i == 0 || found == *result);
        *result = found;
    }
    clgemm_plan_destroy(own);
    call_destroy(&call);
    clReleaseCommandQueue(queue);
    return NULL;
}

START_TEST(threads_get_the_same_bits_from_every_operation) {
    sample = sample_problems[_i];
    context = context_with(device->queue, NULL, NULL);
    run_together(plan_and_run_sample);
    for (int i = 1; i < THREADS; i++) ck_assert_uint_eq(results[i], results[0]);
}

static void meet_the_other_build(void) { pthread_barrier_wait(&together); }

// A batch of one has a program of its own. If the two were built in turn, this would never end.
START_TEST(a_plans_programs_compile_side_by_side) {
    context = context_with(device->queue, PLAIN, "");
    clgemm_options *options = test_options(NULL);
    ASSERT_FAILS(clgemm_options_set_threads(options, 0), CLGEMM_INVALID, "at least 1");
    ASSERT_OK(clgemm_options_set_threads(options, 2));
    pthread_barrier_init(&together, NULL, 2);
    spy.sources = 0;
    spy.before_build = meet_the_other_build;
    plan_range("gemm batch=2 m=8 n=12 k=64", (clgemm_range){CLGEMM_SIZE_BATCH, 1}, options);
    spy.before_build = NULL;
    pthread_barrier_destroy(&together);
    ck_assert_int_eq(spy.sources, 2);
    clgemm_options_destroy(options);
    product p = product_create(device->cl, 8, 12, 64);
    const clgemm_arg args[] = {p.args[0], p.args[1], p.args[2],
                               clgemm_arg_integer(CLGEMM_SIZE_BATCH, 1)};
    ASSERT_OK(clgemm_plan_enqueue(plan, device->queue, args, LENGTH(args), 0, NULL, NULL));
    ck_assert(product_is_right(&p, device->queue, 1));
    product_destroy(&p);
}

START_TEST(threads_share_a_queue_and_its_workspace) {
    shared_queue =
        queue_with(device->cl, device->id, _i ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    context = context_with(shared_queue, SPLIT, NULL);
    run_together(multiply);
    clReleaseCommandQueue(shared_queue);
    shared_queue = NULL;
}

static void stall_first_build(void) {
    if (spy.sources > 1) return;
    pthread_barrier_wait(&together);
    pthread_barrier_wait(&together);
}

static void *plan_in_f16(void *unused) {
    ASSERT_OK(plan_of(context, "gemm m=8 n=12 k=64 type=f16", NULL));
    return unused;
}

// If one build held up another, this would never end.
START_TEST(a_slow_build_holds_up_no_other_program) {
    context = context_with(device->queue, PLAIN, "");
    product p = product_create(device->cl, 8, 12, 64);
    pthread_barrier_init(&together, NULL, 2);
    spy.sources = 0;
    spy.before_build = stall_first_build;
    pthread_t slow;
    ck_assert_int_eq(pthread_create(&slow, NULL, plan_in_f16, NULL), 0);
    pthread_barrier_wait(&together);
    ASSERT_OK(product_run(&p, context, device->queue, 1, NULL, NULL));
    ck_assert(product_is_right(&p, device->queue, 1));
    pthread_barrier_wait(&together);
    pthread_join(slow, NULL);
    spy.before_build = NULL;
    ck_assert_int_eq(spy.sources, 2);
    pthread_barrier_destroy(&together);
    product_destroy(&p);
}

// Together they need more plans than the context keeps, so some are dropped while in use.
static void *multiply_many_shapes(void *index) {
    enum { SHAPES = 400 };
    cl_command_queue queue = queue_with(device->cl, device->id, 0);
    product p = product_create(device->cl, SHAPES, 4 + 4 * *(const int *)index, 8);
    for (p.m = 2; p.m <= SHAPES; p.m++) {
        ASSERT_OK(product_run(&p, context, queue, p.m, NULL, NULL));
        if (p.m % 40 == 0) ck_assert(product_is_right(&p, queue, p.m));
    }
    product_destroy(&p);
    clReleaseCommandQueue(queue);
    return NULL;
}

START_TEST(threads_push_out_each_others_plans) {
    context = context_with(device->queue, PLAIN, NULL);
    in_threads(multiply_many_shapes);
}

static clgemm_ranking *ranking;

static void *fail_and_read(void *index) {
    char text[64];
    snprintf(text, sizeof text, "word%d", *(const int *)index);
    clgemm_status status = plan_of(context, text, NULL);
    pthread_barrier_wait(&together);
    ASSERT_FAILS(status, CLGEMM_INVALID, text);
    for (int i = 0; i < clgemm_ranking_count(ranking); i++)
        ASSERT_CONTAINS(clgemm_ranking_recipe(ranking, i), clgemm_ranking_entry(ranking, i));
    return NULL;
}

START_TEST(messages_are_each_threads_own_and_rankings_are_shared) {
    clgemm_problem *parsed = problem_of(problem);
    ASSERT_OK(clgemm_ranking_create(device->context, parsed, NULL, &ranking));
    run_together(fail_and_read);
    clgemm_ranking_destroy(ranking);
    clgemm_problem_destroy(parsed);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("threads");
    TCase *sharing = test_case(suite, "sharing");
    tcase_add_checked_fixture(sharing, begin, end);
    tcase_add_test(sharing, threads_that_want_one_program_compile_and_check_it_once);
    tcase_add_test(sharing, threads_share_a_plan);
    tcase_add_loop_test(sharing, threads_give_a_plan_for_ranges_their_own_sizes, 0, 2);
    tcase_add_loop_test(sharing, threads_get_the_same_bits_from_every_operation, 0,
                        SAMPLE_PROBLEMS);
    tcase_add_test(sharing, a_plans_programs_compile_side_by_side);
    tcase_add_loop_test(sharing, threads_share_a_queue_and_its_workspace, 0, 2);
    tcase_add_test(sharing, a_slow_build_holds_up_no_other_program);
    tcase_add_test(sharing, threads_push_out_each_others_plans);
    tcase_add_test(sharing, messages_are_each_threads_own_and_rankings_are_shared);
    return suite;
}
