/* Inputs that are first converted, transposed or added up, and products that are cut into pieces.
 */
#include "topics.h"
#include "trial.h"

#include <stdio.h>

#define RAGGED "gemm m=37 n=45 k=83 "
#define WHOLE "gemm m=72 n=160 k=256 "

/* The first of the entries that takes the problem with these words. It must take `launches`. */
static void check_on_first(trial *t, const char *const *entries, const char *words, int launches) {
    char recipe[TEXT_BYTES] = "";
    for (; *entries && !(*recipe && trial_accepts(t, recipe)); entries++)
        snprintf(recipe, sizeof recipe, "entry=%s split=1 %s", *entries, words);
    trial_check(t, recipe);
    ck_assert_int_eq(t->launches, launches);
    trial_destroy(t);
}

static const char *const tiled[] = {"wgmma-128x128", "fma-32x32", NULL};
static const char *const of_bytes[] = {"wgmma-128x128", "dot-64x64", NULL};

static const struct {
    const char *problem, *words;
    int launches;
} copied[] = {
    {WHOLE "trans=nn type=f16 b_type=u4 b_scale=128x1 b_zero=128x1", "convert=b", 2},
    {WHOLE "trans=nt type=bf16 b_type=e2m1 b_scale=16x1 b_scale_type=e4m3", "convert=b", 2},
    {RAGGED "trans=tn type=f16 a_type=s4 a_scale=7x20 a_zero=row bias=col", "convert=a", 2},
    {RAGGED "trans=tt a_type=e4m3 b_type=s8 d_type=f32 a_scale=1x16 b_scale=32x1", "convert=both",
     3},
    {WHOLE "trans=tn math=bf16 b_type=bf16 batch=2x2 a_batch=2x1 b_batch=1x2", "convert=a", 2},
    {WHOLE "type=f16 b_type=s8 batch=3 b_batch=1 b_scale=64x1", "convert=b swap=yes", 2},
    {WHOLE "trans=nn type=f16 b_type=u4 b_scale=32x1 b_zero=32x1", "transpose=b", 2},
    {WHOLE "trans=tn type=f16 b_type=e4m3 b_scale=col", "transpose=both", 3},
    {RAGGED "trans=nn type=bf16 b_type=s4 b_scale=20x7 b_align=1", "transpose=b", 2},
    {WHOLE "trans=tn type=f16 b_type=u8 b_zero=col", "convert=b transpose=a", 3},
    {"gemm m=40 n=64 k=128 trans=tn type=f64 b_type=s8 b_scale=32x1", "convert=b transpose=a", 3},
    {"conv batch=2 in=16 out=24 size=9x7 filter=3x3 pad=1 type=f16 b_type=s8 b_zero=channel",
     "convert=b", 2}};

START_TEST(an_input_may_be_copied_first) {
    check_on_first(trial_create("%s", copied[_i].problem), tiled, copied[_i].words,
                   copied[_i].launches);
}
END_TEST

/* Only Hopper applies scales to partial sums. */
START_TEST(a_copy_may_leave_the_scales_to_the_product) {
    static const char *const cases[][2] = {
        {"a_type=s8 b_type=s4", "entry=wgmma-128x128 convert=b"},
        {"a_type=e2m1 b_type=s8", "entry=wgmma-128x128-halves convert=both"}};
    trial *t = trial_create(WHOLE "trans=nn d_type=f32 a_scale=1x64 b_scale=32x1 %s", cases[_i][0]);
    trial_check(t, trial_accepts(t, "entry=wgmma-128x128") ? cases[_i][1] : NULL);
    trial_destroy(t);
}
END_TEST

/* Some weights lie far outside the range of f16, in which their copy is. */
START_TEST(a_copy_loses_no_weight) {
    static const double sizes[] = {1, 0x1p-28, 0x1p-17, 1000, 0x1p-60, 0x1p40, 0};
    trial *t =
        trial_create(WHOLE "type=f16 d_type=f32 b_type=s8 b_scale=32x1 trans=%s", _i ? "nn" : "nt");
    tensor *scales = &t->of[CLGEMM_B_SCALE];
    for (size_t i = 0; i < scales->count; i++) scales->values[i] *= sizes[i % 160 % LENGTH(sizes)];
    check_on_first(t, tiled, "convert=b", 2);
}
END_TEST

