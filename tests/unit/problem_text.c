/* What the words of a problem mean, and that printing loses nothing. */
#include "offline.h"

enum { DRAWN_PROBLEMS = 400 };

static words text_of(const clgemm_problem *problem) {
    words w;
    size_t length = 0;
    ASSERT_OK(clgemm_problem_text(problem, w.text, sizeof w.text, &length));
    ck_assert_uint_lt(length, sizeof w.text);
    return w;
}

static void add_list(words *w, const int64_t *values, int count) {
    for (int i = 0; i < count; i++) words_add(w, "%c%lld", i ? 'x' : ' ', (long long)values[i]);
}

/* Such as "f32 2x3 3x1": the type, sizes and strides. */
static words shape_of(const tensor *t) {
    words w = {""};
    if (t->type) words_add(&w, "%s", clgemm_type_name(t->type));
    add_list(&w, t->sizes, t->rank);
    add_list(&w, t->strides, t->rank);
    return w;
}

static words tensor_of(const clgemm_problem *problem, int role, bool whole) {
    tensor t = tensor_create(problem, (clgemm_role)role);
    words w = shape_of(&t);
    if (whole) {
        add_list(&w, t.block, t.rank);
        words_add(&w, " %zu %d", t.alignment, t.packed);
    }
    tensor_destroy(&t);
    return w;
}

/* All but the tensors, through the getters. */
static words settings_of(const clgemm_problem *problem) {
    clgemm_operation operation = CLGEMM_GEMM;
    clgemm_rounding rounding = CLGEMM_ROUND_NEAREST;
    double pair[2] = {0};
    unsigned math = 0;
    uint64_t seed = 0;
    int count = 0;
    ASSERT_OK(clgemm_problem_get_operation(problem, &operation));
    ASSERT_OK(clgemm_problem_get_scalars(problem, &pair[0], &pair[1]));
    ASSERT_OK(clgemm_problem_get_math(problem, &math));
    ASSERT_OK(clgemm_problem_get_rounding(problem, &rounding, &seed));
    ASSERT_OK(clgemm_problem_get_post_op_count(problem, &count));
    words w = {""};
    words_add(&w, "%d %a %a %u %d %llu", operation, pair[0], pair[1], math, rounding,
              (unsigned long long)seed);
    for (int i = 0; i < count; i++) {
        clgemm_post_op op = CLGEMM_RELU;
        ASSERT_OK(clgemm_problem_get_post_op(problem, i, &op, &pair[0], &pair[1]));
        words_add(&w, " %d %a %a", op, pair[0], pair[1]);
    }
    if (operation == CLGEMM_GEMM) {
        clgemm_post_op gate = CLGEMM_RELU;
        ASSERT_OK(clgemm_problem_get_gate(problem, &gate));
        words_add(&w, " %d", gate);
        return w;
    }
    int64_t lists[5][3] = {0};
    ASSERT_OK(clgemm_problem_get_convolution(problem, &count, lists[0], lists[1], lists[2],
                                             lists[3], lists[4]));
    for (int i = 0; i < LENGTH(lists); i++) add_list(&w, lists[i], count);
    return w;
}

static void expect_equal(const clgemm_problem *a, const clgemm_problem *b) {
    words parts[] = {settings_of(a), settings_of(b)};
    for (int role = 0; role < ROLES && strcmp(parts[0].text, parts[1].text) == 0; role++) {
        if (!clgemm_role_name((clgemm_role)role)) continue;
        parts[0] = tensor_of(a, role, true);
        parts[1] = tensor_of(b, role, true);
    }
    if (strcmp(parts[0].text, parts[1].text) == 0) return;
    words text = text_of(a);
    ck_abort_msg("%s: '%s' becomes '%s'", text.text, parts[0].text, parts[1].text);
}

static void expect_round_trip(clgemm_problem *problem) {
    words text = text_of(problem);
    clgemm_problem *again = parse(text.text);
    expect_equal(problem, again);
    clgemm_problem_destroy(again);
    clgemm_problem_destroy(problem);
}

#define GEMM "gemm m=2 n=3 k=4 "
#define CONV "conv batch=2 in=4 out=6 size=5x7 filter=3x2 "

