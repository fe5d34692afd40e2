// What the library holds stays bounded, and goes when its owner does.
#include "product.h"
#include "runtime/context.h"
#include "spy.h"

#include <stdlib.h>

static cl_uint references_to(cl_context cl) {
    cl_uint count = 0;
    ASSERT_CL(clGetContextInfo(cl, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

START_TEST(ten_thousand_calls_leave_no_event_behind) {
    const test_device *device = test_device_get();
    cl_command_queue queue =
        queue_with(device->cl, device->id, _i ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    clgemm_context *context = context_with(queue, SPLIT, NULL);
    product p = product_create(device->cl, 8, 12, 64);
    ASSERT_OK(product_run(&p, context, queue, 1, NULL, NULL));
    long references = spy.references;
    long blocks = spy.blocks;
    for (int call = 1; call <= 10000; call++) {
        cl_event event = NULL;
        ASSERT_OK(product_run(&p, context, queue, call, NULL, call % 2 ? &event : NULL));
        if (event) ASSERT_CL(clReleaseEvent(event));
        if (call % 100 == 0) ASSERT_CL(clFinish(queue));
    }
    ck_assert_int_eq(spy.references, references);
    ck_assert_int_eq(spy.blocks, blocks);
    ck_assert(product_is_right(&p, queue, 10000));
    product_destroy(&p);
    clgemm_context_destroy(context);
    clReleaseCommandQueue(queue);
}

START_TEST(a_new_context_may_follow_a_dead_one) {
    cl_device_id id = test_device_id();
    long blocks = spy.blocks;
    for (int round = 1; round <= 20; round++) {
        cl_context cl = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
        long references = spy.references;
        cl_command_queue queue = queue_with(cl, id, 0);
        product p = product_create(cl, 8, 12, 64);
        cl_uint before = references_to(cl);
        clgemm_context *context = context_with(queue, SPLIT, NULL);
        ck_assert_uint_gt(references_to(cl), before);
        ASSERT_OK(product_run(&p, context, queue, round, NULL, NULL));
        ck_assert(product_is_right(&p, queue, round));
        clgemm_context_destroy(context);
        product_destroy(&p);
        clReleaseCommandQueue(queue);
        ck_assert_int_eq(spy.references, references);
        clReleaseContext(cl);
    }
    ck_assert_int_eq(spy.blocks, blocks);
}

START_TEST(many_shapes_keep_a_bounded_number_of_plans) {
    enum { PLANS = CG_PLAN_SETS * CG_PLAN_WAYS, HELD_BY_A_PLAN = 3, PROGRAMS = 2 };
    const test_device *device = test_device_get();
    clgemm_context *context = context_with(device->queue, PLAIN, NULL);
    product p = product_create(device->cl, 2 * PLANS, 4, 4);
    long references = spy.references;
    for (p.m = 2; p.m < 2 * PLANS; p.m++)
        ASSERT_OK(product_run(&p, context, device->queue, 1, NULL, NULL));
    ck_assert_int_le(spy.references - references, PLANS * HELD_BY_A_PLAN + PROGRAMS);
    p.m--;
    ck_assert(product_is_right(&p, device->queue, 1));
    product_destroy(&p);
    clgemm_context_destroy(context);
}

START_TEST(many_queues_keep_a_bounded_workspace) {
    const test_device *device = test_device_get();
    clgemm_context *context = context_with(device->queue, SPLIT, NULL);
    product p = product_create(device->cl, 8, 12, 64);
    size_t one = 0;
    for (int i = 1; i <= 2 * CG_MAX_WORKSPACES; i++) {
        cl_command_queue queue = queue_with(device->cl, device->id, 0);
        ASSERT_OK(product_run(&p, context, queue, i, NULL, NULL));
        ck_assert(product_is_right(&p, queue, i));
        clReleaseCommandQueue(queue);
        if (i == 1) one = clgemm_context_workspace_size(context);
    }
    ck_assert_uint_gt(one, 0);
    ck_assert_uint_eq(clgemm_context_workspace_size(context), CG_MAX_WORKSPACES * one);
    product_destroy(&p);
    clgemm_context_destroy(context);
}

static cl_mem buffer_of_ones(size_t count) {
    const float one = 1;
    cl_mem buffer = buffer_with(test_device_get()->cl, 0, count * sizeof one);
    ASSERT_CL(clEnqueueFillBuffer(test_device_get()->queue, buffer, &one, sizeof one, 0,
                                  count * sizeof one, 0, NULL, NULL));
    return buffer;
}

START_TEST(calls_that_are_not_waited_for_share_one_workspace) {
    enum { M = 512, N = 8, K = 500000, CALLS = 4 };
    const test_device *device = test_device_get();
    cl_mem a = buffer_of_ones((size_t)M * K);
    cl_mem b = buffer_of_ones((size_t)K * N);
    cl_mem c = buffer_of_ones((size_t)M * N);
    for (int call = 0; call < CALLS; call++) {
        ASSERT_OK(clgemm_gemm(device->context, device->queue, CLGEMM_F32, CLGEMM_COL_MAJOR,
                              CLGEMM_TRANS, CLGEMM_NO_TRANS, M, N, K, 1, a, 0, K, b, 0, K, 1, c, 0,
                              M, 0, NULL, NULL));
        if (call == 0) spy.buffers = 0;
    }
    ck_assert_int_eq(spy.buffers, 0);
    ck_assert_uint_le(clgemm_context_workspace_size(device->context), 64 << 20);
    float found[M * N];
    ASSERT_CL(
        clEnqueueReadBuffer(device->queue, c, CL_TRUE, 0, sizeof found, found, 0, NULL, NULL));
    for (int i = 0; i < M * N; i++) ck_assert_int_eq((int)found[i], CALLS * K + 1);
    clReleaseMemObject(a);
    clReleaseMemObject(b);
    clReleaseMemObject(c);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("lifetimes");
    TCase *bounds = test_case(suite, "bounds");
    tcase_add_loop_test(bounds, ten_thousand_calls_leave_no_event_behind, 0, 2);
    tcase_add_test(bounds, a_new_context_may_follow_a_dead_one);
    tcase_add_test(bounds, many_shapes_keep_a_bounded_number_of_plans);
    tcase_add_test(bounds, many_queues_keep_a_bounded_workspace);
    tcase_add_test(test_case(suite, "gigabyte"), calls_that_are_not_waited_for_share_one_workspace);
    return suite;
}
