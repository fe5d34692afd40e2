/* Narrow inputs that Hopper multiplies without a copy: those whose scales change along k, and
 * weights against wide activations. Other devices dequantise each element, which each first check
 * covers. */
#include "entries.h"
#include "topics.h"

#include <math.h>
#include <stdio.h>

static const char *const scaled[] = {
    "m=300 n=392 k=1152 trans=nt type=e4m3 a_scale=1x128 b_scale=128x128 d_type=f32",
    "m=130 n=70 k=1000 trans=nt a_type=e5m2 b_type=e4m3 a_scale=1x64 b_scale=256x1 d_type=bf16",
    "m=200 n=136 k=800 trans=nt a_type=s8 b_type=s4 a_scale=row b_scale=128x1 d_type=f32 bias=col",
    "m=65 n=264 k=416 trans=nt type=s8 a_scale=1x32 b_scale=32x1 b_scale_type=f16 d_type=f32",
    "m=129 n=100 k=390 trans=nn a_type=u8 b_type=u4 a_scale=1x96 b_scale=col d_type=f16 batch=3",
    "m=16 n=520 k=2048 trans=tn type=u8 a_scale=8x512 b_scale=128x64 a_scale_type=bf16 d_type=f32",
    "m=140 n=136 k=432 trans=nt a_type=e4m3 b_type=e2m1 a_scale=1x32 b_scale=16x1 d_type=f32",
    "m=40 n=24 k=20480 trans=nt type=e4m3 b_scale=128x1 d_type=f32 a_sums=yes b_sums=yes beta=1"};

static const char *const ways[] = {"split=1", "split=3 finish=step", "split=2 finish=last"};

/* Every `spacing`th entry of those for which the selector gives a recipe with `word`. */
static void check_entries_with(trial *t, const char *word, int turn, int spacing) {
    trial_check(t, NULL);
    for (int i = 0, taken = turn; i < entry_count(); i++) {
        char recipe[TEXT_BYTES];
        char words[TEXT_BYTES];
        snprintf(recipe, sizeof recipe, "%s %s", entry_at(i)->recipe,
                 ways[taken / spacing % LENGTH(ways)]);
        int length = snprintf(words, sizeof words, "%s", entry_at(i)->kind);
        if (!trial_multiplier(t, recipe, words + length, sizeof words - (size_t)length) ||
            !strstr(words, word))
            continue;
        if (taken++ % spacing == 0) trial_check(t, recipe);
    }
    trial_destroy(t);
}

START_TEST(each_block_gets_its_own_scales) {
    check_entries_with(trial_create("gemm %s", scaled[_i]), "scaled_", _i, 2);
}
END_TEST

START_TEST(powers_of_two_scale_exactly_in_bf16) {
    static const char *const types[] = {"trans=nt a_type=e4m3 b_type=e2m1",
                                        "a_type=s8 b_type=e5m2"};
    trial *t = trial_create("gemm m=130 n=136 k=416 %s a_scale=1x32 b_scale=32x1 a_scale_type=e8m0 "
                            "b_scale_type=e8m0 d_type=f32",
                            types[_i]);
    check_entries_with(t, "=bf16 ", _i, 4);
}
END_TEST

START_TEST(two_scales_may_overflow_together) {
    trial *t = trial_create(
        "gemm m=70 n=72 k=256 trans=nt type=e5m2 a_scale=1x128 b_scale=128x1 d_type=f32");
    tensor_fill(&t->of[CLGEMM_A], 0x1p-14);
    tensor_fill(&t->of[CLGEMM_B], 0x1p-14);
    tensor_fill(&t->of[CLGEMM_A_SCALE], 0x1p66);
    tensor_fill(&t->of[CLGEMM_B_SCALE], 0x1p66);
    check_entries_with(t, "scaled_", 0, 4);
}
END_TEST

/* Each k leaves another part of the last k-step empty. */
static const char *const weights[] = {
    "m=45 n=288 k=1184 type=f16 b_type=u4 b_scale=128x1 b_scale_type=f16 b_zero=128x1",
    "m=9 n=544 k=448 type=bf16 b_type=s4 b_scale=32x1 bias=col post=relu",
    "m=130 n=160 k=2400 type=f16 b_type=e2m1 b_scale=32x1 b_scale_type=e4m3",
    "m=70 n=416 k=640 type=bf16 b_type=e3m0 b_scale=64x1 b_scale_type=bf16 beta=1",
    "m=33 n=272 k=1296 type=f16 b_type=s8 b_scale=col batch=2 b_batch=1",
    "m=64 n=400 k=1056 type=bf16 b_type=e4m3 b_scale=128x128",
    "m=20 n=144 k=336 type=f16 b_type=u8 b_scale=96x2 b_zero=32x1 b_zero_type=f16 batch=3",
    "m=17 n=160 k=608 type=f16 b_type=e2m1 b_scale=16x1 b_scale_type=e4m3",
    "m=264 n=160 k=288 type=bf16 b_type=u4 b_zero=tensor order=col",
    "m=7 n=288 k=1184 type=f32 b_type=u4 b_scale=32x1 b_scale_type=f16 b_zero=32x1",
    "m=70 n=272 k=400 type=f32 b_type=s8 b_scale=128x1",
    "m=33 n=160 k=320 type=f32 b_type=e2m1 b_scale=col",
    "m=40 n=160 k=256 type=f32 math=f16 b_type=u4 b_scale=64x1"};

