// Makes each OpenCL call, allocation and write fail in turn: once, and then from there on. Every
// time there is a clean error or a right result, the context still works, and nothing leaks.
#include "call.h"
#include "spy.h"

#include <stdlib.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        clgemm_status tried = (call);                                                              \
        if (tried != CLGEMM_SUCCESS) return tried;                                                 \
    } while (0)

// What a scenario makes, it leaves here. It asserts nothing, since Check allocates too.
typedef struct {
    clgemm_options *options;
    clgemm_context *context;
    clgemm_problem *problem;
    clgemm_plan *plan;
    clgemm_ranking *ranking;
    clgemm_cache_listing *listing;
    cl_event event;
    char text[1 << 17];
} holdings;

typedef struct {
    const char *recipe;
    clgemm_status (*attempt)(holdings *h);
    void (*verify)(holdings *h);
    bool starts_cold, checks_itself, falls_back;
    const char *problem; // in place of the product
} scenario;

static const scenario *current;
static path folder;
static cl_command_queue queue;
static cl_mem workspace;
static product p;
static any_call call;
static holdings undisturbed;
static uint64_t undisturbed_result;

static void release_results(holdings *h) {
    if (h->event) clReleaseEvent(h->event);
    clgemm_cache_listing_destroy(h->listing);
    clgemm_ranking_destroy(h->ranking);
    clgemm_plan_destroy(h->plan);
    clgemm_problem_destroy(h->problem);
    clgemm_options_destroy(h->options);
    *h = (holdings){.context = h->context};
}

static clgemm_status make_options(holdings *h) {
    TRY(clgemm_options_create(&h->options));
    TRY(clgemm_options_set_recipe(h->options, current->recipe));
    TRY(clgemm_options_set_fallback(h->options, current->falls_back));
    TRY(clgemm_options_set_self_check(h->options, current->checks_itself ? CLGEMM_CHECK_ALL
                                                                         : CLGEMM_CHECK_NONE));
    TRY(clgemm_options_set_catalog(h->options, "format 1 tuned recipe=\"entry=plain\" "
                                               "problem=\"gemm m=1 n=2 k=3\""));
    return clgemm_options_set_cache_dir(h->options, folder.text);
}

static clgemm_status open_context(holdings *h) {
    TRY(make_options(h));
    return h->context ? CLGEMM_SUCCESS
                      : clgemm_context_create_for_queue(queue, h->options, &h->context);
}

static clgemm_status plan_and_enqueue(holdings *h) {
    TRY(open_context(h));
    TRY(plan_of(h->context, "gemm m=8 n=12 k=64", &h->plan));
    return product_enqueue(&p, h->plan, queue, workspace, 1, NULL, &h->event);
}

static clgemm_status plan_ranges_and_enqueue(holdings *h) {
    TRY(open_context(h));
    TRY(clgemm_problem_parse("gemm m=10 n=12 k=64", &h->problem));
    const clgemm_range range = {CLGEMM_SIZE_M, 7};
    TRY(clgemm_plan_create_for_ranges(h->context, h->problem, &range, 1, NULL, &h->plan));
    const clgemm_arg args[] = {p.args[0], p.args[1], p.args[2],
                               clgemm_arg_buffer(CLGEMM_WORKSPACE, workspace, 0),
                               clgemm_arg_integer(CLGEMM_SIZE_M, 8)};
    return clgemm_plan_enqueue(h->plan, queue, args, LENGTH(args), 0, NULL, &h->event);
}

static clgemm_status call_helpers(holdings *h) {
    TRY(open_context(h));
    TRY(product_run(&p, h->context, queue, 2, NULL, NULL));
    TRY(clgemm_problem_parse("gemm m=8 n=12 k=64", &h->problem));
    return clgemm_run(h->context, queue, h->problem, p.args, 3, 0, NULL, &h->event);
}

static void verify_product(holdings *h) {
    ASSERT_CL(clWaitForEvents(1, &h->event));
    ck_assert(product_is_right(&p, queue, 1));
}

static clgemm_status plan_packing_and_nothing(holdings *h) {
    size_t bytes = 0;
    TRY(open_context(h));
    TRY(clgemm_problem_parse("gemm m=0 n=12 k=64", &h->problem));
    TRY(clgemm_plan_create_pack(h->context, h->problem, CLGEMM_B, &h->plan, &bytes));
    return clgemm_run(h->context, queue, h->problem, NULL, 0, 0, NULL, &h->event);
}

static void verify_packing(holdings *h) {
    ck_assert_int_eq(clgemm_plan_launch_count(h->plan), 1);
    ASSERT_CL(clWaitForEvents(1, &h->event));
}

static clgemm_status plan_any_and_enqueue(holdings *h) {
    TRY(open_context(h));
    TRY(plan_of(h->context, current->problem, &h->plan));
    return clgemm_plan_enqueue(h->plan, queue, call.args, call.count, 0, NULL, &h->event);
}

static void verify_bits(holdings *h) {
    ASSERT_CL(clWaitForEvents(1, &h->event));
    uint64_t result = call_take_result(&call, queue);
    if (h == &undisturbed) undisturbed_result = result;
    ck_assert_msg(result == undisturbed_result, "a failure changed %s", current->problem);
}

#define APPEND_TO(text) (text) + strlen(text), sizeof(text) - strlen(text), NULL

