/* Under Mesa's compiler for a GPU that is not there, the chosen kernels keep everything in
 * registers. Nothing runs, since the stand-in for that GPU does no work. */
#include "runtime/plan.h"
#include "support/device.h"
#include "support/test.h"

static const char *const problems[] = {
    "gemm m=1024 n=1024 k=1024",
    "gemm m=512 n=3072 k=768 type=f16 math=relaxed",
    "gemm m=1 n=4096 k=4096 trans=nt type=f16 b_type=s4 b_scale=32x1",
    "gemm m=512 n=3072 k=768 trans=nt type=s8 d_type=s32",
    "gemm m=1 n=4096 k=4096 trans=nt type=s8 d_type=f32 b_type=s4 b_scale=32x1",
    "gemm m=1 n=4096 k=4096",
    "gemm m=64 n=64 k=4000",
    "conv batch=8 in=64 out=64 size=56x56 filter=3x3 pad=1",
    "conv batch=8 in=64 out=64 size=56x56 filter=3x3 pad=1 stride=2 layout=nhwc pass=data"};
enum { SAMPLE = 2 };

START_TEST(no_kernel_has_private_memory) {
    const test_device *device = test_device_get();
    clgemm_options *options = test_options(NULL);
    clgemm_problem *problem = NULL;
    clgemm_plan *plan = NULL;
    ASSERT_OK(clgemm_options_set_self_check(options, CLGEMM_CHECK_NONE));
    ASSERT_OK(clgemm_problem_parse(problems[_i], &problem));
    ASSERT_OK(clgemm_plan_create(device->context, problem, options, &plan));
    for (int i = 0; i < plan->launch_count; i++) {
        cl_ulong bytes = 0;
        ASSERT_CL(clGetKernelWorkGroupInfo(plan->launches[i].kernel, device->id,
                                           CL_KERNEL_PRIVATE_MEM_SIZE, sizeof bytes, &bytes, NULL));
        ck_assert_msg(bytes == 0, "%s: launch %d keeps %d bytes in private memory, with %s",
                      problems[_i], i, (int)bytes, clgemm_plan_recipe(plan));
    }
    clgemm_plan_destroy(plan);
    clgemm_problem_destroy(problem);
    clgemm_options_destroy(options);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("registers");
    tcase_add_loop_test(test_case(suite, "sample"), no_kernel_has_private_memory, 0, SAMPLE);
    tcase_add_loop_test(test_case(suite, "more"), no_kernel_has_private_memory, SAMPLE,
                        LENGTH(problems));
    return suite;
}
