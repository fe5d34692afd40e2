// What a call does with queues, events and buffers, by the rules of the OpenCL specification.
#include "product.h"
#include "runtime/plan.h"
#include "runtime/workspaces.h"
#include "spy.h"

#include <stdlib.h>

enum { M = 8, N = 12, K = 64, A_BYTES = 4 * M * K, PAGE = 4096 };

static const char problem[] = "gemm m=8 n=12 k=64";
static const cl_command_queue_properties kinds[] = {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};

static const test_device *device;
static clgemm_context *context;
static clgemm_plan *plan;
static cl_mem workspace;
static product p;

static void begin(const char *recipe) {
    device = test_device_get();
    context = context_with(device->queue, recipe, NULL);
    ASSERT_OK(plan_of(context, problem, &plan));
    workspace = buffer_with(device->cl, 0, clgemm_plan_workspace_size(plan) + PAGE);
    p = product_create(device->cl, M, N, K);
}

static void begin_plain(void) { begin(PLAIN); }
static void begin_split(void) { begin(SPLIT); }

static void end(void) {
    product_destroy(&p);
    clReleaseMemObject(workspace);
    clgemm_plan_destroy(plan);
    clgemm_context_destroy(context);
}

static clgemm_status enqueue(cl_command_queue queue) {
    return product_enqueue(&p, plan, queue, workspace, 1, NULL, NULL);
}

// Binds `buffer` in place of the product's own, and expects a refusal that launches nothing.
static void expect_refusal(int position, cl_mem buffer, size_t offset, const char *words) {
    product changed = p;
    changed.args[position].value.buffer = buffer;
    changed.args[position].offset = offset;
    long launches = spy.launches;
    ASSERT_FAILS(product_enqueue(&changed, plan, device->queue, workspace, 1, NULL, NULL),
                 CLGEMM_INVALID, words);
    ck_assert_int_eq(spy.launches, launches);
}

static cl_mem part_of(cl_mem whole, size_t origin, size_t bytes) {
    cl_int code = CL_SUCCESS;
    const cl_buffer_region region = {origin, bytes};
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    ASSERT_CL(code);
    return part;
}

static cl_event closed_gate(void) {
    cl_int code = CL_SUCCESS;
    cl_event gate = clCreateUserEvent(device->cl, &code);
    ASSERT_CL(code);
    return gate;
}

START_TEST(objects_of_another_context_are_refused) {
    cl_context other = clCreateContext(NULL, 1, &device->id, NULL, NULL, NULL);
    cl_command_queue queue = queue_with(other, device->id, 0);
    cl_mem buffer = buffer_with(other, 0, PAGE);
    ASSERT_FAILS(enqueue(queue), CLGEMM_INVALID, "another cl_context");
    ASSERT_FAILS(product_run(&p, context, queue, 1, NULL, NULL), CLGEMM_INVALID,
                 "another cl_context");
    ck_assert_uint_eq(clgemm_context_workspace_size(context), 0);
    expect_refusal(0, buffer, 0, "a: the buffer belongs to another cl_context");
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(other);
}

START_TEST(a_buffer_must_be_there_and_fit) {
    expect_refusal(0, NULL, 0, "no buffer is bound to a");
    expect_refusal(0, p.a, 16, "has 2048 bytes, but needs 2048 after offset 16");
    expect_refusal(0, p.a, SIZE_MAX - 15, "has 2048 bytes");
    expect_refusal(0, workspace, 4, "unaligned");
    expect_refusal(2, p.a, 0, "d overlaps a");
    expect_refusal(2, p.a, A_BYTES / 2, "d overlaps a");
}

START_TEST(a_bias_that_the_problem_lacks_is_not_dropped_in_silence) {
    clgemm_arg args[] = {p.args[0], p.args[1], p.args[2], clgemm_arg_buffer(CLGEMM_C, p.d, 0),
                         clgemm_arg_buffer(CLGEMM_BIAS, NULL, 0)};
    ASSERT_OK(clgemm_plan_enqueue(plan, device->queue, args, LENGTH(args), 0, NULL, NULL));
    ck_assert(product_is_right(&p, device->queue, 1));
    args[4].value.buffer = p.b;
    ASSERT_FAILS(clgemm_plan_enqueue(plan, device->queue, args, LENGTH(args), 0, NULL, NULL),
                 CLGEMM_INVALID, "bound to bias, but the problem has no such tensor");
}

