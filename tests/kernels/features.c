/* One problem for each feature, on every kind of kernel that takes it. */
#include "entries.h"
#include "topics.h"
#include "trial.h"

#define GEMM "gemm m=40 n=48 k=96 "
#define RAGGED "gemm m=37 n=45 k=83 "
#define WEIGHTS "gemm m=13 n=51 trans=nt "
#define CONV "conv batch=2 in=8 out=16 size=9x10 filter=3x3 pad=1 "

enum { BROAD = 6 };
static const char *const problems[] = {
    // The broad ones, which between them touch every feature once
    RAGGED "batch=2x3 a_batch=2x1 b_batch=3 alpha=0.5 beta=2 c_type=bf16 bias=row lda=90 ldd=51 "
           "post=leaky_relu:0.2,mul:col,gelu,sub:full,clip:-1:1.5",
    GEMM "type=f16 b_type=u4 b_scale=32x1 b_zero=32x1 trans=nt b_packed=yes alpha=0.125 post=silu",
    GEMM "a_type=u8 b_type=s8 d_type=s8 a_zero=tensor a_scale=row b_scale=col d_scale=tensor "
         "d_zero=tensor alpha=0.0003 a_sums=yes b_sums=yes",
    CONV "layout=nhwc type=f16 stride=2x1 bias=channel post=add:full,relu",
    CONV "pass=data stride=2x1 dilation=1x2 groups=2",
    CONV "pass=weights groups=8 b_sums=yes",
    // Layouts
    RAGGED "type=bf16 trans=tn a_strides=2x80 b_strides=1x84 d_strides=100x2",
    GEMM "type=f64 batch=5 b_batch=1 beta=-1 c_shape=1x48",
    "gemm m=1 n=200 k=300 type=f16 trans=nt",
    "gemm m=200 n=3 k=300",
    "gemm batch=4 m=1 n=16 k=32 b_type=s8 b_shape=4x32x16 b_strides=0x16x1 b_scale=1x32x1",
    "gemm batch=32 m=64 n=8 k=9 b_type=s8 b_scale=9x4",
    // Types
    GEMM "a_type=e4m3 b_type=e5m2 d_type=e4m3 a_scale=tensor d_scale=tensor",
    RAGGED "a_type=e2m1 b_type=e3m0 d_type=e2m1 alpha=0.02",
    RAGGED "a_type=s4 b_type=u4 d_type=s4 alpha=0.01 trans=tt",
    GEMM "a_type=f16 b_type=bf16 d_type=f64 bias=full bias_type=s8",
    GEMM "type=s8 beta=3 alpha=-2 bias=col post=relu,min:scalar",
    // Math modes
    GEMM "math=tf32",
    GEMM "math=bf16",
    GEMM "math=f16,relaxed",
    GEMM "math=tf32x3",
    // Quantisation
    GEMM "type=e4m3 a_scale=1x32 b_scale=32x16 trans=nt",
    RAGGED "type=bf16 b_type=s4 b_scale=20x7 b_scale_type=f16",
    GEMM "type=f32 b_type=e2m1 b_scale=16x1 b_scale_type=e4m3",
    GEMM "a_type=s8 b_type=u4 d_type=f16 a_scale=row b_scale=32x1 b_zero=col alpha=0.001",
    GEMM "type=u8 a_zero=row b_zero=col",
    GEMM "a_type=s8 b_type=s8 d_type=u8 d_scale=8x16 d_zero=col alpha=0.001",
    "gemm m=2 n=64 k=512 type=f16 b_type=u4 b_scale=128x1 b_zero=128x1 trans=nt",
    "gemm m=16 n=64 k=512 type=bf16 b_type=s8 b_scale=col",
    WEIGHTS "k=4224 type=f16 b_type=s4 b_scale=256x1 b_scale_type=f16 b_zero=128x1",
    WEIGHTS "k=2080 type=f16 b_type=u4 b_scale=32x1 b_zero=64x1 b_zero_type=f16",
    WEIGHTS "k=2176 type=bf16 b_type=u4 b_scale=64x1 b_scale_type=bf16 b_zero=col",
    WEIGHTS "k=2144 type=bf16 b_type=e2m1 b_scale=32x1 b_scale_type=e4m3",
    WEIGHTS "k=2112 type=f16 b_type=u8 b_scale=64x3 b_zero=64x1 b_sums=yes b_sums_type=f32",
    WEIGHTS "k=1040 type=f16 b_type=e4m3 b_scale=col batch=2 b_batch=1",
    "gemm m=51 n=13 k=2304 trans=nt type=f16 a_type=u4 a_scale=1x128 a_zero=1x128 bias=row",
    // Post-ops
    RAGGED "post=gelu_tanh,div:row,hard_swish,linear:2:-1,tanh",
    RAGGED "post=prelu:col,max:scalar,sigmoid,add:row post0_type=f16 post3_type=e5m2",
    GEMM "type=f64 post=gelu,silu,gelu_tanh,hard_swish,tanh,sigmoid",
    GEMM "type=bf16 round=stochastic seed=5",
    // Sums and packed operands
    RAGGED "batch=3 b_batch=1 a_sums=yes b_sums=yes b_scale=16x1",
    RAGGED "a_packed=yes b_packed=yes trans=tn batch=2 a_sums=yes",
    RAGGED "type=f16 b_type=s4 b_zero=col b_packed=yes",
    // Convolutions
    "conv batch=2 in=3 out=16 size=15x15 filter=7x7 stride=2 pad=3 layout=nhwc type=bf16",
    "conv batch=2 in=16 out=24 size=6x6 filter=1x1 beta=1",
    "conv pass=data in=32 out=32 groups=32 size=40 filter=3 pad=1 math=atomic",
    "conv in=4 out=6 size=20 filter=3 pad=5 pad_end=0 dilation=3 type=f64 filter_layout=hwio",
    "conv in=4 out=4 size=4x5x6 filter=2x3x2 pad=1 stride=1x2x1 groups=2 layout=ndhwc",
    CONV "out=8 groups=8 layout=nhwc bias=channel post=hard_swish",
    CONV "a_type=u8 b_type=s8 d_type=u8 a_zero=tensor a_scale=tensor b_scale=channel d_zero=tensor "
         "bias=channel alpha=0.0005 layout=nhwc",
    CONV "pass=data filter=1x1 pad=0 stride=2 bias=channel",
    CONV "pass=data filter=1x3 stride=3x1 beta=1 type=f16 layout=nhwc",
    CONV "pass=weights stride=2 dilation=2 layout=nhwc type=f16 d_type=f32 b_sums=yes",
};

