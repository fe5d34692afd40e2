// The known-answer check: it stops a wrong kernel, passes a right one, and runs once.
#include "product.h"
#include "spy.h"

#include <stdlib.h>

static const char problem[] = "gemm m=2048 n=2048 k=2048";

// The smallest damage that can be done to all kernels alike: one column of results is off by one.
static void spoil_kernels_with(const char *mark) {
    spy.only_with = mark;
    spy.find = "apply_post_ops(call, place, x);";
    spy.replace = "apply_post_ops(call, place, x); x[0] += place.col == 0;";
}

static void mend_kernels(void) { spy.find = NULL; }

static clgemm_context *checking_context(const char *recipe, const char *folder) {
    return context_with(test_device_get()->queue, recipe, folder);
}

static clgemm_context *context_checking(clgemm_self_check which, const char *folder) {
    clgemm_options *options = test_options(PLAIN);
    clgemm_context *context = NULL;
    ASSERT_OK(clgemm_options_set_cache_dir(options, folder));
    ASSERT_OK(clgemm_options_set_self_check(options, which));
    ASSERT_OK(clgemm_context_create_for_queue(test_device_get()->queue, options, &context));
    clgemm_options_destroy(options);
    return context;
}

START_TEST(a_right_program_is_compiled_once_and_checked_once) {
    path folder = scratch_create();
    for (int run = 0; run < 2; run++) {
        spy.sources = spy.buffers = 0;
        clgemm_context *context = checking_context(PLAIN, folder.text);
        ASSERT_OK(plan_of(context, problem, NULL));
        ck_assert_int_eq(spy.buffers > 0, run == 0);
        spy.buffers = 0;
        ASSERT_OK(plan_of(context, "gemm m=512 n=256 k=128", NULL));
        ck_assert_int_eq(spy.sources, run == 0 ? 1 : 0);
        ck_assert_int_eq(spy.buffers, 0);
        ck_assert_int_eq(entries_in(&folder, CLGEMM_CACHE_PASSED), 1);
        clgemm_context_destroy(context);
    }
    scratch_remove(&folder);
}

START_TEST(a_wrong_program_is_refused_and_remembered) {
    path folder = scratch_create();
    spoil_kernels_with(NULL);
    for (int run = 0; run < 2; run++) {
        spy.sources = spy.buffers = 0;
        clgemm_context *context = checking_context(PLAIN, folder.text);
        ASSERT_FAILS(plan_of(context, problem, NULL), CLGEMM_BUILD_FAILED, "instead of");
        ASSERT_FAILS(plan_of(context, problem, NULL), CLGEMM_BUILD_FAILED, "failed its self-check");
        ck_assert_int_eq(spy.sources, run == 0 ? 1 : 0);
        ck_assert_int_eq(spy.buffers, run == 0 ? 3 : 0);
        ck_assert_int_eq(entries_in(&folder, CLGEMM_CACHE_FAILED), 1);
        clgemm_context_destroy(context);
    }
    scratch_remove(&folder);
}

START_TEST(a_binary_without_a_verdict_is_checked_when_it_is_loaded) {
    path folder = scratch_create();
    spoil_kernels_with(NULL);
    clgemm_context *trusting = context_checking(CLGEMM_CHECK_VENDOR, folder.text);
    clgemm_context *wary = checking_context(PLAIN, folder.text);
    ASSERT_OK(plan_of(trusting, problem, NULL));
    mend_kernels();
    ASSERT_FAILS(plan_of(wary, problem, NULL), CLGEMM_BUILD_FAILED, "instead of");
    clgemm_context *later = context_checking(CLGEMM_CHECK_VENDOR, folder.text);
    ASSERT_FAILS(plan_of(later, problem, NULL), CLGEMM_BUILD_FAILED, "failed its self-check");
    clgemm_context *heedless = context_checking(CLGEMM_CHECK_NONE, folder.text);
    ASSERT_OK(plan_of(heedless, problem, NULL));
    clgemm_context_destroy(heedless);
    clgemm_context_destroy(later);
    clgemm_context_destroy(trusting);
    clgemm_context_destroy(wary);
    scratch_remove(&folder);
}

