/* A bad problem is refused, and the message names what is wrong and the values at fault. */
#include "offline.h"

#include <math.h>

#define GEMM "gemm m=20 n=30 k=40 "
#define CONV "conv in=4 out=6 size=5x7 filter=3x2 "
#define RELUS "relu,relu,relu,relu,"

static const struct {
    const char *text, *named[3];
} bad[] = {
    // Words
    {"", {"empty"}},
    {"gemv m=1", {"gemv", "gemm"}},
    {"gemm m=2 n=2", {"k=", "missing"}},
    {GEMM "tpye=f16", {"tpye", "type"}},
    {GEMM "b_scal=col", {"the nearest is 'b_scale'"}},
    {GEMM "post=gleu", {"the nearest is 'gelu'"}},
    {GEMM "type=flaot16", {"the nearest is 'float16'"}},
    // These are no slips of the fingers, and the nearest name means something else.
    {GEMM "b_type=u2", {"'u2'; the choices are f32, f64,", "u4, s32"}},
    {GEMM "b_type=q8_1", {"the choices are"}},
    {GEMM "b_type=e3m4", {"the choices are"}},
    {GEMM "type=c32", {"the choices are"}},
    {GEMM "type=tf32", {"the choices are"}},
    {GEMM "type=uint32", {"the choices are"}},
    {GEMM "type=float8_e4m3fnuz", {"the choices are"}},
    {GEMM "post=selu", {"the choices are relu,"}},
    {GEMM "post=elu", {"the choices are"}},
    {GEMM "post16_type=f16", {"the choices are m, n, k,"}},
    {GEMM "f16", {"'f16'", "name=value"}},
    {GEMM "stride=2", {"stride"}},
    {GEMM "trans=nx", {"nx"}},
    {GEMM "math=fast", {"fast"}},
    {GEMM "alpha=1,5", {"alpha", "1,5"}},
    // Sizes
    {GEMM "m=-1", {"m is", "-1"}},
    {GEMM "m=1.5", {"m is", "1.5"}},
    {GEMM "n=2147483648", {"n is", "2147483648"}},
    {GEMM "k=99999999999999999999999", {"k is", "too large"}},
    {GEMM "batch=65536x65536", {"batch", "limit"}},
    {GEMM "batch=1x1x1x1x1x1x1", {"batch", "at most 6"}},
    {"gemm m=2000000000 n=2000000000 k=1 batch=2000000000", {"is too large"}},
    {GEMM "k=0 lda=72057594037927936", {"a is too large"}}, // limits hold for empty problems too
    {GEMM "batch=65536x0x65536", {"batch", "limit"}},
    {GEMM "lda=39", {"lda", "39", "40"}},
    {GEMM "a_shape=21x40", {"a has", "21", "20"}},
    {GEMM "b_shape=41x30", {"b has", "41", "40"}},
    {GEMM "batch=3 a_batch=2", {"a has", "2", "3"}},
    {GEMM "a_strides=1", {"a_strides", "1 value", "2 dim"}},
    {GEMM "a_strides=-40x1", {"a:", "stride", "-40"}},
    {GEMM "d_strides=29x1", {"d overlaps itself", "29", "30"}},
    {GEMM "a_align=24", {"a:", "24"}},
    // Weight formats
    {GEMM "b_type=e8m0", {"b has", "e8m0", "scales only"}},
    {GEMM "b_type=q4_0 trans=nt", {"b has rows of 40", "q4_0", "32"}},
    {GEMM "k=64 b_type=q4_0", {"b has stride 30", "trans=nt"}},
    {GEMM "k=256 b_type=q4_k trans=nt ldb=288", {"stride 288", "256"}},
    {GEMM "k=64 b_type=q8_0 trans=nt b_scale=32x1", {"q8_0", "no b_scale"}},
    {GEMM "k=64 b_type=q8_0 trans=nt b_sums=yes", {"q8_0", "no b_sums"}},
    {GEMM "d_type=q8_0", {"d of", "q8_0"}},
    {CONV "b_type=q4_0", {"b of", "q4_0"}},
    {GEMM "type=nf4", {"nf4", "one input only"}},
    {GEMM "b_type=u4 b_min=col", {"b_min", "needs b_scale"}},
    {GEMM "b_type=u4 b_scale=col b_min=col b_zero=col", {"b_min", "b_zero"}},
    {GEMM "b_type=u4 b_scale=col b_min=col b_min_type=s8", {"b_min", "s8"}},
    // Indices and gates
    {GEMM "row_ends=3 b_index=3", {"row_ends and b_index"}},
    {GEMM "row_ends=3 batch=2", {"d has size 2", "no batch"}},
    {GEMM "row_ends=3 row_ends_shape=4", {"row_ends has size 4", "3"}},
    {GEMM "row_ends=3 row_ends_type=f32", {"row_ends", "f32", "s32"}},
    {GEMM "row_ends=3 bias=col bias_shape=2x1x30", {"bias has size 2", "size of b", "3"}},
    {GEMM "row_ends=3 a_scale=4x8", {"a_scale has 5 values for 20 rows"}},
    {GEMM "b_index=3 batch=4 b_index_shape=5", {"b_index has size 5", "4"}},
    {GEMM "a_rows=9 a_rows_shape=19", {"a_rows has size 19", "20"}},
    {GEMM "d_rows=9 a_sums=yes", {"no a_sums"}},
    {GEMM "k_order=yes a_scale=1x8", {"a_scale", "k_order"}},
    {GEMM "gate=add", {"add cannot be a gate"}},
    {GEMM "gate=silu beta=1", {"takes no c"}},
    {GEMM "gate=silu b_shape=3x40x30", {"b has size 3", "2"}},
    // Types, quantisation and post-ops
    {GEMM "a_type=s32", {"a has", "s32"}},
    {GEMM "bias_type=f16", {"bias_type", "no bias"}},
    {GEMM "c_strides=30x1", {"c_strides", "no c"}},
    {GEMM "b_shape=40 b_sums=yes", {"b has rank 1"}},
    {GEMM "bias=col bias_shape=31", {"bias", "31", "30"}},
    {GEMM "b_scale_shape=3x30", {"b_scale", "3 values", "40"}},
    {GEMM "b_scale=16x1 b_scale_shape=2x30", {"b_scale", "16", "need 3"}},
    {GEMM "k=960 b_scale_shape=8x30", {"b_scale", "blocks of 120", "blocks of 128"}},
    {GEMM "m=96 a_zero_shape=2x1", {"a_zero", "blocks of 48", "blocks of 64"}},
    {GEMM "b_zero=0x1", {"b_zero", "0"}},
    {GEMM "batch=4 a_scale=2x1x1", {"a_scale", "blocks of 2"}},
    {GEMM "d_packed=yes", {"d:", "packed"}},
    {GEMM "post=relu6", {"relu6", "relu"}},
    {GEMM "post=relu:3", {"relu", "'3'"}},
    {GEMM "post=clip:1", {"clip", "two numbers"}},
    {GEMM "post=clip:2:1", {"clip", "above"}},
    {GEMM "post=" RELUS RELUS RELUS RELUS "tanh", {"tanh", "16"}},
    {GEMM "post=relu post0_shape=30", {"post-op 0", "not binary"}},
    // Geometry
    {CONV "groups=4", {"4 groups", "4 input", "6 output"}},
    {CONV "groups=0", {"groups is 0"}},
    {CONV "stride=1x0", {"stride", "dimension 1 is 0"}},
    {CONV "dilation=0", {"dilation", "is 0"}},
    {CONV "pad=-1", {"pad", "-1"}},
    {CONV "filter=6x2", {"empty", "filter 6", "size 5"}},
    {CONV "dilation=4 pad=1", {"empty", "dilation 4", "7 when padded"}},
    {CONV "size=0x7", {"size 0"}},
    {CONV "filter=3x3x3", {"filter has 3", "size has 2"}},
    {CONV "size=2x2x2x2", {"size", "at most 3"}},
    {CONV "d_shape=1x6x3x5", {"d has", "5", "6"}},
    {CONV "pass=data dilation=2 a_shape=1x6x1x3", {"a has", "3", "5"}},
    {CONV "dilation=2 d_shape=1x6x1x4", {"d has", "4", "5"}}, // only dx takes output padding
    {CONV "b_shape=6x3x3x2", {"b has", "3", "4"}},
    {CONV "bias=row", {"bias", "channel"}},
    {CONV "a_scale=full", {"a_scale", "spatial"}},
    {CONV "b_sums=yes", {"b_sums", "weights"}},
    {CONV "size=65536x65536", {"pixels", "limit"}},
    {CONV "size=65536x65536 batch=0", {"pixels", "limit"}},
    {CONV "in=0 out=0 pad=20000 filter=40000 stride=9 size=5x5x5", {"taps", "limit"}},
};