START_TEST(access_flags_are_respected) {
    cl_mem read_only = buffer_with(device->cl, CL_MEM_READ_ONLY, PAGE);
    cl_mem write_only = buffer_with(device->cl, CL_MEM_WRITE_ONLY, PAGE);
    cl_mem inherited = part_of(read_only, 0, PAGE);
    expect_refusal(2, read_only, 0, "d is written, but its buffer is CL_MEM_READ_ONLY");
    expect_refusal(2, inherited, 0, "CL_MEM_READ_ONLY");
    expect_refusal(0, write_only, 0, "a is read, but its buffer is CL_MEM_WRITE_ONLY");
    clReleaseMemObject(inherited);
    clReleaseMemObject(read_only);
    clReleaseMemObject(write_only);
}

START_TEST(a_4_bit_output_needs_whole_words_that_can_be_read) {
    clgemm_plan_destroy(plan);
    ASSERT_OK(plan_of(context, "gemm m=3 n=3 k=4 d_type=u4", &plan));
    cl_mem buffers[] = {buffer_with(device->cl, 0, 5),
                        buffer_with(device->cl, CL_MEM_WRITE_ONLY, 8),
                        buffer_with(device->cl, 0, 8)};
    expect_refusal(2, buffers[0], 0, "its buffer of 5 bytes needs 8");
    expect_refusal(2, buffers[1], 0, "d is read, but its buffer is CL_MEM_WRITE_ONLY");
    p.args[2].value.buffer = buffers[2];
    ASSERT_OK(enqueue(device->queue));
    ASSERT_CL(clFinish(device->queue));
    for (int i = 0; i < LENGTH(buffers); i++) clReleaseMemObject(buffers[i]);
}

START_TEST(a_buffer_that_the_kernels_cannot_address_is_refused) {
    plan->reach = A_BYTES + PAGE;
    cl_mem vast = buffer_with(device->cl, 0, (size_t)plan->reach + 1);
    p.args[0].value.buffer = vast;
    ASSERT_FAILS(enqueue(device->queue), CLGEMM_UNSUPPORTED, "bind a sub-buffer");
    clReleaseMemObject(vast);
}

// Two blocks of 4 by 4 in one matrix of 16 columns: A's at row 2 and column 4, and D's anywhere.
START_TEST(blocks_of_one_matrix_may_interleave_but_not_overlap) {
    enum { SIDE = 4, PITCH = 16, A_ROW = 2, A_COL = 4 };
    clgemm_plan_destroy(plan);
    ASSERT_OK(plan_of(context, "gemm m=4 n=4 k=4 lda=16 ldd=16 a_align=4 d_align=4", &plan));
    p.args[0].offset = sizeof(float) * (A_ROW * PITCH + A_COL);
    for (int row = 0; row < 8; row++)
        for (int col = 0; col + SIDE <= PITCH; col++) {
            p.args[2] =
                clgemm_arg_buffer(CLGEMM_D, p.a, sizeof(float) * (size_t)(row * PITCH + col));
            if (abs(row - A_ROW) < SIDE && abs(col - A_COL) < SIDE)
                ASSERT_FAILS(enqueue(device->queue), CLGEMM_INVALID, "d overlaps a");
            else
                ASSERT_OK(enqueue(device->queue));
        }
    ASSERT_CL(clFinish(device->queue));
}

START_TEST(an_image_is_no_buffer) {
    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    const cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 64, .image_height = 64};
    cl_int code = CL_SUCCESS;
    cl_mem image = clCreateImage(device->cl, CL_MEM_READ_WRITE, &format, &shape, NULL, &code);
    ASSERT_CL(code);
    expect_refusal(0, image, 0, "a is bound to an image");
    clReleaseMemObject(image);
}

START_TEST(sub_buffers_have_their_own_bounds_and_their_parents_memory) {
    cl_mem whole = buffer_with(device->cl, 0, (size_t)3 * PAGE);
    ASSERT_CL(clEnqueueCopyBuffer(device->queue, p.a, whole, 0, PAGE, A_BYTES, 0, NULL, NULL));
    product parts = p;
    parts.a = parts.args[0].value.buffer = part_of(whole, PAGE, A_BYTES);
    parts.d = parts.args[2].value.buffer = part_of(whole, (size_t)2 * PAGE, PAGE);
    ASSERT_OK(product_enqueue(&parts, plan, device->queue, NULL, 3, NULL, NULL));
    ck_assert(product_is_right(&parts, device->queue, 3));
    expect_refusal(0, parts.a, 16, "has 2048 bytes");
    p.args[0] = parts.args[0];
    expect_refusal(2, whole, PAGE + 16, "d overlaps a");
    clReleaseMemObject(parts.a);
    clReleaseMemObject(parts.d);
    clReleaseMemObject(whole);
}

