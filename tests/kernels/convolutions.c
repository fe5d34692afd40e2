/* The forms that only convolutions take: phases that share a launch, strips and patches.  */
#include "topics.h"
#include "trial.h"

#include <math.h>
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
    {DATA "in=64 out=128 size=16x16 filter=3x3 pad=1 layout=nhwc type=f16", "entry=fma-64x64"},
    // In NCHW the phases go in rounds. These have several, of which the last is short.
    {DATA "in=24 out=24 groups=24 size=142x134 filter=3x3 pad=1", "entry=channel-first"},
    {DATA "in=8 out=8 size=142x134 filter=3x3 pad=1",
     "entry=fma-32x32 schedule=persistent pack=none"}};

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

static const struct {
    const char *problem;
    int most_launches;
} long_strides[] = {
    {"in=1 out=34 size=2176 filter=256 stride=64", 1},
    {"batch=2 in=3 out=32 size=32x48 filter=16x16 stride=16 layout=nhwc type=f16 bias=channel", 1},
    {"in=8 out=16 size=256 filter=16 pad=4 stride=8 beta=1", 2},
    {"batch=2 in=4 out=8 groups=2 size=45x29 filter=11x6 pad=3x1 stride=8x7 post=add:full", 12},
    {"in=2 out=8 size=8x16x17 filter=4x4x4 stride=4 type=u8 d_type=s32 a_zero=tensor", 3}};

/* Neighbouring phases that read the same pixels are one product. */
START_TEST(long_strides_take_few_launches) {
    trial *t = trial_create("conv pass=data %s", long_strides[_i].problem);
    t->workspace_limit = 0;
    trial_check(t, NULL);
    ck_assert_int_le(t->launches, long_strides[_i].most_launches);
    trial_check(t, "entry=fma-32x32");
    trial_destroy(t);
}
END_TEST

static const char *const single_channels[] = {
    "batch=2 in=1 out=1 size=37x50 filter=5x5 pad=2 type=f16 bias=channel",
    "in=1 out=3 size=40x33 filter=3x3 pad=1 stride=2",
    "in=3 out=2 size=20x21 filter=3x3 pad=1 layout=nhwc",
    "pass=data in=1 out=1 size=19x35 filter=3x4 pad=1"};

START_TEST(an_image_may_have_one_channel) {
    trial *t = trial_create("conv %s", single_channels[_i]);
    trial_check(t, "entry=slide-single");
    trial_destroy(t);
}
END_TEST

static const char *const narrow_groups[] = {
    "batch=2 in=72 out=72 groups=18 size=11x13 filter=3x3 pad=1 type=f16 beta=1",
    "in=40 out=40 groups=5 size=12x10 filter=3x2 stride=2 pad=1 d_type=bf16",
    ("batch=3 in=12 out=24 groups=3 size=30 filter=5 dilation=2 type=u8 b_type=s8 d_type=s32 "
     "a_zero=tensor a_zero_type=s32"),
    "in=16 out=16 groups=4 size=4x5x6 filter=2x3x2 pad=1 type=bf16 post=add:full"};

START_TEST(groups_may_be_taken_whole) {
    static const char *const recipes[][2] = {{"forward", "entry=grouped-64x64"},
                                             {"data", "entry=grouped-64x64"},
                                             {"weights", "entry=grouped-deep split=2"}};
    const char *const *pass = recipes[_i % LENGTH(recipes)];
    trial *t =
        trial_create("conv %s layout=nhwc pass=%s", narrow_groups[_i / LENGTH(recipes)], pass[0]);
    trial_check(t, pass[1]);
    trial_destroy(t);
}
END_TEST

#define DEPTHWISE "conv batch=2 in=36 out=36 groups=36 "

