/* The library against oneDNN. So is the reference of the other tests, which lets them stand on an
 * outside oracle even where oneDNN is not installed. */
#include "kernels/draw.h"
#include "kernels/reference.h"
#include "kernels/topics.h"
#include "oracle.h"

#include <math.h>

#define GEMM "gemm m=37 n=45 k=83 "
#define CONV "conv batch=2 in=8 out=12 size=9x10 filter=3x2 pad=1x2 pad_end=2x0 "
#define INT8 "a_type=u8 b_type=s8 a_scale=tensor a_zero=tensor alpha=0.001 "

enum { QUICK_PROBLEMS = 5, GEOMETRIES = 24, GEOMETRIES_ON_THE_HOST = 600 };

static const char *const problems[] = {
    GEMM "alpha=0.5 beta=2 bias=col post=leaky_relu:0.2,mul:row,gelu,sub:full,silu,linear:2:-1",
    GEMM INT8 "b_scale=col b_zero=tensor bias=col d_type=s8 d_scale=tensor d_zero=tensor",
    CONV INT8 "b_scale=channel groups=2 stride=2x1 layout=nhwc bias=channel post=relu d_type=u8",
    CONV "pass=data stride=1x2 dilation=2x1 groups=2",
    CONV "pass=weights stride=2 dilation=1x3 b_sums=yes",

    GEMM "post=gelu_tanh,div:col,clip:-1:2",
    GEMM "post=hard_swish,min:full,add:scalar",
    GEMM "post=max:row,mul:scalar",
    GEMM "alpha=0.3 post=tanh,sigmoid",
    GEMM "type=bf16 trans=tn batch=2x3 a_batch=2x1 b_batch=3 bias=full post=relu",
    GEMM "type=f16 order=col bias=row beta=-1",
    GEMM "type=s8",
    GEMM "a_type=u8 b_type=s8 a_zero=tensor b_zero=tensor d_zero=tensor trans=nt",
    GEMM INT8 "b_type=s4 b_scale=tensor d_type=f32 post=gelu",
    GEMM INT8 "b_scale=col d_type=u8 alpha=0.02 post=add:full d_zero=tensor",
    CONV "beta=1 bias=channel post=add:full,hard_swish",
    CONV "type=bf16 layout=nhwc post=prelu:channel",
    CONV "a_type=u8 b_type=s8 a_zero=tensor pad=4 dilation=2",
    CONV INT8 "in=12 groups=12 b_scale=channel d_type=s8 d_scale=tensor d_zero=tensor",
    "conv in=2 out=4 groups=2 size=1x1 filter=1x1",
};

/* On processors without VNNI, oneDNN saturates pairs of products unless weights have 7 bits. */
static trial *create(const char *text) {
    trial *t = trial_create("%s", text);
    tensor *b = &t->of[CLGEMM_B];
    for (size_t i = 0; b->type == CLGEMM_S8 && i < b->count; i++)
        b->values[i] = trunc(b->values[i] / 2);
    return t;
}

static trial *ask_onednn(const char *text) {
    trial *t = create(text);
    oracle_run(t);
    reference_require(t, CLGEMM_D, t->of[CLGEMM_D].values, "oneDNN");
    if (t->of[CLGEMM_B_SUMS].type)
        reference_require(t, CLGEMM_B_SUMS, t->of[CLGEMM_B_SUMS].values, "oneDNN");
    return t;
}

/* Two right answers may fall on either side of a rounding boundary, but only a few do. */
static void expect_alike(const trial *ours, const trial *theirs, clgemm_role role) {
    const tensor *found = &ours->of[role];
    const double *expected = theirs->of[role].values;
    double largest = 0;
    for (size_t i = 0; i < found->count; i++) largest = fmax(largest, fabs(expected[i]));
    double tolerance = is_integer(found->type) ? 0 : 1e-5 * largest;
    size_t unlike = 0;
    for (size_t i = 0; i < found->count; i++)
        unlike += !(fabs(found->values[i] - expected[i]) <= tolerance);
    size_t allowed = clgemm_type_bits(found->type) < 32 ? found->count / 200 : 0;
    ck_assert_msg(unlike <= allowed, "\"%s\" with \"%s\": %zu of %zu in %s differ from oneDNN's",
                  ours->text, ours->recipe, unlike, found->count, clgemm_role_name(role));
}

static void compare(const char *text) {
    trial *theirs = ask_onednn(text);
    trial *ours = create(text);
    trial_check(ours, NULL);
    expect_alike(ours, theirs, CLGEMM_D);
    expect_alike(ours, theirs, CLGEMM_B_SUMS);
    trial_destroy(ours);
    trial_destroy(theirs);
}

static words draw_pass(int turn) {
    static const char *const passes[] = {"forward bias=channel", "data", "weights b_sums=yes"};
    test_random random = draw_start(3000 + turn);
    return draw_conv(&random, passes[turn % LENGTH(passes)]);
}

START_TEST(features_agree) { compare(problems[_i]); }
END_TEST

START_TEST(random_geometry_agrees) { compare(draw_pass(_i).text); }
END_TEST

START_TEST(the_reference_agrees) {
    for (int i = 0; i < LENGTH(problems); i++) trial_destroy(ask_onednn(problems[i]));
    for (int i = 0; i < GEOMETRIES_ON_THE_HOST; i++) trial_destroy(ask_onednn(draw_pass(i).text));
}
END_TEST

Suite *test_suite(void) {
    topic to = {suite_create("oneDNN"), "onednn"};
    topic_add(to, the_reference_agrees, 1, 1);
    topic_add(to, features_agree, QUICK_PROBLEMS, LENGTH(problems));
    topic_add(to, random_geometry_agrees, 0, GEOMETRIES);
    return to.suite;
}