static void spoil_first_build(void) {
    if (spy.sources > 1) mend_kernels();
}

static const struct {
    const char *replacement, *report;
} damages[] = {{NULL, "failed its self-check"}, {"no such code;", "did not compile"}};

START_TEST(the_plan_takes_the_next_entry_and_says_why) {
    const test_device *device = test_device_get();
    spoil_kernels_with(NULL);
    if (damages[_i].replacement) spy.replace = damages[_i].replacement;
    spy.sources = 0;
    spy.before_build = spoil_first_build;
    clgemm_context *context = context_with_fallback("split=1 pack=none", "");
    product p = product_create(device->cl, 128, 128, 128);
    for (int run = 0; run < 2; run++) {
        clgemm_plan *plan = NULL;
        ASSERT_OK(plan_of(context, "gemm m=128 n=128 k=128", &plan));
        ck_assert_ptr_nonnull(clgemm_plan_fallback(plan));
        ASSERT_CONTAINS(clgemm_plan_fallback(plan), damages[_i].report);
        ck_assert_int_eq(spy.sources, 2);
        ASSERT_OK(clgemm_plan_enqueue(plan, device->queue, p.args, 3, 0, NULL, NULL));
        ck_assert(product_is_right(&p, device->queue, 1));
        clgemm_plan_destroy(plan);
    }
    product_destroy(&p);
    clgemm_context_destroy(context);
}

// Between them they use every part of the host's own computation.
static const struct {
    const char *recipe, *problem;
} varied[] = {
    {PLAIN, "gemm m=999 n=50 k=70 batch=5 type=f16 trans=tn lda=1003 beta=7 bias=col "
            "post=gelu,silu,mul,prelu,tanh,add,leaky_relu,div,hard_swish,sub,gelu_tanh"},
    {PLAIN, "gemm m=99 n=64 k=640 a_type=u8 b_type=s8 d_type=s32 alpha=3 beta=-2 a_sums=yes"},
    {PLAIN, "gemm m=16 n=512 k=4096 type=bf16 b_type=u4 b_scale=128x1 "
            "b_zero=2048x1 post=sigmoid,min,max round=stochastic"},
    {PLAIN, "gemm m=64 n=64 k=100 type=s8 b_packed=yes a_scale=row d_scale=scalar "
            "d_type=s8 d_zero=col post=relu round=stochastic"},
    {PLAIN, "gemm m=70 n=70 k=0 a_type=e2m1 b_type=e3m0 d_type=e4m3 beta=1"},
    {PLAIN, "conv batch=9 in=12 out=18 groups=3 size=60x45 filter=3x2 stride=2x1 dilation=1x3 "
            "pad=2x1 bias=channel type=e5m2"},
    {PLAIN, "conv batch=4 in=8 out=8 size=50 filter=2 stride=3 pass=data layout=nhwc"},
    {PLAIN, "conv batch=4 in=8 out=8 size=40x40 filter=3x3 pad=1 pass=weights b_sums=yes"},
    {PLAIN, "gemm m=9 n=0 k=33 a_sums=yes"},
    {PLAIN, "gemm m=9 n=9 k=33 lda=1000000000 d_type=u4 ldd=13"},
    {PLAIN, "conv pass=data in=1 out=1 size=5 filter=2 dilation=2 a_shape=1x1x2"},
    {SPLIT, "gemm m=500 n=500 k=500 order=col"},
    {"entry=fma-32x32 finish=atomic pack=none",
     "conv batch=4 in=3 out=64 size=64x64 filter=3x3 stride=2 pad=1 pass=data math=atomic beta=1"},
    {NULL, "gemm m=1024 n=1024 k=1024"},
};

