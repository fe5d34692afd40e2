// Plans for ranges on the test device. Each call's tensors hold only its own sizes, with poison
// between their lines and guard zones around them.
#include "kernels/reference.h"
#include "support/device.h"
#include "support/random.h"
#include "tails.h"

#include <stdio.h>

enum { SIZES = 4, WORKSPACE_ALIGNMENT = 128 };
static const char *const size_words[SIZES] = {"batch", "m", "n", "k"};

typedef struct {
    const char *text;
    const char *recipe;
    int least[SIZES], most[SIZES]; // a `least` of 0 for a size that is fixed, and in the text
} ranged_problem;

static trial *trial_at(const ranged_problem *r, const int *sizes) {
    char words[TEXT_BYTES] = "";
    for (int size = 0; size < SIZES; size++)
        if (r->least[size])
            snprintf(words + strlen(words), sizeof words - strlen(words), " %s=%d",
                     size_words[size], sizes[size]);
    return trial_create("%s%s", r->text, words);
}

static clgemm_plan *plan_for(const ranged_problem *r, const trial *most) {
    clgemm_range ranges[SIZES];
    int count = 0;
    for (int size = 0; size < SIZES; size++)
        if (r->least[size])
            ranges[count++] = (clgemm_range){CLGEMM_SIZE_BATCH + size, r->least[size]};
    clgemm_options *options = test_options(r->recipe);
    clgemm_plan *plan = NULL;
    ASSERT_OK(clgemm_plan_create_for_ranges(test_device_get()->context, most->problem, ranges,
                                            count, options, &plan));
    clgemm_options_destroy(options);
    return plan;
}

// A batch of 1 leaves a problem's text without that dimension, so dimensions pair from the last.
static void take_strides(const tensor *most, tensor *t) {
    int64_t elements = 1;
    for (int d = 0; d < t->rank; d++) {
        t->strides[d] = t->sizes[d] > 1 ? most->strides[most->rank - t->rank + d] : 0;
        elements += (t->sizes[d] - 1) * t->strides[d];
    }
    t->bytes = (size_t)(elements * clgemm_type_bits(t->type) + 7) / 8;
}

static bool is_output(int role) {
    return role == CLGEMM_D || role == CLGEMM_A_SUMS || role == CLGEMM_B_SUMS;
}

static void check_call(const ranged_problem *r, const trial *most, const clgemm_plan *plan,
                       const int *sizes) {
    trial *t = trial_at(r, sizes);
    test_buffer workspace =
        test_buffer_create(NULL, clgemm_plan_workspace_size(plan), WORKSPACE_ALIGNMENT);
    test_buffer buffers[ROLES] = {0};
    clgemm_arg args[1 + SIZES + ROLES] = {test_buffer_arg(CLGEMM_WORKSPACE, &workspace)};
    size_t count = 1;
    for (int size = 0; size < SIZES; size++)
        if (r->least[size])
            args[count++] =
                clgemm_arg_integer((clgemm_role)(CLGEMM_SIZE_BATCH + size), (uint64_t)sizes[size]);
    for (int role = 0; role < ROLES; role++) {
        if (!t->of[role].type) continue;
        take_strides(&most->of[role], &t->of[role]);
        buffers[role] =
            is_output(role) ? tensor_reserve(&t->of[role]) : tensor_upload(&t->of[role]);
        args[count++] = test_buffer_arg((clgemm_role)role, &buffers[role]);
    }
    ASSERT_OK(clgemm_plan_enqueue(plan, test_device_get()->queue, args, count, 0, NULL, NULL));
    for (int role = 0; role < ROLES; role++) {
        if (!t->of[role].type || !is_output(role)) continue;
        ck_assert_msg(tensor_download(&t->of[role], &buffers[role]),
                      "\"%s\" writes between elements", t->text);
        reference_require(t, (clgemm_role)role, t->of[role].values, "a plan for ranges");
    }
    test_buffer_read(&workspace, NULL);
    test_buffer_destroy(&workspace);
    for (int role = 0; role < ROLES; role++) test_buffer_destroy(&buffers[role]);
    trial_destroy(t);
}