START_TEST(bad_text) {
    clgemm_problem *problem = NULL;
    for (int i = 0; i < LENGTH(bad[_i].named) && bad[_i].named[i]; i++)
        ASSERT_FAILS(clgemm_problem_parse(bad[_i].text, &problem), CLGEMM_INVALID,
                     bad[_i].named[i]);
    ck_assert_ptr_null(problem);
}
END_TEST

#define REFUSES(call, words) ASSERT_FAILS(call, CLGEMM_INVALID, words)

START_TEST(a_setter_that_fails_changes_nothing) {
    const int64_t sizes[] = {20, 40};
    const int64_t negative[] = {20, -7};
    clgemm_problem *p = parse(GEMM);
    words before;
    words after;
    ASSERT_OK(clgemm_problem_text(p, before.text, sizeof before.text, NULL));
    REFUSES(clgemm_problem_set_tensor(p, CLGEMM_A, CLGEMM_F16, 2, negative, NULL), "-7");
    REFUSES(clgemm_problem_set_tensor(p, CLGEMM_A, CLGEMM_F16, 2, sizes, negative), "stride");
    REFUSES(clgemm_problem_set_tensor(p, CLGEMM_A, CLGEMM_F16, 9, sizes, NULL), "rank is 9");
    REFUSES(clgemm_problem_set_tensor(p, CLGEMM_A, CLGEMM_F16, 2, NULL, NULL), "NULL");
    REFUSES(clgemm_problem_set_tensor(p, CLGEMM_A, (clgemm_type)77, 2, sizes, NULL), "77");
    REFUSES(clgemm_problem_set_tensor(p, CLGEMM_ALPHA, CLGEMM_F16, 2, sizes, NULL), "no tensor");
    REFUSES(clgemm_problem_set_block(p, CLGEMM_A, 2, sizes), "only scales");
    REFUSES(clgemm_problem_set_alignment(p, CLGEMM_B, 0), "0 bytes");
    REFUSES(clgemm_problem_set_math(p, 0x100), "0x100");
    REFUSES(clgemm_problem_set_rounding(p, (clgemm_rounding)5, 1), "5");
    REFUSES(clgemm_problem_add_post_op(p, (clgemm_post_op)33, 0, 0), "33");
    REFUSES(clgemm_problem_add_post_op(p, CLGEMM_LINEAR, 1, (double)NAN), "NaN");
    REFUSES(clgemm_problem_set_convolution(p, 2, NULL, NULL, NULL, NULL, 1), "gemm");
    ASSERT_OK(clgemm_problem_text(p, after.text, sizeof after.text, NULL));
    ck_assert_str_eq(after.text, before.text);
    clgemm_problem_destroy(p);
}
END_TEST