static const char *const sliding[] = {
    DEPTHWISE "size=15x9 filter=3x3 pad=1 layout=nhwc bias=channel post=add:full",
    DEPTHWISE "size=15x9 filter=3x3 pad=1 stride=2 type=f16",
    DEPTHWISE "size=14x17 filter=13x13 pad=6 layout=nhwc type=f16",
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
    static const char *const gradients[] = {"slide-deep-last", "slide-deep-first",
                                            "slide-deep-wide", NULL};
    ck_assert_int_gt(check_strips(sliding[_i], "forward", filters), 0);
    // The phases of these strided data passes have windows that do not overlap.
    bool is_strided = strstr(sliding[_i], "stride=") != NULL;
    ck_assert_int_eq(check_strips(sliding[_i], "data", filters) > 0, !is_strided);
    ck_assert_int_gt(check_strips(sliding[_i], "weights", gradients), 0);
}
END_TEST

static const char *const relaid[] = {
    "pass=weights batch=3 in=40 out=72 size=13x11 filter=3x3 pad=1 type=f16 b_sums=yes",
    "pass=weights batch=2 in=16 out=3 size=5x6x7 filter=2 stride=2 beta=1",
    "pass=weights in=70 out=48 groups=2 size=301 filter=5 dilation=2 type=s8 a_zero=tensor",
    "batch=2 in=64 out=96 groups=4 size=9x14 filter=3x3 pad=1 type=bf16 bias=channel post=relu",
    "pass=data batch=2 in=24 out=36 groups=3 size=12x12 filter=3x3 stride=2 pad=1 type=f64",
    "batch=2 in=40 out=24 size=9x11 filter=3x3 pad=1 math=f16 bias=channel",
    "pass=data batch=2 in=24 out=72 size=12x14 filter=4x4 stride=2 pad=1 type=f16 beta=1",
    "pass=data batch=3 in=5 out=40 size=9x11 filter=3x2 stride=2x3 pad=1 math=bf16",
    "pass=data in=16 out=48 size=40 filter=5 stride=2 type=s8 b_scale=channel d_type=f32",
    "batch=2 in=48 out=24 size=9x7 filter=3x3 pad=1 a_type=u8 b_type=s8 a_zero=tensor d_type=s32",
    "pass=data batch=2 in=24 out=64 size=9x12 filter=3x3 pad=1 layout=nhwc b_type=bf16 math=bf16",
    ("pass=weights batch=2 in=32 out=48 size=9x12 filter=3x3 layout=nhwc a_type=e5m2 b_type=e4m3 "
     "a_scale=tensor d_type=f32")};

START_TEST(images_may_be_copied_to_nhwc) {
    trial *t = trial_create("conv %s", relaid[_i]);
    trial_check(t, "relayout=yes");
    ASSERT_CONTAINS(t->recipe, "relayout=yes");
    trial_destroy(t);
}
END_TEST

/* Lines of whole vectors, but not of the cache's length, would pass the limit of the workspace. */
START_TEST(a_large_copy_of_an_image_is_not_padded) {
    trial *t = trial_create("conv in=8 out=2 size=700x700 filter=3x3 stride=9 type=f16");
    t->workspace_limit = 8 << 20;
    trial_check(t, "entry=fma-32x32 channels=last");
    trial_destroy(t);
}
END_TEST

/* A vector of taps lies wholly inside the image, or wholly in its padding. */
static const char *const long_rows[] = {
    "batch=2 in=1 out=24 size=512 filter=64 stride=16 pad=24 type=f16",
    "batch=2 in=3 out=16 size=20x24 filter=8x8 stride=4 pad=4x2",
    "pass=weights batch=2 in=1 out=24 size=520 filter=64 stride=16 pad=24 type=f16"};

START_TEST(taps_may_be_loaded_as_vectors) {
    trial *t = trial_create("conv %s", long_rows[_i]);
    trial_check(t, NULL);
    trial_check(t, "entry=fma-32x32");
    trial_destroy(t);
}
END_TEST

