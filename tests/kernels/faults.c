/* Faults that other libraries have shipped, each with a small input that shows it. Those that can
 * differ from one kernel to the next are in each_entry.c. */
#include "support/device.h"
#include "topics.h"
#include "trial.h"

/* What the selector picks, and a tiled kernel, which it would not pick for problems this small. */
static const char *const recipes[] = {NULL, "entry=fma-32x32"};

static void run_on_ones(trial *t, const char *recipe) {
    tensor_fill(&t->of[CLGEMM_A], 1);
    tensor_fill(&t->of[CLGEMM_B], 1);
    trial_run(t, recipe);
}

START_TEST(a_sum_of_nothing_leaves_beta_times_c) {
    trial *t = trial_create("gemm m=3 n=3 k=0 beta=0.5");
    tensor_fill(&t->of[CLGEMM_C], 2);
    trial_run(t, recipes[_i]);
    trial_expect_all(t, 1);
    trial_destroy(t);
}
END_TEST

START_TEST(an_empty_output_succeeds_with_a_usable_event) {
    static const char *const problems[] = {"gemm m=0 n=3 k=3", "gemm m=3 n=0 k=3",
                                           "gemm m=3 n=3 k=3 batch=0",
                                           "conv batch=0 in=2 out=2 size=4 filter=3"};
    for (int i = 0; i < LENGTH(problems); i++) {
        trial *t = trial_create("%s", problems[i]);
        trial_run(t, recipes[_i]);
        ck_assert_int_eq(t->launches, 0);
        trial_destroy(t);
    }
}
END_TEST

START_TEST(odd_f16_sizes_at_odd_offsets) {
    check_problem("gemm m=2 n=4 k=3 type=f16 order=col a_align=2 b_align=2 d_align=2", recipes[_i]);
}
END_TEST

START_TEST(f16_sums_pass_2048) {
    trial *t = trial_create("gemm m=1 n=1 k=4096 type=f16");
    run_on_ones(t, recipes[_i]);
    trial_expect_all(t, 4096);
    trial_destroy(t);
}
END_TEST

START_TEST(integer_pairs_do_not_saturate) {
    trial *t = trial_create("gemm m=1 n=1 k=2 a_type=u8 b_type=s8 d_type=s32");
    tensor_fill(&t->of[CLGEMM_A], 255);
    tensor_fill(&t->of[CLGEMM_B], 127);
    trial_run(t, _i ? "entry=dot-64x64" : NULL);
    trial_expect_all(t, 64770);
    trial_destroy(t);
}
END_TEST

START_TEST(a_batch_may_exceed_the_limits_of_a_grid) {
    check_problem("gemm m=1 n=1 k=1 batch=65536", recipes[_i]);
}
END_TEST

START_TEST(inputs_may_share_a_batch_but_outputs_may_not) {
    clgemm_problem *problem = NULL;
    ASSERT_FAILS(clgemm_problem_parse("gemm m=2 n=2 k=2 batch=2 d_strides=0x2x1", &problem),
                 CLGEMM_INVALID, "d overlaps itself");
    check_problem(_i ? "gemm m=2 n=2 k=2 batch=2 a_strides=0x2x1"
                     : "gemm m=2 n=2 k=2 batch=2 b_strides=0x2x1",
                  recipes[_i]);
}
END_TEST

static cl_mem buffer_of(float *values, size_t count) {
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(test_device_get()->cl, CL_MEM_COPY_HOST_PTR,
                                   count * sizeof *values, values, &status);
    ASSERT_CL(status);
    return buffer;
}