static const char *const good[] = {
    GEMM "m=1 a_strides=-1x1 d_strides=-30x1",
    GEMM "k=0 a_strides=-1x-1",
    GEMM "k=960 b_scale=120x1",
    GEMM "k=960 b_scale=128x1",
    GEMM "k=960 b_scale_shape=15x30",
    GEMM "k=960 b_scale_shape=10x30", // no power of two gives ten
    CONV "pass=data dilation=2 a_shape=1x6x1x4",
};

START_TEST(what_is_nearly_bad_is_accepted_and_printed) {
    clgemm_problem *problem = parse(good[_i]);
    words printed;
    words again;
    ASSERT_OK(clgemm_problem_text(problem, printed.text, sizeof printed.text, NULL));
    clgemm_problem_destroy(problem);
    problem = parse(printed.text);
    ASSERT_OK(clgemm_problem_text(problem, again.text, sizeof again.text, NULL));
    ck_assert_str_eq(again.text, printed.text);
    clgemm_problem_destroy(problem);
}
END_TEST

START_TEST(an_unused_stride_may_be_anything) {
    static const int64_t unused[] = {-1, INT64_MIN, INT64_MAX};
    clgemm_problem *p = parse(GEMM "m=1");
    int64_t strides[CLGEMM_MAX_RANK] = {unused[_i], 1};
    ASSERT_OK(clgemm_problem_set_tensor(p, CLGEMM_A, CLGEMM_F32, 2, (int64_t[]){1, 40}, strides));
    ASSERT_OK(clgemm_problem_get_tensor(p, CLGEMM_A, NULL, NULL, NULL, strides));
    ck_assert_int_eq(strides[0], 0);
    ck_assert_int_eq(strides[1], 1);
    clgemm_problem_destroy(p);
}
END_TEST

START_TEST(a_missing_tensor_is_named) {
    clgemm_problem *p = parse(GEMM "post=add:col");
    ASSERT_OK(clgemm_problem_set_tensor(p, CLGEMM_POST_OPERAND, CLGEMM_NO_TYPE, 0, NULL, NULL));
    REFUSES(clgemm_problem_validate(p), "post-op 0 is binary");
    ASSERT_OK(clgemm_problem_set_scalars(p, 1, 2));
    REFUSES(clgemm_problem_validate(p), "no tensor c");
    ASSERT_OK(clgemm_problem_set_tensor(p, CLGEMM_B, CLGEMM_NO_TYPE, 0, NULL, NULL));
    REFUSES(clgemm_problem_validate(p), "no tensor b");
    clgemm_problem_destroy(p);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("refusals");
    TCase *all = test_case(suite, "all");
    tcase_add_loop_test(all, bad_text, 0, LENGTH(bad));
    tcase_add_test(all, a_setter_that_fails_changes_nothing);
    tcase_add_loop_test(all, what_is_nearly_bad_is_accepted_and_printed, 0, LENGTH(good));
    tcase_add_loop_test(all, an_unused_stride_may_be_anything, 0, 3);
    tcase_add_test(all, a_missing_tensor_is_named);
    return suite;
}
