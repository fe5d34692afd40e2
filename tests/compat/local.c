// A program that links the drop-in alone, and loads CLBlast with RTLD_LOCAL as Python does.
#include "support/device.h"
#include "support/test.h"

#include <clblast_c.h>
#include <dlfcn.h>

static cl_uint references_to(cl_context cl) {
    cl_uint count = 0;
    ASSERT_CL(clGetContextInfo(cl, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

START_TEST(clearing_the_cache_reaches_clblast) {
    ck_assert_ptr_null(dlopen(CLBLAST_LIBRARY, RTLD_LAZY | RTLD_NOLOAD));
    union {
        void *address;
        __typeof__(CLBlastScopy) *call;
    } copy = {dlsym(dlopen(CLBLAST_LIBRARY, RTLD_LAZY | RTLD_LOCAL), "CLBlastScopy")};
    ck_assert_ptr_nonnull(copy.address);
    cl_context cl = test_device_get()->cl;
    cl_command_queue queue = test_device_get()->queue;
    cl_mem memory = clCreateBuffer(cl, CL_MEM_READ_WRITE, 2 * sizeof(float), NULL, NULL);
    ck_assert_int_eq(copy.call(1, memory, 0, 1, memory, 1, 1, &queue, NULL), CLBlastSuccess);
    ASSERT_CL(clFinish(queue));

    // CLBlast's cached program holds the context.
    cl_uint before = references_to(cl);
    ck_assert_int_eq(CLBlastClearCache(), CLBlastSuccess);
    ck_assert_uint_lt(references_to(cl), before);
    ASSERT_CL(clReleaseMemObject(memory));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("clblast_local");
    tcase_add_test(test_case(suite, "local"), clearing_the_cache_reaches_clblast);
    return suite;
}