// The greatest sizes, the least, and then random ones, of which half are near the least.
static void check_ranges(const ranged_problem *r) {
    enum { CALLS = 40, NEAR = 10 };
    trial *most = trial_at(r, r->most);
    clgemm_plan *plan = plan_for(r, most);
    check_call(r, most, plan, r->most);
    check_call(r, most, plan, r->least);
    test_random random = {1};
    for (int call = 0; call < CALLS; call++) {
        int sizes[SIZES];
        for (int size = 0; size < SIZES; size++) {
            bool is_near = r->least[size] + NEAR < r->most[size] && test_random_one_in(&random, 2);
            sizes[size] = test_random_int(&random, r->least[size],
                                          is_near ? r->least[size] + NEAR : r->most[size]);
        }
        check_call(r, most, plan, sizes);
    }
    clgemm_plan_destroy(plan);
    trial_destroy(most);
}

static const ranged_problem sample[] = {
    {"gemm n=16 k=4000 trans=nt", NULL, {0, 1}, {0, 300}}, // some sizes split k, and some do not
    {"gemm n=9 k=30 beta=1", "entry=plain", {2, 2}, {70, 90}},
};

static const ranged_problem more[] = {
    {"gemm n=96 k=128 trans=nt bias=col post=silu,mul", NULL, {0, 1}, {0, 200}},
    {"gemm n=24 k=200 type=f16", "entry=fma-32x32 split=3 finish=step pack=none", {0, 2}, {0, 99}},
    {"gemm m=3 trans=nt b_type=s8 b_scale=32x1", "entry=plain", {0, 0, 2, 33}, {0, 0, 80, 128}},
    {"gemm trans=tn type=bf16", NULL, {0, 1, 1, 1}, {0, 40, 64, 96}},
    {"gemm n=64 k=64 a_sums=yes b_sums=yes", NULL, {1, 1}, {5, 48}},
    {"gemm m=2 n=33 type=f32", NULL, {0, 0, 0, 1}, {0, 0, 0, 20000}},
    {"gemm n=64 k=256 trans=nt type=f16 b_type=u4 b_scale=64x1 b_zero=64x1",
     NULL,
     {0, 1},
     {0, 130}},
    {"gemm n=40 k=72 type=s8 a_scale=row", "entry=fma-32x32", {0, 1}, {0, 70}},
    {"gemm m=70 trans=tt type=f16", "entry=fma-32x32 pack=both", {0, 0, 2, 2}, {0, 0, 72, 80}},
    {"gemm n=600 k=64 b_type=f16", "entry=fma-32x32 convert=b pieces=1x2", {0, 33}, {0, 100}},
    {"gemm n=32 k=2048 a_sums=yes b_sums=yes", "entry=fma-32x32 pack=none", {0, 1}, {0, 200}},
    {"gemm n=16 k=4000", "entry=fma-32x32 pack=none swap=no", {0, 1}, {0, 200}},
    {"gemm n=64 k=256 trans=nt type=f16 post=add", NULL, {0, 1}, {0, 9000}},
    {"gemm n=64 k=256", "entry=fma-32x32 schedule=stream", {0, 1}, {0, 150}},
};

START_TEST(every_call_is_right) { check_ranges(&sample[_i]); }
START_TEST(and_so_for_more_problems) { check_ranges(&more[_i]); }

Suite *test_suite(void) {
    Suite *suite = suite_create("calls");
    TCase *sampled = test_case(suite, "sample");
    TCase *rest = test_case(suite, "more");
    tcase_add_loop_test(sampled, every_call_is_right, 0, LENGTH(sample));
    tcase_add_loop_test(rest, and_so_for_more_problems, 0, LENGTH(more));
    add_tail_tests(sampled, rest);
    return suite;
}