START_TEST(right_kernels_pass) {
    path folder = scratch_create();
    clgemm_context *context = checking_context(varied[_i].recipe, folder.text);
    ASSERT_OK(plan_of(context, varied[_i].problem, NULL));
    ck_assert_int_ge(entries_in(&folder, CLGEMM_CACHE_PASSED), 1);
    ck_assert_int_eq(entries_in(&folder, CLGEMM_CACHE_BUILT), 0);
    clgemm_context_destroy(context);
    scratch_remove(&folder);
}

START_TEST(if_no_kernel_is_right_the_refusal_names_the_driver) {
    spy.driver = "Crooked 7.1";
    spy.only_with = NULL;
    spy.find = "return call->batch.length > 0;";
    spy.replace = "return false;";
    clgemm_context *context = context_with_fallback(NULL, "");
    ASSERT_FAILS(plan_of(context, "gemm m=2 n=40 k=40", NULL), CLGEMM_BUILD_FAILED,
                 "no kernel for this problem works on");
    ASSERT_CONTAINS(clgemm_last_error(), "the kernel is not trusted with driver Crooked 7.1");
    clgemm_context_destroy(context);
}

// The two problems have one program, and only the second has several blocks of k.
START_TEST(a_verdict_does_not_vouch_for_a_path_that_it_did_not_take) {
    path folder = scratch_create();
    spy.only_with = NULL;
    spy.find = "if (!block->is_first) {";
    spy.replace = "if (false) {";
    spy.sources = 0;
    for (int run = 0; run < 2; run++) {
        clgemm_context *context = checking_context("entry=cpu-panels swap=no split=1", folder.text);
        if (run == 0) ASSERT_OK(plan_of(context, "gemm m=256 n=256 k=64", NULL));
        if (run == 1)
            ASSERT_FAILS(plan_of(context, "gemm m=256 n=256 k=4096", NULL), CLGEMM_BUILD_FAILED,
                         "instead of");
        clgemm_context_destroy(context);
    }
    ck_assert_int_eq(spy.sources, 1);
    scratch_remove(&folder);
}

START_TEST(an_unknown_setting_is_refused) {
    clgemm_context *context = NULL;
    setenv("CLGEMM_SELF_CHECK", "al", 1);
    ASSERT_FAILS(clgemm_context_create_offline("nvidia-h100", NULL, &context), CLGEMM_INVALID,
                 "the nearest is 'all'");
    setenv("CLGEMM_SELF_CHECK", "off", 1);
    ASSERT_FAILS(clgemm_context_create_offline("nvidia-h100", NULL, &context), CLGEMM_INVALID,
                 "the choices are none, vendor, all");
    unsetenv("CLGEMM_SELF_CHECK");
}

static void reset_spy(void) {
    mend_kernels();
    spy.before_build = NULL;
    spy.driver = NULL;
}

Suite *test_suite(void) {
    Suite *suite = suite_create("self-check");
    TCase *verdicts = test_case(suite, "verdicts");
    tcase_add_checked_fixture(verdicts, NULL, reset_spy);
    tcase_add_test(verdicts, a_right_program_is_compiled_once_and_checked_once);
    tcase_add_test(verdicts, a_wrong_program_is_refused_and_remembered);
    tcase_add_test(verdicts, a_binary_without_a_verdict_is_checked_when_it_is_loaded);
    tcase_add_loop_test(verdicts, the_plan_takes_the_next_entry_and_says_why, 0, LENGTH(damages));
    tcase_add_test(verdicts, an_unknown_setting_is_refused);
    TCase *slow = test_case(suite, "varied");
    tcase_add_checked_fixture(slow, NULL, reset_spy);
    tcase_add_loop_test(slow, right_kernels_pass, 0, LENGTH(varied));
    tcase_add_test(slow, if_no_kernel_is_right_the_refusal_names_the_driver);
    tcase_add_test(slow, a_verdict_does_not_vouch_for_a_path_that_it_did_not_take);
    return suite;
}