static const char *const patched[] = {
    "batch=3 in=36 out=36 groups=36 size=23x45 filter=7x7 pad=3 layout=nhwc type=f16 beta=1",
    "batch=3 in=10 out=20 groups=10 size=20x44 filter=5x5 pad=2 stride=2 type=bf16",
    "batch=2 in=12 out=12 groups=6 size=301 filter=31 pad=15 dilation=2",
    "in=1 out=1 size=70x132 filter=9x9 pad=4 type=f16 d_type=f32",
    "batch=2 in=3 out=40 size=31x36 filter=3x5 pad=1x3 stride=1x2 math=tf32",
    "batch=2 in=48 out=48 groups=2 size=13x14 filter=3x3 pad=2 dilation=2 layout=nhwc type=f16",
    "in=16 out=12 size=9x10x11 filter=3x2x3 pad=1 a_type=e5m2 b_type=e4m3 d_type=f32"};
static const char *const passes[] = {"forward", "data", "weights"};

/* Only NVIDIA's GPUs run the patch method. Elsewhere the selector's own choice stands in. */
static const char *patches_if_possible(const trial *t) {
    trial *usual = trial_create("conv in=3 out=8 size=8x8 filter=3x3 type=f16");
    bool has_patches = trial_accepts(usual, "loop=patch");
    trial_destroy(usual);
    ck_assert(!has_patches || trial_accepts(t, "loop=patch"));
    return has_patches ? "loop=patch" : NULL;
}

START_TEST(patches_end_with_the_image) {
    trial *t =
        trial_create("conv %s pass=%s", patched[_i / LENGTH(passes)], passes[_i % LENGTH(passes)]);
    trial_check(t, patches_if_possible(t));
    trial_destroy(t);
}
END_TEST

/* A kernel may multiply it by a zero for a tap that does not exist, or for a pixel past the edge.
 */
START_TEST(an_infinity_reaches_only_its_own_sums) {
    enum { WIDTH = 13, LINES = 11 };
    trial *t = trial_create("conv in=4 out=4 groups=4 size=%dx%d filter=3x3 type=f16 pass=%s",
                            LINES, WIDTH, passes[_i]);
    t->of[CLGEMM_A].values[3 * WIDTH - 1] = (double)INFINITY;
    t->of[CLGEMM_A].values[2 * LINES * WIDTH + 1] = (double)NAN;
    trial_check(t, patches_if_possible(t));
    trial_destroy(t);
}
END_TEST

/* On Hopper these are short of registers, and a spill that does not wait fails only on a busy unit.
 */
static const char *const spilling_layers[] = {
    "batch=51 in=448 out=272 size=8x8 filter=3 pad=1 filter_layout=hwio",
    "batch=53 in=192 out=128 size=42x42 filter=3 stride=2 pad=1"};

START_TEST(a_full_device_loses_no_products) {
    trial *t = trial_create("conv pass=weights layout=nhwc %s", spilling_layers[_i]);
    trial_check(t, trial_accepts(t, "entry=wide-64x64") ? "entry=wide-64x64" : NULL);
    trial_destroy(t);
}
END_TEST

void add_convolution_tests(topic to) {
    topic_add(to, phases_share_a_launch, 1, LENGTH(joined));
    topic_add(to, other_phases_are_right_too, 0, LENGTH(unlike_phases));
    topic_add(to, long_strides_take_few_launches, 1, LENGTH(long_strides));
    topic_add(to, an_image_may_have_one_channel, 0, LENGTH(single_channels));
    topic_add(to, groups_may_be_taken_whole, 1, 3 * LENGTH(narrow_groups));
    topic_add(to, a_large_copy_of_an_image_is_not_padded, 0, 1);
    topic_add(to, images_may_be_copied_to_nhwc, 1, LENGTH(relaid));
    topic_add(to, strips_end_with_the_image, 0, LENGTH(sliding));
    topic_add(to, taps_may_be_loaded_as_vectors, 0, LENGTH(long_rows));
    topic_add(to, patches_end_with_the_image, 0, LENGTH(patched) * LENGTH(passes));
    topic_add(to, an_infinity_reaches_only_its_own_sums, 0, LENGTH(passes));
    topic_add(to, a_full_device_loses_no_products, 0, LENGTH(spilling_layers));
}
