/* What the portable kernels do with a device's extensions, and without them. The driver tests run
 * this topic too, since each driver has other extensions. */
#include "support/device.h"
#include "topics.h"
#include "trial.h"

#define VECTOR "gemm m=1 n=50 k=1056 trans=nt "
#define ONE_ROW "entry=skinny-32x1-small swap=yes split=1"

/* Each width and sign, with zero points that are small, of any size, and absent. */
static const struct {
    const char *problem, *recipe;
} decoded[] = {
    {VECTOR "type=f16 b_type=u4 b_scale=32x1 b_zero=32x1", ONE_ROW},
    {VECTOR "type=f32 b_type=s4 b_scale=16x1 b_scale_type=f16", "entry=skinny-8x1 swap=yes"},
    {VECTOR "type=bf16 b_type=s8 b_scale=col", ONE_ROW},
    {VECTOR "type=f32 b_type=u8 b_scale=24x1 b_zero=48x1 b_zero_type=f32", ONE_ROW},
    {VECTOR "type=f16 b_type=s4 b_scale=32x1 b_zero=col b_zero_type=s32", ONE_ROW},
    {"gemm m=3 n=51 k=203 trans=nn type=f32 b_type=s4 b_scale=32x1", "entry=skinny-32x4 swap=yes"},
    {"gemm m=40 n=72 k=104 trans=nn type=f16 b_type=u4 b_scale=32x1 b_zero=32x1",
     "entry=blocked-32x32 pack=none"},
    {"gemm m=40 n=72 k=104 trans=nt type=f32 b_type=s8 b_scale=32x1",
     "entry=blocked-8x128 pack=none"}};

START_TEST(small_integers_become_floats) { check_problem(decoded[_i].problem, decoded[_i].recipe); }
END_TEST

static const char *const dotted[] = {"type=s8 d_type=f32 a_scale=1x32 b_type=s4 b_scale=32x1",
                                     "a_type=u8 b_type=s8 d_type=s32",
                                     "a_type=s8 b_type=u8 d_type=s32",
                                     "a_type=u8 b_type=u4 d_type=s32",
                                     "a_type=u8 b_type=s4 d_type=s32",
                                     "a_type=s8 b_type=u4 d_type=f32 a_scale=row b_scale=96x1",
                                     "type=u8 d_type=s32 a_zero=row b_zero=col"};

START_TEST(dot_products_take_each_sign_and_width) {
    trial *t = trial_create("gemm m=3 n=50 k=1056 trans=nt %s", dotted[_i]);
    trial_check(t, t->of[CLGEMM_A_ZERO].type ? "entry=skinny-dot-16x4 swap=yes zeros=sums"
                                             : "entry=skinny-dot-16x4 swap=yes");
    trial_destroy(t);
}
END_TEST

static const char *const in_f16[] = {"entry=blocked-half-64x64 split=1",
                                     "entry=half-128x64 split=1"};

/* False, if the device has no arithmetic in f16 that the library uses. */
static bool takes(const trial *t, const char *recipe) {
    char facts[8 * TEXT_BYTES];
    ASSERT_OK(clgemm_context_profile(test_device_get()->context, facts, sizeof facts, NULL));
    bool is_intel_gpu = strstr(facts, "vendor=intel") && strstr(facts, "kind=gpu");
    bool has_f16 = strstr(facts, "features=f16") && !strstr(facts, "ptx") && !is_intel_gpu;
    ck_assert_int_eq(trial_accepts(t, recipe), has_f16);
    return has_f16;
}

/* In f16 the sum of ones would stall at 2048, and the large products would overflow. */
START_TEST(sums_in_f16_neither_stall_nor_overflow) {
    trial *t = trial_create("gemm m=72 n=40 k=2504 type=f16 d_type=f32 math=relaxed");
    if (takes(t, in_f16[_i])) {
        trial_check(t, in_f16[_i]);
        for (int value = 1; value <= 64; value *= 64) {
            tensor_fill(&t->of[CLGEMM_A], value);
            tensor_fill(&t->of[CLGEMM_B], value);
            trial_run(t, in_f16[_i]);
            trial_expect_all(t, 2504.0 * value * value);
        }
    }
    trial_destroy(t);
}
END_TEST

START_TEST(sums_in_f16_take_narrow_weights) {
    trial *t = trial_create("gemm m=72 n=40 k=160 trans=nt type=f16 math=relaxed b_type=u4 "
                            "b_scale=32x1 b_scale_type=f16 b_zero=32x1");
    if (takes(t, in_f16[_i])) trial_check(t, in_f16[_i]);
    trial_destroy(t);
}
END_TEST

START_TEST(sums_in_f16_need_permission) {
    trial *t = trial_create("gemm m=72 n=40 k=160 type=f16");
    ck_assert(!trial_accepts(t, in_f16[_i]));
    trial_destroy(t);
}
END_TEST

void add_portable_tests(topic to) {
    topic_add(to, small_integers_become_floats, 2, LENGTH(decoded));
    topic_add(to, dot_products_take_each_sign_and_width, 2, LENGTH(dotted));
    topic_add(to, sums_in_f16_neither_stall_nor_overflow, LENGTH(in_f16), LENGTH(in_f16));
    topic_add(to, sums_in_f16_take_narrow_weights, 0, LENGTH(in_f16));
    topic_add(to, sums_in_f16_need_permission, LENGTH(in_f16), LENGTH(in_f16));
}
