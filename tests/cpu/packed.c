/* The paths of the loop for CPU devices that depend on the vector width, the layout or an edge.
 * A recipe sets the width, so that one processor tests those of all. */
#include "kernels/trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *problem, *recipe;
} forced;

static const char *const widths[] = {"lanes=16", "lanes=8", "lanes=4"};

/* Every smaller register tile, and k that ends inside a turn of the loop and inside a block. */
START_TEST(every_edge_of_a_panel) {
    char recipe[TEXT_BYTES];
    snprintf(recipe, sizeof recipe, "entry=cpu-panels swap=no split=1 %s", widths[_i]);
    for (int rows = 7; rows <= 12; rows++) {
        for (int cols = 3; cols < 200; cols += 28) {
            trial *t = trial_create("gemm m=%d n=%d k=%d trans=tt", rows, cols, 251 + cols);
            trial_check(t, recipe);
            trial_destroy(t);
        }
    }
}
END_TEST

static const forced images[] = {
    {"in=3 out=7 filter=3x3 stride=2 pad=1", "entry=cpu-panels swap=yes"},
    {"in=3 out=7 filter=2x3", "entry=cpu-panels swap=no lanes=8"},
    {"in=3 out=7 filter=3x2 pad=1 dilation=1x2", "entry=cpu-panels geometry=open"},
    {"in=2 out=4 filter=1x1 stride=2 pass=data", "entry=cpu-panels geometry=open"},
    {"in=19 out=19 groups=19 filter=3x3 stride=1x2 pad=2", "entry=cpu-groups"},
    {"in=3 out=3 groups=3 filter=3x3 pad=1 pass=weights", "entry=cpu-rows-1 swap=yes"},
    {"in=3 out=5 filter=3x3 pad=1 type=u4 b_type=s8 a_zero=scalar", "entry=cpu-rows-4 swap=yes"}};

/* Rows of pixels from shorter than a vector's segments allow to longer than a vector. */
START_TEST(every_width_of_an_image) {
    for (int width = 7; width < 40; width += 4) {
        trial *t = trial_create("conv batch=2 size=5x%d %s", width, images[_i].problem);
        trial_check(t, images[_i].recipe);
        trial_destroy(t);
    }
}
END_TEST

static const forced paths[] = {
    /* Scales that a vector shares, that differ in each lane, and that change within a vector. */
    {"gemm m=3 n=37 k=1344 trans=nt b_type=u4 b_scale=96x1 b_zero=96x1",
     "entry=cpu-rows-4 split=5"},
    {"gemm m=1 n=37 k=192 trans=nn b_type=s4 b_scale=32x1 b_zero=col", "entry=cpu-rows-1 lanes=8"},
    {"gemm m=9 n=37 k=120 trans=nt b_type=e2m1 b_scale=24x1", "entry=cpu-panels swap=yes"},
    {"gemm m=9 n=70 k=640 trans=nn b_type=s8 b_scale=64x32", "entry=cpu-panels swap=no"},
    /* Tiles whose first row lies inside a block of scales, or inside a byte. */
    {"gemm m=112 n=72 k=40 trans=tn a_type=s8 a_scale=16x8", "entry=cpu-panels swap=no tile=18x72"},
    {"gemm m=16 n=24 k=40 trans=tn a_type=s4", "entry=cpu-rows-1 swap=no"},
    /* Lines that start in the middle of a byte. */
    {"gemm m=2 n=21 k=77 trans=nt b_type=s4", "entry=cpu-rows-4 swap=no"},
    {"gemm m=2 n=21 k=77 trans=nt a_type=f64 b_type=u4 d_type=f64", "entry=cpu-rows-1 lanes=2"},
    /* More than one block of k, in each way to stream. */
    {"gemm m=3 n=19 k=2101 trans=tt", "entry=cpu-rows-4 swap=no split=1 lanes=4"},
    {"gemm m=5 n=19 k=2101 type=f64", "entry=cpu-rows-4 swap=no split=1 lanes=4"},
    /* The joining step stores single rows, where the product stores squares. */
    {"conv in=17 out=17 groups=17 size=9x16 filter=7x7 pad=3 beta=1", "entry=cpu-groups split=3"},
    {"conv in=90 out=90 groups=90 size=5x5 filter=3x3 pad=1 layout=nhwc",
     "entry=cpu-groups lanes=8 tile=7x40"},
    {"conv batch=2 in=18 out=18 groups=18 size=9x9 filter=3x3 pad=1 pass=weights b_sums=yes",
     "loop=packed"},
    /* A strip of one row, whose epilogue LLVM 15 may never finish vectorising. */
    {"gemm m=3 n=1 k=9000 post=relu", "entry=cpu-rows-1 swap=yes lanes=16"},
    /* Narrow results, whose vectors may span two images or meet an edge. */
    {"conv batch=3 in=8 out=9 size=5x5 filter=1 type=bf16 bias=channel", "entry=cpu-panels"},
    {"conv batch=3 in=8 out=9 size=5x5 filter=1 d_type=s8 d_scale=tensor",
     "entry=cpu-panels lanes=8"},
    {"gemm m=7 n=37 k=300 type=f16 ldd=39", "entry=cpu-panels swap=no lanes=4 split=2"},
    /* Register tiles that only a recipe reaches. */
    {"gemm m=50 n=77 k=300", "entry=cpu-panels swap=no warps=3x8"},
    {"gemm m=50 n=77 k=300 trans=tn", "entry=cpu-panels swap=no warps=14x1"}};

