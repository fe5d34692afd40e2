// Life beside CLBlast, which this program links after the drop-in.
#include "array.h"
#include "calls.h"
#include "support/device.h"

static cl_uint references_to(cl_context cl) {
    cl_uint count = 0;
    ASSERT_CL(clGetContextInfo(cl, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

// A cl_context that the drop-in has seen. CLBlast itself would refuse the empty product.
static cl_context use_new_context(void) {
    cl_device_id device = test_device_id();
    cl_context cl = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    struct product_call call = {.layout = CLBlastLayoutRowMajor,
                                .trans_a = CLBlastTransposeNo,
                                .trans_b = CLBlastTransposeNo,
                                .queue = clCreateCommandQueue(cl, device, 0, NULL)};
    ck_assert_int_eq(call_product(&call, NULL), CLBlastSuccess);
    ASSERT_CL(clReleaseCommandQueue(call.queue));
    return cl;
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
    tcase_add_test(tests, clblast_serves_other_routines_and_clears_its_cache);
    return suite;
}
