/* Grouped and indexed products, gates, and batches that share an input. */
#include "entries.h"
#include "topics.h"

#include <stdio.h>

static const char *const problems[] = {
    "m=90 n=40 k=256 row_ends=5 a_rows=31 d_rows=99 gate=silu trans=nt b_type=q4_k bias=col "
    "bias_shape=5x2x1x40",
    "m=1 n=72 k=96 batch=3x4 a_batch=3x1 b_index=5 trans=nt bias=col bias_shape=1x5x1x72 "
    "b_index_strides=9x2x0x0",
    "m=300 n=72 k=80 row_ends=3 type=f16 post=add:full,relu",
    "m=7 n=40 k=64 row_ends=37 trans=nt type=bf16 row_ends_strides=3x0x0",
    "m=150 n=36 k=44 row_ends=4 trans=tn order=col beta=0.5",
    "m=70 n=48 k=128 row_ends=4 trans=nt type=f16 b_type=u4 b_scale=1x32x1 b_zero=1x32x1",
    "m=70 n=48 k=256 row_ends=4 a_rows=20 trans=nt type=e4m3 a_scale=1x128 b_scale=1x128x16 "
    "d_type=f32",
    "m=50 n=33 k=64 row_ends=3 d_rows=50 type=u8 a_zero=row b_zero=tensor b_zero_type=s32 "
    "d_type=s32",
    "m=19 n=40 k=64 batch=5 b_index=3 type=f16 b_type=s4 b_scale=1x64x1 gate=gelu_tanh",
    "m=9 n=8 k=64 row_ends=1 gate=silu",
    "m=45 n=40 k=52 a_rows=200 trans=tn batch=2 type=f64",
    "m=45 n=40 k=64 d_rows=30 post=mul:row d_type=s4 d_scale=row",
    "m=45 n=40 k=128 k_order=yes trans=nt type=f16 b_type=u4 b_scale=32x1 a_scale=row",
    "m=1 n=130 k=96 k_order=yes",
    "m=130 n=70 k=96 gate=gelu trans=nt type=f16 b_strides=96x1x192 post=add:full",
    "m=3 n=70 k=96 gate=silu batch=2 type=s8 a_scale=row b_scale=1x1x96x1 d_type=f32 alpha=0.001",
    "m=5 n=20 k=4200 gate=relu trans=nt",
    "m=5 n=20 k=0 row_ends=2 gate=sigmoid bias=col",
    "m=9 n=16 k=32 row_ends=1 a_rows=1"};

START_TEST(the_chosen_kernel_follows_the_indices) {
    trial *t = trial_create("gemm %s", problems[_i]);
    t->workspace_limit = 0;
    trial_check(t, NULL);
    ck_assert_int_eq(t->launches, 1);
    trial_destroy(t);
}
END_TEST

/* Each entry takes one of the problems in each orientation, and they all start from another. */
START_TEST(each_entry_follows_the_indices) {
    const entry *e = entry_at(_i);
    int ran = 0;
    for (int turn = 0; e->takes_gemm && ran < 2 && turn < 2 * LENGTH(problems); turn++) {
        char recipe[TEXT_BYTES];
        snprintf(recipe, sizeof recipe, "%s swap=%s", e->recipe,
                 (ran + turn / LENGTH(problems)) % 2 ? "yes" : "no");
        trial *t = trial_create("gemm %s", problems[(2 * _i + turn) % LENGTH(problems)]);
        if (trial_accepts(t, recipe)) {
            trial_check(t, recipe);
            ran++;
        }
        trial_destroy(t);
    }
    if (!e->takes_gemm || ran > 0) return;
    trial *t = trial_create("gemm m=70 n=48 k=%d row_ends=3 gate=silu trans=nt %s", 4 * e->k_unit,
                            e->types);
    trial_check(t, e->recipe);
    trial_destroy(t);
}
END_TEST

START_TEST(a_copy_gathers_for_the_product) {
    static const char *const cases[][2] = {
        {"m=70 n=40 k=64 a_rows=33 row_ends=3 type=f16", "convert=both"},
        {"m=70 n=40 k=64 k_order=yes", "pack=a swap=no"},
        {"m=70 n=600 k=64 row_ends=3 gate=silu b_type=q8_0 trans=nt", "convert=b pieces=2x3"}};
    char recipe[TEXT_BYTES];
    snprintf(recipe, sizeof recipe, "entry=fma-32x32 %s", cases[_i][1]);
    trial *t = trial_create("gemm %s", cases[_i][0]);
    trial_check(t, recipe);
    ck_assert_int_gt(t->launches, 1);
    trial_destroy(t);
}
END_TEST

