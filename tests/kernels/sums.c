/* The sums of A's rows and B's columns, which the product's kernel works out as well. */
#include "entries.h"
#include "topics.h"
#include "trial.h"

#include <stdio.h>

#define BOTH " a_sums=yes b_sums=yes"

START_TEST(they_cost_no_launch) {
    const entry *e = entry_at(_i);
    char recipe[TEXT_BYTES];
    snprintf(recipe, sizeof recipe, "%s pack=none", e->whole);
    trial *t = e->takes_gemm
                   ? trial_create("gemm m=%d n=%d k=%d beta=2 trans=%s %s" BOTH, e->m + 16,
                                  e->n + 32, (2 * e->k + 15) / 16 * 16 + e->k_unit,
                                  e->needs_nt || _i % 2 ? "nt" : "tn", e->types)
                   : trial_create("conv pass=weights batch=2 in=40 out=40 groups=40 "
                                  "size=9x8 filter=3x3 layout=nhwc b_sums=yes %s",
                                  e->types);
    if (trial_accepts(t, recipe)) {
        trial_check(t, recipe);
        ck_assert_int_eq(t->launches, 1);
    } else {
        ck_assert_msg(!e->takes_gemm && !strstr(e->pass, "weights"), "%s takes no sums", recipe);
    }
    trial_destroy(t);
}
END_TEST

static const char *const deep_problems[] = {
    "gemm m=20 n=24 k=9000 beta=2 trans=nt" BOTH,
    "gemm m=24 n=16 k=8200 trans=tn batch=3 b_batch=1 a_type=u8 b_type=s8 a_zero=row" BOTH,
    "conv pass=weights batch=16 in=4 out=8 size=24x24 filter=3x3 layout=nhwc b_sums=yes"};

/* Few rows would leave most work-groups idle, so the joining launch adds up their parts too. */
START_TEST(a_split_sum_shares_them_out) {
    trial *t = trial_create("%s", deep_problems[_i]);
    trial_check(t, "entry=fma-32x32 split=16 finish=step pack=none");
    ck_assert_int_eq(t->launches, 2);
    trial_destroy(t);
}
END_TEST

static const char *const problems[] = {
    "gemm m=5 n=0 k=70 a_sums=yes",
    "gemm m=0 n=9 k=70 batch=2 b_sums=yes",
    "gemm m=5 n=9 k=0" BOTH,
    "gemm m=33 n=17 k=70 batch=2x3 a_batch=2x1 b_batch=1x3" BOTH,
    "gemm m=33 n=17 k=70 batch=2x3 a_batch=1x3 b_batch=1x1 trans=tt" BOTH,
    "gemm m=32 n=48 k=128 type=f16 b_type=u4 b_scale=32x1 b_zero=32x1 trans=nt" BOTH,
    "gemm m=32 n=48 k=128 a_type=s4 b_type=u4 d_type=s32 trans=tn" BOTH,
    "gemm m=32 n=48 k=128 math=bf16 alpha=0" BOTH,
    "gemm m=9 n=7 k=33 type=s8 a_sums_type=f64 b_sums_type=f32" BOTH,
    "gemm m=9 n=7 k=33 a_sums_type=f64 b_sums_type=bf16" BOTH,
    "gemm m=3 n=2000 k=40 type=f64" BOTH};

START_TEST(every_layout_and_type_has_them) { check_problem(problems[_i], NULL); }
END_TEST

void add_sums_tests(topic to) {
    topic_add(to, they_cost_no_launch, 0, entry_count());
    topic_add(to, a_split_sum_shares_them_out, 1, LENGTH(deep_problems));
    topic_add(to, every_layout_and_type_has_them, 3, LENGTH(problems));
}