START_TEST(the_chosen_kernel_has_the_feature) { check_problem(problems[_i], NULL); }
END_TEST

/* Entries of one kind share their code, so they take turns among the problems. */
START_TEST(every_kind_of_kernel_has_the_feature) {
    trial *t = trial_create("%s", problems[_i]);
    char done[TEXT_BYTES] = "";
    for (int i = 0; i < entry_count(); i++) {
        const entry *e = entry_at((_i + i) % entry_count());
        if (strstr(done, e->kind) || !trial_accepts(t, e->recipe)) continue;
        trial_check(t, e->recipe);
        strncat(done, e->kind, sizeof done - strlen(done) - 1);
    }
    ASSERT_CONTAINS(done, "loop=plain");
    ck_assert_msg(strstr(done, "loop=staged") || strstr(done, "loop=packed"),
                  "no tiled kernel takes \"%s\"", t->text);
    trial_destroy(t);
}
END_TEST

static const char *const planar_problems[] = {
    CONV "type=f16 stride=2x1 bias=channel post=relu",
    CONV "type=f16 pass=data stride=2 pad_end=0 beta=1",
    "conv batch=2 in=8 out=4 size=8x8 filter=3x3 pad=1",
    "conv batch=2 in=8 out=4 size=8x8 filter=3x3 pad=1 type=f16 a_align=2",
    CONV "type=f16 batch=1 pad=0 dilation=2 in=72",
    CONV "type=u8 b_type=s8 in=16 a_zero=channel d_type=f32",
    "conv batch=3 in=8 out=8 size=4x5x6 filter=2x1x3 pad=1 filter_layout=hwio type=f16",
    "conv batch=2 in=8 out=8 size=30 filter=5 pad=2 type=f16 a_strides=300x30x1"};

START_TEST(an_image_may_have_its_channels_put_last) {
    static const char *const recipes[] = {"channels=last entry=wgmma-128x128",
                                          "channels=last entry=fma-32x32 swap=no",
                                          "channels=last entry=fma-32x32 swap=yes"};
    trial *t = trial_create("%s", planar_problems[_i]);
    if (trial_accepts(t, recipes[0])) trial_check(t, recipes[0]);
    trial_check(t, recipes[1 + _i % 2]);
    ck_assert_int_gt(t->launches, 1);
    trial_destroy(t);
}
END_TEST