START_TEST(a_helper_takes_the_callers_unaligned_array) {
    float *array = test_alloc(M * K + 1, sizeof *array);
    memcpy(array + 1, p.a_values, A_BYTES);
    product hosted = p;
    hosted.a = clCreateBuffer(device->cl, CL_MEM_USE_HOST_PTR, A_BYTES, array + 1, NULL);
    ASSERT_OK(product_run(&hosted, device->context, device->queue, 2, NULL, NULL));
    ck_assert(product_is_right(&p, device->queue, 2));
    // A device with memory of its own has an aligned copy.
    hosted.args[0].value.buffer = hosted.a;
    if (product_enqueue(&hosted, plan, device->queue, NULL, 1, NULL, NULL) != CLGEMM_SUCCESS)
        ASSERT_CONTAINS(clgemm_last_error(), "a: its CL_MEM_USE_HOST_PTR array, at offset 0,");
    ASSERT_CL(clFinish(device->queue));
    clReleaseMemObject(hosted.a);
    free(array);
}

START_TEST(what_is_bound_to_an_empty_tensor_never_reaches_the_driver) {
    clgemm_plan *empty = NULL;
    ASSERT_OK(plan_of(context, "gemm m=8 n=12 k=0", &empty));
    cl_mem stale = test_alloc(1, 1);
    p.args[0].value.buffer = p.args[1].value.buffer = stale;
    ASSERT_OK(product_enqueue(&p, empty, device->queue, stale, 1, NULL, NULL));
    ck_assert(product_is_right(&p, device->queue, 0));
    free(stale);
    clgemm_plan_destroy(empty);
}

START_TEST(nor_does_a_helper_ask_the_driver_about_it) {
    cl_mem stale = test_alloc(1, 1);
    product empty = p;
    empty.k = 0;
    empty.a = empty.b = stale;
    ASSERT_OK(product_run(&empty, context, device->queue, 1, NULL, NULL));
    ck_assert(product_is_right(&p, device->queue, 0));
    empty.k = K;
    empty.m = 0;
    empty.d = stale;
    ASSERT_OK(product_run(&empty, context, device->queue, 1, NULL, NULL));

    static const struct {
        const char *problem;
        int first_stale; // of the arguments below
    } calls[] = {
        {"gemm m=8 n=12 k=64 beta=1", 3}, {"gemm m=8 n=12 k=0", 1}, {"gemm m=0 n=12 k=64", 0}};
    for (int i = 0; i < LENGTH(calls); i++) {
        clgemm_arg args[] = {p.args[2],
                             p.args[0],
                             p.args[1],
                             clgemm_arg_buffer(CLGEMM_C, NULL, 0),
                             clgemm_arg_buffer(CLGEMM_WORKSPACE, NULL, 0),
                             clgemm_arg_scalar(CLGEMM_BETA, 0)};
        for (int j = calls[i].first_stale; j < LENGTH(args) - 1; j++) args[j].value.buffer = stale;
        clgemm_problem *parsed = problem_of(calls[i].problem);
        ASSERT_OK(clgemm_run(context, device->queue, parsed, args, LENGTH(args), 0, NULL, NULL));
        clgemm_problem_destroy(parsed);
    }
    ASSERT_CL(clFinish(device->queue));
    free(stale);
}

START_TEST(a_device_older_than_opencl_1_2_is_refused) {
    clgemm_context *refused = NULL;
    spy.version = "OpenCL 1.1 Example";
    clgemm_status status = clgemm_context_create_for_queue(device->queue, NULL, &refused);
    spy.version = NULL;
    ASSERT_FAILS(status, CLGEMM_UNSUPPORTED, "lacks OpenCL 1.2");
}

START_TEST(enqueueing_only_launches) {
    ck_assert_int_eq(clgemm_plan_launch_count(plan), 2);
    spy.sources = spy.binaries = spy.buffers = spy.events = spy.launches = 0;
    ASSERT_OK(enqueue(device->queue));
    ck_assert_int_eq(spy.launches, 2);
    ck_assert_int_eq(spy.sources + spy.binaries + spy.buffers + spy.events, 0);
    ck_assert(product_is_right(&p, device->queue, 1));
}

