// FillCache, in a program that links the drop-in alone: CLBlast's own takes minutes.
#include "support/device.h"
#include "support/test.h"

#include <clblast_c.h>
#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

static size_t visit_files(const char *folder, bool removing) {
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    for (size_t i = 0; removing && i < count; i++) remove(found.gl_pathv[i]);
    globfree(&found);
    return count;
}

START_TEST(a_large_product_then_compiles_nothing) {
    char folder[] = "filled-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(folder));
    setenv("CLGEMM_CACHE_DIR", folder, 1);
    cl_device_id *passed_on = dlsym(dlopen(STAND_IN, RTLD_LAZY | RTLD_LOCAL), "filled_device");
    ck_assert_ptr_nonnull(passed_on);
    ck_assert_int_eq(CLBlastFillCache(test_device_id()), CLBlastSuccess);
    ck_assert_ptr_eq(*passed_on, test_device_id());
    size_t filled = visit_files(folder, false);
    ck_assert_uint_gt(filled, 0);

    const size_t n = 2048;
    cl_command_queue queue = test_device_get()->queue;
    cl_mem memory = clCreateBuffer(test_device_get()->cl, 0, 3 * n * n * sizeof(float), NULL, NULL);
    const float one = 1;
    ASSERT_CL(clEnqueueFillBuffer(queue, memory, &one, sizeof one, 0, 2 * n * n * sizeof one, 0,
                                  NULL, NULL));
    ck_assert_int_eq(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeYes, n,
                                  n, n, 1, memory, 0, n, memory, n * n, n, 0, memory, 2 * n * n, n,
                                  &queue, NULL),
                     CLBlastSuccess);
    ASSERT_CL(clFinish(queue));
    ck_assert_uint_eq(visit_files(folder, true), filled);
    remove(folder);
}
END_TEST

START_TEST(no_device_is_refused) { ck_assert_int_ne(CLBlastFillCache(NULL), CLBlastSuccess); }
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("clblast_fill_cache");
    TCase *tests = test_case(suite, "fill_cache");
    tcase_add_test(tests, a_large_product_then_compiles_nothing);
    tcase_add_test(tests, no_device_is_refused);
    return suite;
}