#define LARGE "gemm m=520 n=600 k=64 "

static const char *const cut[] = {
    LARGE "type=f16 b_type=u4 b_scale=32x1 b_zero=32x1 beta=1 bias=row post=mul:col,add:full",
    LARGE "trans=tt a_type=s4 b_type=e4m3 d_type=s4 a_scale=8x32 d_scale=16x64 alpha=0.1",
    LARGE "batch=2 b_batch=1 a_sums=yes b_sums=yes b_packed=yes"};

START_TEST(a_product_may_be_cut_into_pieces) {
    check_on_first(trial_create("%s", cut[_i]), tiled, "pieces=2x3 pack=none", 6);
}
END_TEST

START_TEST(pieces_round_as_the_whole_does) {
    trial *whole = trial_create(LARGE "type=s8 alpha=0.002 d_type=s8 round=stochastic seed=3");
    trial *pieces = trial_create("%s", whole->text);
    trial_run(whole, "entry=fma-32x32");
    trial_run(pieces, "entry=fma-32x32 pieces=2x2");
    trial_expect(pieces, whole->of[CLGEMM_D].values);
    trial_destroy(whole);
    trial_destroy(pieces);
}
END_TEST

static const struct {
    const char *problem, *words;
    int launches;
} shifted[] = {
    {WHOLE
     "trans=nt a_type=u8 b_type=s8 d_type=u8 a_zero=tensor b_scale=col d_zero=tensor alpha=0.0003",
     "", 2},
    {RAGGED "trans=nn type=u8 d_type=s32 a_zero=row b_zero=col beta=2 bias=col", "", 3},
    {RAGGED "trans=tt type=s8 d_type=f32 b_zero=83x4 batch=2x3 a_batch=2x1 b_batch=1x3", "swap=yes",
     2},
    {WHOLE "trans=nt a_type=u8 b_type=u4 d_type=s32 a_zero=row b_zero=col", "convert=b", 4},
    {WHOLE "trans=tn type=u8 d_type=s32 a_zero=tensor b_zero=col", "pack=both", 5},
    {WHOLE "trans=nt type=u8 d_type=s32 a_zero=row b_zero=col", "split=2 finish=step", 4},
    {RAGGED "trans=nn type=u8 d_type=s32 a_zero=row a_sums=yes b_sums=yes", "", 3},
    {RAGGED "trans=nt type=u8 d_type=f64 a_zero=row a_scale=row a_sums=yes", "", 3},
    {WHOLE "trans=nt type=u8 d_type=f32 a_zero=row b_zero=col b_scale=col b_sums=yes batch=2",
     "swap=yes", 4},
    {WHOLE "trans=nt a_type=u8 b_type=u4 d_type=s32 b_zero=col a_sums=yes b_sums=yes", "convert=b",
     4},
    {"conv batch=2 in=16 out=24 size=9x7 filter=3x3 layout=nhwc type=u8 d_type=s32 a_zero=tensor "
     "b_zero=channel",
     "", 3}};

START_TEST(zero_points_may_wait_for_the_sums) {
    char words[TEXT_BYTES];
    snprintf(words, sizeof words, "zeros=sums pack=none %s", shifted[_i].words);
    check_on_first(trial_create("%s", shifted[_i].problem), of_bytes, words, shifted[_i].launches);
}
END_TEST

/* Rows and columns take turns at zero points that are near, far, and as far as can be. */
START_TEST(far_zero_points_may_wait_too) {
    static const double zeros[] = {3, -200000, INT32_MIN, 0x1p30, 255};
    trial *t = trial_create(RAGGED "trans=nt type=u8 a_zero=row b_zero=col a_zero_type=s32 "
                                   "b_zero_type=s32 d_type=%s",
                            _i ? "s32" : "f32");
    for (int role = CLGEMM_A_ZERO; role <= CLGEMM_B_ZERO; role += CLGEMM_B_ZERO - CLGEMM_A_ZERO)
        for (size_t i = 0; i < t->of[role].count; i++)
            t->of[role].values[i] = zeros[i % LENGTH(zeros)];
    check_on_first(t, of_bytes, "zeros=sums pack=none", 3);
}
END_TEST