START_TEST(the_launches_of_a_cut_product_are_submitted_one_by_one) {
    cl_command_queue queue = queue_with(device->cl, device->id, kinds[_i]);
    clgemm_context *cutting = context_with(queue, PLAIN " launches=2", NULL);
    ASSERT_OK(product_run(&p, cutting, queue, 1, NULL, NULL)); // plans, and checks itself
    ASSERT_CL(clFinish(queue));
    ck_assert(product_is_right(&p, device->queue, 1));
    cl_event done = NULL;
    spy.launches = spy.flushes = 0;
    ASSERT_OK(product_run(&p, cutting, queue, 1, NULL, &done));
    ck_assert_int_eq(spy.launches, 2);
    ck_assert_int_eq(spy.flushes, 1);
    ASSERT_CL(clWaitForEvents(1, &done));
    ck_assert(product_is_right(&p, device->queue, 1));
    clReleaseEvent(done);
    clgemm_context_destroy(cutting);
    clReleaseCommandQueue(queue);
}

// A is zero until the gate opens, and D is read from another queue, so only events order them.
START_TEST(work_starts_after_the_wait_list_and_ends_before_the_event) {
    cl_command_queue queue = queue_with(device->cl, device->id, kinds[_i % 2]);
    cl_event gate = closed_gate();
    const float zero = 0;
    ASSERT_CL(
        clEnqueueFillBuffer(device->queue, p.a, &zero, sizeof zero, 0, A_BYTES, 0, NULL, NULL));
    ASSERT_CL(clFinish(device->queue));
    cl_event done = NULL;
    ASSERT_OK(_i < 2 ? product_enqueue(&p, plan, queue, workspace, 1, gate, &done)
                     : product_run(&p, context, queue, 1, gate, &done));
    ASSERT_CL(clFlush(queue));
    ASSERT_CL(
        clEnqueueWriteBuffer(device->queue, p.a, CL_TRUE, 0, A_BYTES, p.a_values, 0, NULL, NULL));
    ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    ASSERT_CL(clWaitForEvents(1, &done));
    ck_assert(product_is_right(&p, device->queue, 1));
    clReleaseEvent(done);
    clReleaseEvent(gate);
    clReleaseCommandQueue(queue);
}

START_TEST(the_event_may_replace_the_one_that_is_waited_for) {
    cl_command_queue queue = queue_with(device->cl, device->id, kinds[_i]);
    const clgemm_arg args[] = {p.args[0], p.args[1], p.args[2],
                               clgemm_arg_buffer(CLGEMM_WORKSPACE, workspace, 0)};
    cl_event first = NULL;
    ASSERT_OK(product_enqueue(&p, plan, queue, workspace, 5, NULL, &first));
    cl_event chain = first;
    ASSERT_OK(clgemm_plan_enqueue(plan, queue, args, LENGTH(args), 1, &chain, &chain));
    ck_assert_ptr_ne(chain, first);
    ASSERT_CL(clWaitForEvents(1, &chain));
    ck_assert(product_is_right(&p, queue, 1));
    clReleaseEvent(first);
    clReleaseEvent(chain);
    clReleaseCommandQueue(queue);
}

START_TEST(a_held_call_keeps_its_workspace_from_the_next) {
    cl_command_queue queue = queue_with(device->cl, device->id, kinds[1]);
    cl_event gate = closed_gate();
    product other = product_create(device->cl, M, N, K);
    ASSERT_OK(product_run(&p, context, queue, 2, gate, NULL));
    ASSERT_OK(product_run(&other, context, queue, 3, NULL, NULL));
    ck_assert_uint_eq(clgemm_context_workspace_size(context), 2 * clgemm_plan_workspace_size(plan));
    ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    ASSERT_CL(clFinish(queue));
    ck_assert(product_is_right(&p, queue, 2) && product_is_right(&other, queue, 3));
    product_destroy(&other);
    clReleaseEvent(gate);
    clReleaseCommandQueue(queue);
}

