/* PoCL 3 builds programs without its header, on the declarations of
 * cl/parts/target/pocl_builtins.cl. A missing one costs only time, since the library then builds
 * again, so no other test would notice. */
#define _GNU_SOURCE /* for RTLD_NEXT */
#include "kernels/trial.h"

#include <dlfcn.h>
#include <string.h>

static int failed_builds;
static bool hides_declarations;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): they vary among the headers
cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                      void *data) {
    __typeof__(clBuildProgram) *real = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "clBuildProgram");
    if (hides_declarations && strstr(options, "-D_OPENCL_H_")) options = "-w -D_OPENCL_H_";
    cl_int code = real(program, count, devices, options, notify, data);
    failed_builds += code != CL_SUCCESS;
    return code;
}

static const struct {
    const char *words, *recipe;
} programs[] = {{"type=f16 post=gelu,tanh", NULL},
                {"type=f64 d_type=f16 post=gelu,tanh", "loop=plain"},
                {"type=s8 d_type=s32", "loop=plain"},
                {"type=u8 d_type=s4", "entry=fma-32x32 split=2"}};

START_TEST(the_first_build_succeeds) {
    failed_builds = 0;
    trial *t = trial_create("gemm m=9 n=9 k=256 %s", programs[_i].words);
    trial_check(t, programs[_i].recipe);
    trial_destroy(t);
    ck_assert_int_eq(failed_builds, 0);
}
END_TEST

START_TEST(the_header_stands_in_for_missing_declarations) {
    hides_declarations = true;
    check_problem("gemm m=9 n=9 k=9", "loop=plain");
    hides_declarations = false;
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("cpu_builtins");
    TCase *builtins = test_case(suite, "builtins");
    tcase_add_loop_test(builtins, the_first_build_succeeds, 0, LENGTH(programs));
    tcase_add_test(builtins, the_header_stands_in_for_missing_declarations);
    return suite;
}