START_TEST(buffers_of_exactly_the_needed_size_are_enough) {
    enum { K = 40 };
    const test_device *device = test_device_get();
    float values[K];
    for (int i = 0; i < K; i++) values[i] = (float)i + 1;
    cl_mem buffers[] = {buffer_of(values, K), buffer_of(values, K - 1), buffer_of(values, 1)};
    ASSERT_FAILS(clgemm_gemm(device->context, device->queue, CLGEMM_F32, CLGEMM_ROW_MAJOR,
                             CLGEMM_NO_TRANS, CLGEMM_NO_TRANS, 1, 1, K, 1, buffers[1], 0, 2560,
                             buffers[0], 0, 1, 0, buffers[2], 0, 1, 0, NULL, NULL),
                 CLGEMM_INVALID, "160");
    ASSERT_OK(clgemm_gemm(device->context, device->queue, CLGEMM_F32, CLGEMM_ROW_MAJOR,
                          CLGEMM_NO_TRANS, CLGEMM_NO_TRANS, 1, 1, K, 1, buffers[0], 0, 2560,
                          buffers[0], 0, 1, 0, buffers[2], 0, 1, 0, NULL, NULL));
    float sum = 0;
    ASSERT_CL(clEnqueueReadBuffer(device->queue, buffers[2], CL_TRUE, 0, sizeof sum, &sum, 0, NULL,
                                  NULL));
    ck_assert_int_eq((int)sum, K * (K + 1) * (2 * K + 1) / 6);
    for (int i = 0; i < LENGTH(buffers); i++) ASSERT_CL(clReleaseMemObject(buffers[i]));
}
END_TEST

START_TEST(padding_is_not_the_next_row) {
    trial *t = trial_create("conv in=1 out=1 size=2x4 filter=1x4 pad=0x1 pad_end=0x2");
    run_on_ones(t, recipes[_i]);
    trial_expect(t, (const double[]){3, 4, 3, 2, 3, 4, 3, 2});
    trial_destroy(t);
}
END_TEST

START_TEST(prelu_needs_no_bias) {
    trial *t = trial_create("conv in=1 out=2 size=1x1 filter=1x1 post=prelu:channel");
    tensor_fill(&t->of[CLGEMM_A], -1);
    tensor_fill(&t->of[CLGEMM_B], 1);
    tensor_set(&t->of[CLGEMM_POST_OPERAND], (const double[]){0.5, 0.25});
    trial_run(t, recipes[_i]);
    trial_expect(t, (const double[]){-0.5, -0.25});
    trial_destroy(t);
}
END_TEST

START_TEST(an_image_may_be_smaller_than_the_filter) {
    trial *t = trial_create("conv in=1 out=1 size=1x1 filter=3x3 pad=2 stride=2");
    tensor_fill(&t->of[CLGEMM_A], 1);
    tensor_set(&t->of[CLGEMM_B], (const double[]){1, 2, 3, 4, 5, 6, 7, 8, 9});
    trial_run(t, recipes[_i]);
    trial_expect(t, (const double[]){9, 7, 3, 1});
    trial_destroy(t);
}
END_TEST

START_TEST(groups_keep_to_their_own_channels) {
    trial *t = trial_create("conv in=2 out=4 groups=2 size=1x1 filter=1x1");
    tensor_set(&t->of[CLGEMM_A], (const double[]){1, 10});
    tensor_fill(&t->of[CLGEMM_B], 1);
    trial_check(t, recipes[_i]);
    trial_expect(t, (const double[]){1, 1, 10, 10});
    trial_destroy(t);
}
END_TEST

void add_fault_tests(topic to) {
    const TTest *const tests[] = {a_sum_of_nothing_leaves_beta_times_c,
                                  an_empty_output_succeeds_with_a_usable_event,
                                  odd_f16_sizes_at_odd_offsets,
                                  f16_sums_pass_2048,
                                  integer_pairs_do_not_saturate,
                                  a_batch_may_exceed_the_limits_of_a_grid,
                                  inputs_may_share_a_batch_but_outputs_may_not,
                                  padding_is_not_the_next_row,
                                  prelu_needs_no_bias,
                                  an_image_may_be_smaller_than_the_filter,
                                  groups_keep_to_their_own_channels};
    for (int i = 0; i < LENGTH(tests); i++) topic_add(to, tests[i], 1, LENGTH(recipes));
    topic_add(to, buffers_of_exactly_the_needed_size_are_enough, 1, 1);
}