START_TEST(no_call_waits_for_unrelated_ones_however_many_are_held) {
    enum { HELD = 2 * CG_MAX_WORKSPACES };
    cl_command_queue queue = queue_with(device->cl, device->id, kinds[1]);
    cl_event gate = closed_gate();
    product held[HELD];
    for (int i = 0; i < HELD; i++) {
        cl_event done = NULL;
        held[i] = product_create(device->cl, M, N, K);
        ASSERT_OK(product_run(&held[i], context, queue, i + 1, gate, NULL));
        ASSERT_OK(product_run(&p, context, queue, i + 2, NULL, &done));
        ASSERT_CL(clWaitForEvents(1, &done));
        ck_assert(product_is_right(&p, device->queue, i + 2));
        clReleaseEvent(done);
    }
    ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    ASSERT_CL(clFinish(queue));
    for (int i = 0; i < HELD; i++) {
        ck_assert(product_is_right(&held[i], device->queue, i + 1));
        product_destroy(&held[i]);
    }
    ASSERT_OK(product_run(&p, context, queue, 1, NULL, NULL));
    ASSERT_CL(clFinish(queue));
    ck_assert_uint_eq(clgemm_context_workspace_size(context),
                      CG_WORKSPACES_OF_A_QUEUE * clgemm_plan_workspace_size(plan));
    clReleaseEvent(gate);
    clReleaseCommandQueue(queue);
}

START_TEST(work_outlives_its_plan_and_its_context) {
    cl_event gate = closed_gate();
    product other = product_create(device->cl, M, N, K);
    ASSERT_OK(product_run(&other, context, device->queue, 3, gate, NULL));
    clgemm_context_destroy(context);
    context = NULL;
    ASSERT_OK(enqueue(device->queue));
    clgemm_plan_destroy(plan);
    plan = NULL;
    ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    ck_assert(product_is_right(&p, device->queue, 1) && product_is_right(&other, device->queue, 3));
    product_destroy(&other);
    clReleaseEvent(gate);
}

START_TEST(run_takes_a_null_workspace_for_none) {
    clgemm_problem *parsed = problem_of(problem);
    const clgemm_arg args[] = {p.args[0], p.args[1], p.args[2],
                               clgemm_arg_buffer(CLGEMM_WORKSPACE, NULL, 0)};
    ASSERT_OK(clgemm_run(context, device->queue, parsed, args, LENGTH(args), 0, NULL, NULL));
    ck_assert(product_is_right(&p, device->queue, 1));
    clgemm_problem_destroy(parsed);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("calls");
    TCase *arguments = test_case(suite, "arguments");
    tcase_add_checked_fixture(arguments, begin_plain, end);
    tcase_add_test(arguments, a_buffer_must_be_there_and_fit);
    tcase_add_test(arguments, a_bias_that_the_problem_lacks_is_not_dropped_in_silence);
    tcase_add_test(arguments, access_flags_are_respected);
    tcase_add_test(arguments, a_4_bit_output_needs_whole_words_that_can_be_read);
    tcase_add_test(arguments, a_buffer_that_the_kernels_cannot_address_is_refused);
    tcase_add_test(arguments, blocks_of_one_matrix_may_interleave_but_not_overlap);
    tcase_add_test(arguments, an_image_is_no_buffer);
    tcase_add_test(arguments, sub_buffers_have_their_own_bounds_and_their_parents_memory);
    tcase_add_test(arguments, a_helper_takes_the_callers_unaligned_array);
    tcase_add_test(arguments, what_is_bound_to_an_empty_tensor_never_reaches_the_driver);
    tcase_add_test(arguments, nor_does_a_helper_ask_the_driver_about_it);
    tcase_add_test(arguments, a_device_older_than_opencl_1_2_is_refused);
    TCase *steps = test_case(suite, "steps");
    tcase_add_checked_fixture(steps, begin_split, end);
    tcase_add_test(steps, objects_of_another_context_are_refused);
    tcase_add_test(steps, enqueueing_only_launches);
    tcase_add_loop_test(steps, the_launches_of_a_cut_product_are_submitted_one_by_one, 0, 2);
    tcase_add_loop_test(steps, work_starts_after_the_wait_list_and_ends_before_the_event, 0, 4);
    tcase_add_loop_test(steps, the_event_may_replace_the_one_that_is_waited_for, 0, 2);
    tcase_add_test(steps, a_held_call_keeps_its_workspace_from_the_next);
    tcase_add_test(steps, no_call_waits_for_unrelated_ones_however_many_are_held);
    tcase_add_test(steps, work_outlives_its_plan_and_its_context);
    tcase_add_test(steps, run_takes_a_null_workspace_for_none);
    return suite;
}