static const struct {
    const char *text;
    int role;
    const char *shape;
} meanings[] = {
    {GEMM, CLGEMM_A, "f32 2x4 4x1"},
    {GEMM, CLGEMM_C, ""},
    {GEMM "trans=nt", CLGEMM_B, "f32 4x3 1x4"},
    {GEMM "trans=tn lda=9", CLGEMM_A, "f32 2x4 1x9"},
    {GEMM "order=col", CLGEMM_D, "f32 2x3 1x2"},
    {GEMM "order=col trans=tt", CLGEMM_A, "f32 2x4 4x1"},
    {GEMM "batch=5x6 b_batch=6", CLGEMM_B, "f32 1x6x4x3 0x12x3x1"},
    {GEMM "beta=1 type=f16 ldc=8", CLGEMM_C, "f16 2x3 8x1"},
    {GEMM "m=7", CLGEMM_D, "f32 7x3 3x1"},
    {GEMM "bias=row", CLGEMM_BIAS, "f32 2x1 1x0"},
    {GEMM "bias=col", CLGEMM_BIAS, "f32 1x3 0x1"},
    {GEMM "type=s8", CLGEMM_D, "s32 2x3 3x1"},
    {GEMM "type=e4m3", CLGEMM_D, "bf16 2x3 3x1"},
    {GEMM "b_type=u4 b_zero=3x1", CLGEMM_B_ZERO, "u4 2x3 3x1"},
    {GEMM "a_sums=yes", CLGEMM_A_SUMS, "f32 2x1 1x0"},
    {GEMM "type=s8 a_zero=row b_scale=col a_sums=yes", CLGEMM_A_SUMS, "s32 2x1 1x0"},
    {GEMM "type=s8 a_scale=row a_sums=yes", CLGEMM_A_SUMS, "f32 2x1 1x0"},
    {GEMM "b_type=u4 b_zero=col b_zero_type=f16 b_sums=yes", CLGEMM_B_SUMS, "f32 1x3 0x1"},
    {GEMM "post=relu,add:col post1_type=f16", CLGEMM_POST_OPERAND + 1, "f16 1x3 0x1"},
    {GEMM "row_ends=5", CLGEMM_B, "f32 5x4x3 12x3x1"},
    {GEMM "row_ends=5 gate=silu", CLGEMM_B, "f32 5x2x4x3 24x12x3x1"},
    {GEMM "batch=7 b_index=5", CLGEMM_B, "f32 5x4x3 12x3x1"},
    {GEMM "a_rows=9 k_order=yes", CLGEMM_A, "f32 9x4 4x1"},
    {GEMM "d_rows=9", CLGEMM_D, "f32 9x3 3x1"},
    {GEMM "b_type=u4 b_scale=2x1 b_min=2x1", CLGEMM_B_MIN, "f32 2x3 3x1"},
    {GEMM "k=512 trans=nt b_type=q4_k", CLGEMM_B, "q4_k 512x3 1x512"},
    {CONV, CLGEMM_D, "f32 2x6x3x6 108x18x6x1"},
    {CONV "layout=nhwc", CLGEMM_A, "f32 2x4x5x7 140x1x28x4"},
    {CONV "layout=nhwc groups=2", CLGEMM_B, "f32 6x2x3x2 12x1x4x2"},
    {CONV "filter_layout=hwio", CLGEMM_B, "f32 6x4x3x2 1x6x48x24"},
    {CONV "stride=2 pad=1 pad_end=0x3 dilation=1x2", CLGEMM_D, "f32 2x6x2x5 60x10x5x1"},
    {CONV "pass=data", CLGEMM_D, "f32 2x4x5x7 140x35x7x1"},
    {CONV "pass=weights", CLGEMM_D, "f32 6x4x3x2 24x6x2x1"},
    {CONV "b_scale=channel", CLGEMM_B_SCALE, "f32 6x1x1x1 1x0x0x0"},
};