START_TEST(a_rare_path) { check_problem(paths[_i].problem, paths[_i].recipe); }
END_TEST

static const char *const in_groups[] = {
    "m=1 n=37 k=4500 trans=nt b_type=u4 b_scale=128x1 b_scale_type=f16 b_zero=32x1",
    "m=3 n=21 k=1162 trans=nt b_type=s4 b_scale=32x1 b_scale_strides=1x37",
    "m=2 n=40 k=1400 trans=nt b_type=e4m3 b_scale=512x3",
    "m=4 n=33 k=700 trans=nt type=u8 b_type=u4 b_zero=32x1 b_zero_strides=1x23 d_type=s32",
    "m=3 n=150 k=203 trans=nn b_type=u4 b_scale=32x1 b_zero=8x1"};

/* Scales and zero points that lie along either axis or neither, with k split inside a group. */
START_TEST(weights_in_groups) {
    char recipe[TEXT_BYTES];
    snprintf(recipe, sizeof recipe, "entry=cpu-rows-%d swap=no split=%d %s", _i < 3 ? 1 : 4,
             1 + _i % 2 * 2, widths[_i % LENGTH(widths)]);
    trial *t = trial_create("gemm %s", in_groups[_i / LENGTH(widths)]);
    trial_check(t, recipe);
    trial_destroy(t);
}
END_TEST

/* Two values of k share a lane, so an odd k leaves half of one. Zero points make 9 bits of 8. */
START_TEST(integers_in_pairs) {
    char recipe[TEXT_BYTES];
    snprintf(recipe, sizeof recipe, "entry=cpu-panels swap=no split=1 %s", widths[_i / 2]);
    for (int k = 1; k < 600; k += 87) {
        trial *t = trial_create("gemm m=53 n=%d k=%d trans=%s type=u8 b_type=s8 d_type=s32 "
                                "a_zero=row b_zero=col",
                                5 + k / 6, k, _i % 2 ? "nn" : "tt");
        trial_check(t, recipe);
        trial_destroy(t);
    }
}
END_TEST

/* The lanes past the end of k are zero in both inputs, so they make no NaN of an infinity. */
START_TEST(infinity_at_the_end_of_k) {
    trial *t = trial_create("gemm m=3 n=5 k=21 trans=tt");
    tensor_fill(&t->of[CLGEMM_A], (double)INFINITY);
    tensor_fill(&t->of[CLGEMM_B], 1);
    trial_run(t, "entry=cpu-rows-4 swap=no");
    trial_expect_all(t, (double)INFINITY);
    trial_destroy(t);
}
END_TEST

/* Atomic additions would round each part of an f64 sum to the output's f32. */
START_TEST(f64_sums_are_not_added_atomically) {
    static const char *const problems[] = {"gemm m=9 n=9 k=999",
                                           "conv pass=data in=3 out=4 size=9x9 filter=3x3"};
    const char *recipe = "loop=packed split=3 finish=atomic";
    trial *narrow = trial_create("%s math=atomic", problems[_i]);
    trial *wide = trial_create("%s math=atomic type=f64 d_type=f32", problems[_i]);
    trial_check(narrow, recipe);
    ck_assert(!trial_accepts(wide, recipe));
    trial_destroy(narrow);
    trial_destroy(wide);
}
END_TEST

Suite *test_suite(void) {
    setenv("CLGEMM_TEST_DEVICE", "cpu", 1); // also where there is a GPU
    Suite *suite = suite_create("cpu");
    TCase *packed = test_case(suite, "packed");
    tcase_add_loop_test(packed, every_edge_of_a_panel, 0, LENGTH(widths));
    tcase_add_loop_test(packed, every_width_of_an_image, 0, LENGTH(images));
    tcase_add_loop_test(packed, a_rare_path, 0, LENGTH(paths));
    tcase_add_loop_test(packed, weights_in_groups, 0, LENGTH(in_groups) * LENGTH(widths));
    tcase_add_loop_test(packed, integers_in_pairs, 0, 2 * LENGTH(widths));
    tcase_add_test(packed, infinity_at_the_end_of_k);
    tcase_add_loop_test(packed, f64_sums_are_not_added_atomically, 0, 2);
    return suite;
}