/* Groups start at any row, so a vector along the rows would be misaligned. A CPU forgives that, but
 * a GPU faults or reads other rows. */
START_TEST(grouped_rows_are_never_packed_along_their_length) {
    const bool swaps = _i % 2;
    char recipe[TEXT_BYTES];
    trial *t =
        trial_create("gemm m=70 n=40 k=24 row_ends=5 trans=%s type=bf16", _i / 2 ? "tn" : "nt");
    for (int packs_rows = 0; packs_rows < 2; packs_rows++) {
        snprintf(recipe, sizeof recipe, "entry=fma-32x32 swap=%s pack=%s", swaps ? "yes" : "no",
                 packs_rows == swaps ? "b" : "a");
        ck_assert_int_eq(trial_accepts(t, recipe), !packs_rows);
        if (!packs_rows) trial_check(t, recipe);
    }
    trial_destroy(t);
}
END_TEST

/* Empty groups at both ends and between, a group of more than one band, and rows left over. */
START_TEST(persistent_work_groups_walk_through_the_groups) {
    static const double ends[] = {0, 0, 1, 33, 33, 33, 650, 682, 700, 700};
    char recipe[TEXT_BYTES];
    snprintf(recipe, sizeof recipe, "entry=fma-32x32 schedule=persistent swap=%s",
             _i % 2 ? "yes" : "no");
    trial *t = trial_create("gemm m=710 n=1500 k=8 row_ends=10 %s", _i / 2 ? "gate=silu" : "");
    tensor_set(&t->of[CLGEMM_ROW_ENDS], ends);
    trial_check(t, recipe);
    trial_destroy(t);
}
END_TEST

/* The values are unspecified, but the guard zones must stay as they are. */
START_TEST(ends_in_any_order_stay_inside_the_tensors) {
    static const double ends[] = {60, -5, INT32_MAX, 3, INT32_MIN, 41};
    static const char *const recipes[] = {NULL, "entry=fma-32x32",
                                          "entry=fma-32x32 schedule=persistent"};
    trial *t = trial_create("gemm m=50 n=33 k=20 row_ends=6");
    tensor_set(&t->of[CLGEMM_ROW_ENDS], ends);
    trial_run(t, recipes[_i]);
    tensor_fill(&t->of[CLGEMM_ROW_ENDS], -1);
    trial_check(t, recipes[_i]);
    trial_destroy(t);
}
END_TEST

/* Four query heads share each matrix of keys. */
static const char *const sharing[] = {
    "m=1 n=50 k=32 batch=2x3x4 b_batch=2x3x1 trans=nt",
    "m=3 n=50 k=32 batch=2x3x4 b_batch=2x3x1 a_strides=1152x128x32x384x1 a_scale=row bias=col",
    "m=50 n=2 k=32 batch=3x4 a_batch=3x1 post=add:full a_sums=yes b_sums=yes",
    "m=2 n=9 k=64 batch=4x3 b_batch=1x3 b_type=u4 b_scale=1x1x32x1 beta=1"};

START_TEST(products_that_share_an_input_are_folded) {
    trial *t = trial_create("gemm %s", sharing[_i]);
    trial_check(t, NULL);
    trial_check(t, "entry=fma-32x32");
    trial_destroy(t);
}
END_TEST

void add_expert_tests(topic to) {
    topic_add(to, the_chosen_kernel_follows_the_indices, 2, LENGTH(problems));
    topic_add(to, each_entry_follows_the_indices, 0, entry_count());
    topic_add(to, a_copy_gathers_for_the_product, 0, 3);
    topic_add(to, grouped_rows_are_never_packed_along_their_length, 1, 4);
    topic_add(to, persistent_work_groups_walk_through_the_groups, 1, 4);
    topic_add(to, ends_in_any_order_stay_inside_the_tensors, 0, 3);
    topic_add(to, products_that_share_an_input_are_folded, 0, LENGTH(sharing));
}
