// Shared virtual memory in the place of buffers.
#define CL_TARGET_OPENCL_VERSION 200
#include "product.h"
#include "spy.h"

enum { M = 8, N = 12, K = 64, A_BYTES = 4 * M * K, B_BYTES = 4 * K * N, D_BYTES = 4 * M * N };
enum { B_AT = 4096, D_AT = 8192, WORKSPACE_AT = 16384, BYTES = 1 << 16 };

static const test_device *device;
static clgemm_context *context;
static clgemm_problem *problem;
static clgemm_plan *plan;
static product p;
static char *memory;

static void begin(void) {
    device = test_device_get();
    context = context_with(device->queue, SPLIT, NULL);
    problem = problem_of("gemm m=8 n=12 k=64");
    ASSERT_OK(clgemm_plan_create(context, problem, NULL, &plan));
    p = product_create(device->cl, M, N, K);
    memory = clSVMAlloc(device->cl, CL_MEM_READ_WRITE, BYTES, 0);
    ck_assert_ptr_nonnull(memory);
}

static void end(void) {
    clSVMFree(device->cl, memory);
    product_destroy(&p);
    clgemm_plan_destroy(plan);
    clgemm_problem_destroy(problem);
    clgemm_context_destroy(context);
}

static void copy(void *to, const void *from, size_t bytes) {
    ASSERT_CL(clEnqueueSVMMemcpy(device->queue, CL_TRUE, to, from, bytes, 0, NULL, NULL));
}

static bool is_right(const char *d) {
    float values[M * N];
    copy(values, d, D_BYTES);
    ASSERT_CL(clEnqueueWriteBuffer(device->queue, p.d, CL_TRUE, 0, D_BYTES, values, 0, NULL, NULL));
    return product_is_right(&p, device->queue, 1);
}

// `shift` moves A and D, by their pointers and by their offsets.
static void bind(size_t shift, clgemm_arg *args) {
    copy(memory + shift, p.a_values, A_BYTES);
    copy(memory + B_AT, p.b_values, B_BYTES);
    args[0] = clgemm_arg_svm(CLGEMM_A, memory + shift, 0);
    args[1] = clgemm_arg_svm(CLGEMM_B, memory, B_AT);
    args[2] = clgemm_arg_svm(CLGEMM_D, memory + D_AT, shift);
    args[3] = clgemm_arg_svm(CLGEMM_WORKSPACE, memory, WORKSPACE_AT);
}

static clgemm_status enqueue(const clgemm_arg *args) {
    return clgemm_plan_enqueue(plan, device->queue, args, 4, 0, NULL, NULL);
}

START_TEST(a_plan_takes_pointers_and_then_buffers_again) {
    clgemm_arg args[4];
    bind(16, args);
    ASSERT_OK(enqueue(args));
    ck_assert(is_right(memory + D_AT + 16));
    args[0] = p.args[0];
    args[2] = p.args[2];
    ASSERT_OK(enqueue(args));
    ck_assert(product_is_right(&p, device->queue, 1));
    bind(32, args);
    args[1] = p.args[1];
    ASSERT_OK(enqueue(args));
    ck_assert(is_right(memory + D_AT + 32));
}

START_TEST(a_plan_for_ranges_takes_them_too) {
    clgemm_problem *most = problem_of("gemm m=40 n=12 k=64");
    clgemm_plan *ranged = NULL;
    ASSERT_OK(clgemm_plan_create_for_ranges(context, most, &(clgemm_range){CLGEMM_SIZE_M, 2}, 1,
                                            NULL, &ranged));
    clgemm_arg args[5];
    bind(16, args);
    args[4] = clgemm_arg_integer(CLGEMM_SIZE_M, M);
    ck_assert_uint_le(clgemm_plan_workspace_size(ranged), BYTES - WORKSPACE_AT);
    ASSERT_OK(clgemm_plan_enqueue(ranged, device->queue, args, LENGTH(args), 0, NULL, NULL));
    ck_assert(is_right(memory + D_AT + 16));
    args[2] = p.args[2];
    ASSERT_OK(clgemm_plan_enqueue(ranged, device->queue, args, LENGTH(args), 0, NULL, NULL));
    ck_assert(product_is_right(&p, device->queue, 1));
    clgemm_plan_destroy(ranged);
    clgemm_problem_destroy(most);
}

// Each allocation and each OpenCL call fails in turn. The plan must work afterwards, and hold
// nothing once it is destroyed.
START_TEST(a_failing_call_leaks_nothing) {
    clgemm_arg args[4];
    bind(0, args);
    const char *failed = "";
    for (long skipped = 0; failed; skipped++) {
        clgemm_plan_destroy(plan);
        long held = spy.blocks + spy.references;
        ASSERT_OK(clgemm_plan_create(context, problem, NULL, &plan));
        spy_fail_after(skipped, false);
        clgemm_status status = enqueue(args);
        failed = spy_stop_failing();
        ck_assert_int_eq(status != CLGEMM_SUCCESS, failed != NULL);
        ASSERT_OK(enqueue(args));
        ck_assert(is_right(memory + D_AT));
        clgemm_plan_destroy(plan);
        ck_assert_int_eq(spy.blocks + spy.references, held);
        ASSERT_OK(clgemm_plan_create(context, problem, NULL, &plan));
    }
}

START_TEST(run_takes_the_alignment_from_the_address) {
    clgemm_arg args[4];
    bind(4, args);
    ASSERT_FAILS(enqueue(args), CLGEMM_INVALID, "unaligned to the plan's 16 bytes");
    ASSERT_OK(clgemm_run(context, device->queue, problem, args, 3 + (size_t)_i, 0, NULL, NULL));
    ck_assert(is_right(memory + D_AT + 4));
    ck_assert_int_eq(clgemm_context_workspace_size(context) == 0, _i);
}

START_TEST(bad_pointers_are_refused) {
    clgemm_arg args[4];
    bind(0, args);
    long launches = spy.launches;
    args[2] = clgemm_arg_svm(CLGEMM_D, memory + 16, 16);
    ASSERT_FAILS(enqueue(args), CLGEMM_INVALID, "d overlaps a");
    args[2] = clgemm_arg_svm(CLGEMM_D, NULL, 0);
    ASSERT_FAILS(enqueue(args), CLGEMM_INVALID, "no buffer is bound to d");
    args[2] = clgemm_arg_svm(CLGEMM_D, memory, SIZE_MAX - 15);
    ASSERT_FAILS(enqueue(args), CLGEMM_INVALID, "end of the address space");
    args[2] = clgemm_arg_svm(CLGEMM_BIAS, memory, 0);
    ASSERT_FAILS(enqueue(args), CLGEMM_INVALID, "no such tensor");
    bind(0, args);
    spy.lacks_svm = true;
    ASSERT_FAILS(enqueue(args), CLGEMM_UNSUPPORTED, "the device has no shared virtual memory");
    spy.lacks_svm = false;
    ck_assert_int_eq(spy.launches, launches);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("svm");
    TCase *pointers = test_case(suite, "pointers");
    tcase_add_checked_fixture(pointers, begin, end);
    tcase_add_test(pointers, a_plan_takes_pointers_and_then_buffers_again);
    tcase_add_test(pointers, a_plan_for_ranges_takes_them_too);
    tcase_add_test(pointers, a_failing_call_leaks_nothing);
    tcase_add_loop_test(pointers, run_takes_the_alignment_from_the_address, 0, 2);
    tcase_add_test(pointers, bad_pointers_are_refused);
    return suite;
}