static const char *const few_channel_problems[] = {
    CONV "in=3 layout=nhwc type=f16 filter=7x7 stride=2 pad=3 bias=channel post=relu",
    CONV "in=3 type=f16 stride=2x1 filter_layout=hwio",
    CONV "in=3 layout=nhwc type=bf16 pad=0 stride=2",
    CONV "in=3 layout=nhwc type=u8 b_type=s8 a_zero=scalar b_scale=channel d_type=f32",
    CONV "in=2 layout=nhwc type=e4m3 d_type=f32 dilation=2",
    CONV "in=4 type=f16",
    CONV "in=13 layout=nhwc type=f16 beta=1 a_align=1",
    CONV "in=5 layout=nhwc type=f32 b_type=s8 math=tf32 filter=1x1 pad=0 stride=2",
    CONV "out=3 pass=data layout=nhwc type=f16 stride=2",
    "conv batch=2 in=3 out=8 size=4x5x6 filter=2x1x3 pad=1 layout=nhwc type=f16",
    "conv batch=2 in=3 out=8 size=30 filter=5 pad=2 type=f16 a_strides=300x1x6"};

START_TEST(channels_may_be_padded_to_whole_vectors) {
    static const char *const recipes[] = {"channels=last entry=wgmma-128x64",
                                          "channels=last entry=sync-64x64 split=2"};
    trial *t = trial_create("%s", few_channel_problems[_i]);
    for (int i = 0; i < LENGTH(recipes); i++)
        if (trial_accepts(t, recipes[i])) trial_check(t, recipes[i]);
    trial_check(t, _i % 2 ? "channels=last entry=fma-32x32 swap=yes"
                          : "channels=last entry=fma-32x32 swap=no");
    ck_assert_int_gt(t->launches, 1);
    trial_destroy(t);
}
END_TEST

static const char *const unpaddable_problems[] = {
    CONV "in=3 layout=nhwc type=u8 b_type=s8 a_zero=scalar b_zero=scalar d_type=f32",
    CONV "in=3 layout=nhwc type=u8 b_type=s8 a_zero=channel d_type=f32",
    CONV "in=6 groups=2 layout=nhwc type=f16"};

START_TEST(channels_are_not_padded_where_zeros_would_count) {
    trial *t = trial_create("%s", unpaddable_problems[_i]);
    ck_assert(trial_accepts(t, "entry=fma-32x32"));
    ck_assert(!trial_accepts(t, "entry=fma-32x32 channels=last"));
    trial_destroy(t);
}
END_TEST

static const char *const open_problems[] = {
    "conv batch=2 in=8 out=16 size=9x10 filter=3x3 pad=1 dilation=2x1 beta=1 bias=channel",
    "conv in=1 out=1 size=7x1 filter=1x1 stride=3",
    "conv in=3 out=5 size=11 filter=3 pad=2 pad_end=0 layout=nhwc type=f16",
    "conv pass=data batch=2 in=4 out=6 groups=2 size=8x7 filter=3x2 stride=2 pad=1",
    "conv in=2 out=3 size=4x5x6 filter=2x3x2 pad=1"};

START_TEST(a_geometry_may_be_left_open) {
    check_problem(open_problems[_i], "entry=plain geometry=open");
}
END_TEST

static const char *const fond_of_workspace[] = {"gemm m=256 n=256 k=255 type=f16 trans=tn",
                                                "gemm m=16 n=16 k=8192",
                                                CONV "pass=weights batch=32"};

START_TEST(no_workspace_is_needed) {
    trial *t = trial_create("%s", fond_of_workspace[_i]);
    t->workspace_limit = 0;
    trial_check(t, NULL);
    ck_assert_uint_eq(t->workspace_bytes, 0);
    trial_destroy(t);
}
END_TEST

void add_feature_tests(topic to) {
    topic_add(to, the_chosen_kernel_has_the_feature, BROAD, LENGTH(problems));
    topic_add(to, every_kind_of_kernel_has_the_feature, 0, LENGTH(problems));
    topic_add(to, an_image_may_have_its_channels_put_last, 1, LENGTH(planar_problems));
    topic_add(to, channels_may_be_padded_to_whole_vectors, 1, LENGTH(few_channel_problems));
    topic_add(to, channels_are_not_padded_where_zeros_would_count, LENGTH(unpaddable_problems),
              LENGTH(unpaddable_problems));
    topic_add(to, a_geometry_may_be_left_open, 1, LENGTH(open_problems));
    topic_add(to, no_workspace_is_needed, 0, LENGTH(fond_of_workspace));
}