START_TEST(words_mean_what_they_say) {
    clgemm_problem *problem = parse(meanings[_i].text);
    words shape = tensor_of(problem, meanings[_i].role, false);
    ck_assert_str_eq(shape.text, meanings[_i].shape);
    expect_round_trip(problem);
}
END_TEST

static const char *const spellings[] = {
    "GEMM M=2 N=3 K=4 Type=Float16 Alpha=5e-1",
    "\xEF\xBB\xBFgemm m=2 n=3 k=4 type=f16 alpha=.5\r\n",
    "  gemm\tk=4 n=3\nm=2 alpha=0.50 type=\"half\" # a comment"};

START_TEST(text_is_read_as_people_write_it) {
    clgemm_problem *problem = parse(spellings[_i]);
    words text = text_of(problem);
    ck_assert_str_eq(text.text, "gemm m=2 n=3 k=4 trans=nn type=f16 alpha=0.5");
    clgemm_problem_destroy(problem);
}
END_TEST

START_TEST(drawn_problems_come_back) {
    for (int i = 0; i < DRAWN_PROBLEMS; i++) expect_round_trip(parse(draw_problem(i).text));
}
END_TEST

/* The setters can say what the usual words cannot. */
START_TEST(a_problem_from_the_setters_comes_back) {
    clgemm_problem *p = NULL;
    ASSERT_OK(clgemm_problem_create(CLGEMM_GEMM, &p));
    ASSERT_OK(clgemm_problem_set_tensor(p, CLGEMM_A, CLGEMM_E4M3, 3, (int64_t[]){5, 2, 7},
                                        (int64_t[]){1, 0, 11}));
    ASSERT_OK(clgemm_problem_set_tensor(p, CLGEMM_B, CLGEMM_S4, 2, (int64_t[]){7, 3}, NULL));
    ASSERT_OK(clgemm_problem_set_tensor(p, CLGEMM_C, CLGEMM_F64, 0, NULL, NULL));
    ASSERT_OK(clgemm_problem_set_tensor(p, CLGEMM_D, CLGEMM_U8, 3, (int64_t[]){5, 2, 3},
                                        (int64_t[]){2, 40, 10}));
    ASSERT_OK(clgemm_problem_set_tensor(p, CLGEMM_B_SCALE, CLGEMM_BF16, 2, (int64_t[]){2, 3},
                                        (int64_t[]){1, 2}));
    ASSERT_OK(clgemm_problem_set_block(p, CLGEMM_B_SCALE, 2, (int64_t[]){5, 1}));
    ASSERT_OK(clgemm_problem_set_alignment(p, CLGEMM_D, 1));
    ASSERT_OK(clgemm_problem_set_packed(p, CLGEMM_B, true));
    ASSERT_OK(clgemm_problem_set_scalars(p, 1.0 / 3, 0));
    ASSERT_OK(clgemm_problem_set_math(p, CLGEMM_MATH_TF32 | CLGEMM_MATH_RELAXED));
    ASSERT_OK(clgemm_problem_set_rounding(p, CLGEMM_ROUND_STOCHASTIC, UINT64_MAX));
    ASSERT_OK(clgemm_problem_add_post_op(p, CLGEMM_CLIP, -1e-300, 1e300));
    expect_round_trip(p);
}
END_TEST

START_TEST(a_short_buffer_gets_the_start_and_the_whole_length) {
    clgemm_problem *problem = parse(GEMM);
    char text[] = "#########";
    size_t length = 0;
    ASSERT_OK(clgemm_problem_text(problem, text, 7, &length));
    ck_assert_mem_eq(text, "gemm m\0##", sizeof text);
    ck_assert_uint_eq(length, strlen(text_of(problem).text));
    clgemm_problem_destroy(problem);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("problem text");
    TCase *all = test_case(suite, "all");
    tcase_add_loop_test(all, words_mean_what_they_say, 0, LENGTH(meanings));
    tcase_add_loop_test(all, text_is_read_as_people_write_it, 0, LENGTH(spellings));
    tcase_add_test(all, drawn_problems_come_back);
    tcase_add_test(all, a_problem_from_the_setters_comes_back);
    tcase_add_test(all, a_short_buffer_gets_the_start_and_the_whole_length);
    return suite;
}