START_TEST(weights_may_lie_either_way) {
    trial *t = trial_create("gemm %s trans=%s", weights[_i / 2], _i % 2 ? "nn" : "nt");
    check_entries_with(t, "loop=mixed", _i, 4);
}
END_TEST

/* In lines along n or along k, which are copied whole; or unaligned, and so one by one. */
static const char *const quantisers[] = {
    "n=104 type=f16 b_type=u4 b_scale=32x1 b_scale_type=f16 b_zero=32x1 b_zero_type=f16",
    "n=77 type=bf16 b_type=e2m1 b_scale=32x1 b_scale_type=e8m0 b_scale_strides=1x44",
    "n=88 type=f16 b_type=u4 b_scale=64x1 b_zero=128x1",
    "n=77 type=f16 b_type=s8 b_scale=64x1 b_scale_type=f16",
    "n=72 type=f32 b_type=s4 b_scale=32x1 b_scale_type=f16 b_zero=64x1",
    "n=77 type=f32 b_type=s8 b_scale=16x1"};

START_TEST(the_rings_take_quantisers_as_they_lie) {
    check_entries_with(trial_create("gemm m=7 k=1376 trans=nt %s", quantisers[_i]), "loop=rings",
                       _i, 6);
}
END_TEST

START_TEST(a_vector_may_span_several_blocks) {
    static const char *const blocks[] = {"b_type=e2m1 b_scale=16x1 b_scale_type=e4m3",
                                         "b_type=u4 b_scale=8x1 b_zero=16x1",
                                         "b_type=s8 b_scale=6x1", "b_type=u4 b_zero=1x4 trans=nn"};
    check_entries_with(trial_create("gemm m=17 n=160 k=672 trans=nt type=f16 %s", blocks[_i]),
                       "loop=s", _i, 4);
}
END_TEST

START_TEST(the_weights_may_be_a) {
    check_entries_with(
        trial_create("gemm m=288 n=128 k=416 type=f16 a_type=u4 a_scale=1x32 trans=%s",
                     _i ? "tn" : "nt"),
        "loop=mixed", _i, 4);
}
END_TEST

/* Each row of A has one element, so a result shows all the bits that its product kept. */
START_TEST(f32_activations_keep_every_bit) {
    enum { ROWS = 8, K = 128 };
    static const double singles[ROWS] = {0x1.fffffep0,   -0x1.000002p0,    0x1.234566p-100,
                                         0x1.fffffep127, (double)INFINITY, (double)NAN,
                                         0x1.008002p40,  -0x1.7f7f7ep-3};
    trial *t = trial_create("gemm m=%d n=128 k=%d trans=nt b_type=s4 b_scale=32x1", ROWS, K);
    tensor_fill(&t->of[CLGEMM_A], 0);
    for (int row = 0; row < ROWS; row++) t->of[CLGEMM_A].values[row * K + 13 * row] = singles[row];
    tensor_fill(&t->of[CLGEMM_B], 4);
    tensor_fill(&t->of[CLGEMM_B_SCALE], 0.25);
    double expected[ROWS * 128];
    for (int i = 0; i < LENGTH(expected); i++) expected[i] = singles[i / 128];
    const char *recipe = _i ? "loop=rings multiply=bf16x3" : "loop=mixed multiply=bf16x3";
    trial_run(t, trial_accepts(t, recipe) ? recipe : NULL);
    trial_expect(t, expected);
    trial_destroy(t);
}
END_TEST

void add_narrow_tests(topic to) {
    topic_add(to, each_block_gets_its_own_scales, 1, LENGTH(scaled));
    topic_add(to, powers_of_two_scale_exactly_in_bf16, 0, 2);
    topic_add(to, two_scales_may_overflow_together, 0, 1);
    topic_add(to, weights_may_lie_either_way, 0, 2 * LENGTH(weights));
    topic_add(to, the_rings_take_quantisers_as_they_lie, 0, LENGTH(quantisers));
    topic_add(to, a_vector_may_span_several_blocks, 0, 4);
    topic_add(to, the_weights_may_be_a, 0, 2);
    topic_add(to, f32_activations_keep_every_bit, 0, 2);
}