static clgemm_status explain(holdings *h) {
    TRY(make_options(h));
    if (!h->context) TRY(clgemm_context_create_offline("nvidia-h100", h->options, &h->context));
    TRY(clgemm_problem_parse("conv batch=32 in=64 out=64 size=56x56 filter=3x3 stride=2 type=f16 "
                             "pass=data layout=nhwc math=atomic alpha=0.5",
                             &h->problem));
    TRY(clgemm_ranking_create(h->context, h->problem, NULL, &h->ranking));
    TRY(clgemm_problem_text(h->problem, APPEND_TO(h->text)));
    TRY(clgemm_context_profile(h->context, APPEND_TO(h->text)));
    TRY(clgemm_context_constants(h->context, APPEND_TO(h->text)));
    TRY(clgemm_source(h->context, h->problem, NULL, APPEND_TO(h->text)));
    TRY(clgemm_cache_listing_create(h->options, &h->listing));
    return clgemm_cache_clear(h->options);
}

static void verify_text(holdings *h) {
    ck_assert_msg(strcmp(h->text, undisturbed.text) == 0, "a failure changed the text");
    ck_assert_str_eq(clgemm_ranking_recipe(h->ranking, 0),
                     clgemm_ranking_recipe(undisturbed.ranking, 0));
}

enum { QUICK_SCENARIOS = 3 };
static const scenario scenarios[] = {
    {NULL, explain, verify_text, .starts_cold = false},
    {SPLIT, plan_and_enqueue, verify_product, .starts_cold = false},
    {SPLIT, call_helpers, verify_product, .starts_cold = false},
    {PLAIN, plan_and_enqueue, verify_product, .starts_cold = true, .checks_itself = true},
    {"split=1 pack=none", plan_and_enqueue, verify_product, .falls_back = true},
    {SPLIT, plan_ranges_and_enqueue, verify_product, .starts_cold = false},
    {NULL, plan_packing_and_nothing, verify_packing, .starts_cold = false},
};

// False once the scenario has too few calls for the one after `skipped` others to fail.
static bool try_failing(long skipped, bool stays, holdings *h) {
    if (current->starts_cold) scratch_remove(&folder);
    long blocks = spy.blocks;
    long references = spy.references;
    spy_fail_after(skipped, stays);
    clgemm_status status = current->attempt(h);
    const char *failed = spy_stop_failing();
    if (status != CLGEMM_SUCCESS) {
        const char *message = clgemm_last_error();
        bool is_named = status == CLGEMM_OUT_OF_MEMORY
                            ? strstr(message, "out of host memory") != NULL
                            : clgemm_last_opencl_error() == CL_OUT_OF_RESOURCES;
        ck_assert_msg(failed && is_named && status != CLGEMM_INVALID,
                      "call %ld, %s, gave status %d: %s", skipped, failed, status, message);
        ASSERT_CL(clFinish(queue));
        product_is_right(&p, queue, 0); // spoils what the first steps wrote
        if (current->problem) call_spoil(&call, queue);
        release_results(h);
        ASSERT_OK(current->attempt(h));
    }
    current->verify(h);
    release_results(h);
    clgemm_context_destroy(h->context);
    h->context = NULL;
    ck_assert_msg(spy.blocks == blocks && spy.references == references,
                  "call %ld, %s, leaks %ld blocks and %ld references", skipped, failed,
                  spy.blocks - blocks, spy.references - references);
    return failed != NULL;
}

static void fail_each_call(const scenario *which, bool stays) {
    const test_device *device = test_device_get();
    current = which;
    folder = scratch_create();
    queue = queue_with(device->cl, device->id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    workspace = buffer_with(device->cl, 0, 1 << 20);
    p = product_create(device->cl, 8, 12, 64);
    if (current->problem) call = call_create(device->cl, queue, current->problem);
    ASSERT_OK(current->attempt(&undisturbed));
    current->verify(&undisturbed);

    holdings *h = test_alloc(1, sizeof *h);
    long calls = 0;
    while (try_failing(calls, stays, h)) calls++;
    ck_assert_int_gt(calls, 30);

    free(h);
    release_results(&undisturbed);
    clgemm_context_destroy(undisturbed.context);
    undisturbed.context = NULL;
    product_destroy(&p);
    if (current->problem) call_destroy(&call);
    clReleaseMemObject(workspace);
    clReleaseCommandQueue(queue);
    scratch_remove(&folder);
}

START_TEST(each_call_fails_in_turn) { fail_each_call(&scenarios[_i / 2], _i % 2); }

START_TEST(each_call_of_another_operation_fails_in_turn) {
    const scenario checked = {.attempt = plan_any_and_enqueue,
                              .verify = verify_bits,
                              .starts_cold = true,
                              .checks_itself = true,
                              .problem = sample_problems[_i / 2]};
    fail_each_call(&checked, _i % 2);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("failures");
    tcase_add_loop_test(test_case(suite, "warm"), each_call_fails_in_turn, 0, 2 * QUICK_SCENARIOS);
    tcase_add_loop_test(test_case(suite, "compiling"), each_call_fails_in_turn, 2 * QUICK_SCENARIOS,
                        2 * LENGTH(scenarios));
    tcase_add_loop_test(test_case(suite, "operations"),
                        each_call_of_another_operation_fails_in_turn, 0, 2 * SAMPLE_PROBLEMS);
    return suite;
}
