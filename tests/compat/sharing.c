// Life beside CLBlast, which this program links after the drop-in.
#define _GNU_SOURCE // NOLINT: the C library's name for asking for RTLD_NEXT
#include "array.h"
#include "calls.h"
#include "support/device.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

static cl_uint references_to(cl_context cl) {
    cl_uint count = 0;
    ASSERT_CL(clGetContextInfo(cl, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

// CLBlast itself would refuse the empty product.
static void *use_queue(void *queue) {
    struct product_call call = {.layout = CLBlastLayoutRowMajor,
                                .trans_a = CLBlastTransposeNo,
                                .trans_b = CLBlastTransposeNo,
                                .queue = queue};
    ck_assert_int_eq(call_product(&call, NULL), CLBlastSuccess);
    return NULL;
}

// A cl_context that the drop-in has seen.
static cl_context use_new_context(void) {
    cl_device_id device = test_device_id();
    cl_context cl = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(cl, device, 0, NULL);
    use_queue(queue);
    ASSERT_CL(clReleaseCommandQueue(queue));
    return cl;
}

static _Atomic(cl_context) slow_to_release;

// Stands in for a driver whose release waits for work, which in turn waits for another thread.
__attribute__((visibility("default"))) cl_int clReleaseContext(cl_context context) {
    if (context == slow_to_release) {
        slow_to_release = NULL;
        pthread_t other;
        const struct timespec deadline = {time(NULL) + 10, 0};
        ck_assert_int_eq(pthread_create(&other, NULL, use_queue, test_device_get()->queue), 0);
        ck_assert_msg(pthread_timedjoin_np(other, NULL, &deadline) == 0, "a call was held up");
    }
    union {
        void *address;
        cl_int (*release)(cl_context);
    } next = {dlsym(RTLD_NEXT, "clReleaseContext")};
    return next.release(context);
}

START_TEST(clearing_the_cache_releases_contexts) {
    cl_context cl = use_new_context();
    ck_assert_uint_gt(references_to(cl), 1);
    ck_assert_int_eq(call_clear_cache(_i * TYPES), CLBlastSuccess);
    ck_assert_uint_eq(references_to(cl), 1);
}
END_TEST

START_TEST(old_contexts_are_let_go) {
    cl_context first = use_new_context();
    for (int i = 0; i < 16; i++) ASSERT_CL(clReleaseContext(use_new_context()));
    ck_assert_uint_eq(references_to(first), 1);
}
END_TEST

START_TEST(letting_a_context_go_holds_up_no_other_thread) {
    slow_to_release = use_new_context();
    if (_i == 0) ck_assert_int_eq(call_clear_cache(0), CLBlastSuccess);
    for (int i = 0; slow_to_release && i < 16; i++) ASSERT_CL(clReleaseContext(use_new_context()));
    ck_assert_ptr_null(slow_to_release);
}
END_TEST

START_TEST(clblast_serves_other_routines_and_clears_its_cache) {
    static array x;
    static array y;
    array_create(&x, CLGEMM_F32, 1);
    array_create(&y, CLGEMM_F32, 2);
    cl_command_queue queue = test_device_get()->queue;
    cl_event done = NULL;
    ck_assert_int_eq(CLBlastScopy(ARRAY_LENGTH, x.buffer, 0, 1, y.buffer, 0, 1, &queue, &done),
                     CLBlastSuccess);
    memcpy(y.values, x.values, sizeof y.values);
    array_expect(&y, done);

    // CLBlast's cached program holds the context.
    ASSERT_CL(clFinish(queue));
    cl_uint before = references_to(test_device_get()->cl);
    ck_assert_int_eq(CLBlastClearCache(), CLBlastSuccess);
    ck_assert_uint_lt(references_to(test_device_get()->cl), before);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("clblast");
    add_product_tests(suite);
    add_conv_tests(suite);
    TCase *tests = test_case(suite, "sharing");
    tcase_add_loop_test(tests, clearing_the_cache_releases_contexts, 0, 2);
    tcase_add_test(tests, old_contexts_are_let_go);
    tcase_add_loop_test(tests, letting_a_context_go_holds_up_no_other_thread, 0, 2);
    tcase_add_test(tests, clblast_serves_other_routines_and_clears_its_cache);
    return suite;
}
