/* The forms that only convolutions take: phases that share a launch, and strips of pixels. */
#include "topics.h"
#include "trial.h"

#include <stdio.h>

#define DATA "conv pass=data batch=2 stride=2 "

static const struct {
    const char *problem, *recipe;
} joined[] = {
    {DATA "in=8 out=16 size=10x12 filter=3x3 pad=1 layout=nhwc beta=1", "entry=fma-32x32"},
    {DATA "in=8 out=16 size=10x12 filter=3x3 pad=1 bias=channel post=mul:full", "entry=plain"},
    {DATA "in=24 out=24 groups=24 size=10x12 filter=5x3 pad=1 layout=nhwc", "entry=channel-last"},
    {DATA "in=8 out=8 size=4x6x8 filter=3x2x3 pad=1", "entry=fma-32x32 schedule=persistent"},
    {DATA "in=6 out=10 groups=2 size=21 filter=7 stride=3 pad=2 type=s8 b_zero=tensor",
     "entry=fma-32x32"},
    {DATA "in=64 out=128 size=16x16 filter=3x3 pad=1 layout=nhwc type=f16", "entry=fma-64x64"}};

START_TEST(phases_share_a_launch) {
    trial *t = trial_create("%s", joined[_i].problem);
    trial_check(t, joined[_i].recipe);
    ck_assert_int_eq(t->launches, 1);
    if (trial_accepts(t, "entry=wgmma-128x128")) trial_check(t, "entry=wgmma-128x128");
    trial_destroy(t);
}
END_TEST

static const char *const unlike_phases[] = {DATA "in=8 out=8 size=9x11 filter=3x3 pad=1",
                                            DATA "in=8 out=8 size=12x12 filter=2x3 stride=3",
                                            DATA "in=8 out=8 size=16x16 filter=4x4 stride=4"};

/* They differ in size, some have no taps, or they are too many. */
START_TEST(other_phases_are_right_too) { check_problem(unlike_phases[_i], "entry=fma-32x32"); }
END_TEST

#define DEPTHWISE "conv batch=2 in=36 out=36 groups=36 "

static const char *const sliding[] = {
    DEPTHWISE "size=15x9 filter=3x3 pad=1 layout=nhwc bias=channel post=add:full",
    DEPTHWISE "size=15x9 filter=3x3 pad=1 stride=2 type=f16",
    DEPTHWISE "size=8x9 filter=2x3 type=f32 d_type=f64",
    DEPTHWISE "size=2x6 filter=5x5 pad=2 layout=nhwc type=bf16",
    DEPTHWISE "size=17x7 filter=7x2 pad=4 pad_end=0 stride=1x2 dilation=1x3",
    DEPTHWISE "size=19x6 filter=3x3 pad=2 stride=2 dilation=2 layout=nhwc",
    DEPTHWISE "size=9x9 filter=3x3 pad=1 out=72 layout=nhwc type=u8 b_type=s8 a_zero=tensor"};

static int check_strips(const char *problem, const char *pass, const char *const *names) {
    int ran = 0;
    trial *t = trial_create("%s pass=%s", problem, pass);
    for (; *names; names++) {
        char recipe[TEXT_BYTES];
        snprintf(recipe, sizeof recipe, "entry=%s", *names);
        if (!trial_accepts(t, recipe)) continue;
        trial_check(t, recipe);
        ran++;
    }
    trial_destroy(t);
    return ran;
}

START_TEST(strips_end_with_the_image) {
    static const char *const filters[] = {"slide-last-4", "slide-last-7", "slide-first", NULL};
    static const char *const gradients[] = {"slide-deep-last", "slide-deep-first", NULL};
    ck_assert_int_gt(check_strips(sliding[_i], "forward", filters), 0);
    // The phases of these strided data passes have windows that do not overlap.
    bool is_strided = strstr(sliding[_i], "stride=") != NULL;
    ck_assert_int_eq(check_strips(sliding[_i], "data", filters) > 0, !is_strided);
    ck_assert_int_gt(check_strips(sliding[_i], "weights", gradients), 0);
}
END_TEST

void add_convolution_tests(topic to) {
    topic_add(to, phases_share_a_launch, 1, LENGTH(joined));
    topic_add(to, other_phases_are_right_too, 0, LENGTH(unlike_phases));
    topic_add(to, strips_end_with_the_image, 0, LENGTH(sliding));
}