/* The results pass 32 bits, and so do the sums of the stored bytes. */
START_TEST(zero_points_may_wait_for_long_sums) {
    trial *t = trial_create("gemm m=5 n=6 k=150000 trans=nt type=u8 a_zero=row b_zero=col %s",
                            _i ? "d_type=f32" : "d_type=s32 d_zero=tensor");
    for (size_t i = 0; i < t->of[CLGEMM_A_ZERO].count; i++)
        t->of[CLGEMM_A_ZERO].values[i] = i % 2 ? 255 : 127;
    for (size_t i = 0; i < t->of[CLGEMM_B_ZERO].count; i++)
        t->of[CLGEMM_B_ZERO].values[i] = i % 2 ? 0 : 128;
    trial_check(t, trial_accepts(t, "entry=wgmma-64x64") ? "entry=wgmma-64x64 zeros=sums"
                                                         : "entry=dot-64x64 zeros=sums");
    trial_destroy(t);
}
END_TEST

#define PADDED "conv batch=2 size=9x7 filter=3x3 pad=1 a_zero=tensor b_type=s8 d_type=s32 "

static const char *const padded[] = {
    PADDED "in=48 out=24 layout=nhwc a_type=u8",
    PADDED "in=20 out=40 layout=nhwc a_type=s8 stride=2 dilation=2 pad=3 groups=2",
    PADDED "in=6 out=8 layout=nhwc a_type=u8",
    PADDED "in=5 out=3 layout=nchw a_type=u8 pad=0x2",
    PADDED "in=32 out=16 layout=nhwc a_type=u8 pass=data",
    PADDED "in=16 out=32 layout=nhwc a_type=u8 pass=weights"};

START_TEST(padding_may_hold_the_zero_point) {
    static const char *const entries[] = {"wgmma-128x128", "wgmma-64x32", "sync-64x64", "dot-64x64",
                                          "skinny-dot-16x4"};
    trial *t = trial_create("%s", padded[_i]);
    t->of[CLGEMM_A_ZERO].values[0] = t->of[CLGEMM_A].type == CLGEMM_U8 ? 131 : -77;
    int ran = 0;
    for (int i = 0; i < 2 * LENGTH(entries); i++) {
        char recipe[TEXT_BYTES];
        snprintf(recipe, sizeof recipe, "entry=%s zeros=sums swap=%s", entries[i / 2],
                 i % 2 ? "yes" : "no");
        if (!trial_accepts(t, recipe)) continue;
        trial_check(t, recipe);
        ran++;
    }
    ck_assert_int_ge(ran, 2);
    ck_assert(!trial_accepts(t, "entry=fma-32x32 zeros=sums")); /* it would not widen the bytes */
    ck_assert(!trial_accepts(t, "entry=skinny-32x1 zeros=sums"));
    trial_destroy(t);
}
END_TEST

static const char *const unshiftable[] = {
    WHOLE "type=u8 b_zero=32x1", "gemm m=1 n=1 k=9000000 type=u8 a_zero=row",
    PADDED "in=16 out=16 a_type=u8 b_zero=tensor", PADDED "in=16 out=16 a_type=u8 a_zero_type=s32",
    PADDED "in=16 out=16 a_type=u8 a_zero=channel"};

START_TEST(zero_points_stay_where_sums_cannot_serve) {
    trial *t = trial_create("%s d_type=s32", unshiftable[_i]);
    ck_assert(trial_accepts(t, "entry=fma-32x32"));
    ck_assert(!trial_accepts(t, "zeros=sums"));
    trial_destroy(t);
}
END_TEST

void add_conversion_tests(topic to) {
    topic_add(to, an_input_may_be_copied_first, 1, LENGTH(copied));
    topic_add(to, a_copy_may_leave_the_scales_to_the_product, 0, 2);
    topic_add(to, a_copy_loses_no_weight, 0, 2);
    topic_add(to, a_product_may_be_cut_into_pieces, 0, LENGTH(cut));
    topic_add(to, pieces_round_as_the_whole_does, 0, 1);
    topic_add(to, zero_points_may_wait_for_the_sums, 1, LENGTH(shifted));
    topic_add(to, far_zero_points_may_wait_too, 0, 2);
    topic_add(to, zero_points_may_wait_for_long_sums, 0, 2);
    topic_add(to, padding_may_hold_the_zero_point, 1, LENGTH(padded));
    topic_add(to, zero_points_stay_where_sums_cannot_serve, LENGTH(unshiftable),
              LENGTH(unshiftable));
}
