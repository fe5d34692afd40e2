/* The ways to divide tiles and k among work-groups. */
#include "topics.h"
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>

#define TILED "entry=fma-32x32 "

static const char *const orders[] = {
    TILED "split=1 order=hilbert schedule=persistent", TILED "split=1 order=banded band=3",
    TILED "split=1 order=snake band=2", TILED "split=1 order=linear swap=yes pack=both"};

/* A tile that is left out stays NaN, and one that is done twice adds C twice. */
START_TEST(an_order_visits_each_tile_once) {
    static const int grids[][2] = {{1, 1}, {1, 7}, {7, 1},   {2, 2},
                                   {5, 3}, {4, 9}, {11, 13}, {8, 8}};
    for (int i = 0; i < LENGTH(grids); i++) {
        trial *t = trial_create("gemm m=%d n=%d k=8 batch=2 beta=1", 32 * grids[i][0] - 4,
                                32 * grids[i][1] - 4);
        t->in_place = true;
        trial_check(t, orders[_i]);
        trial_destroy(t);
    }
}
END_TEST

static const char *const splits[] = {
    TILED "schedule=grid finish=step", TILED "schedule=stream finish=step",
    TILED "schedule=persistent", "entry=fma-32x32-sliced schedule=stream"};

static void check_twice(trial *t, const char *recipe) {
    tensor *d = &t->of[CLGEMM_D];
    trial_check(t, recipe);
    double *first = test_alloc(d->count, sizeof *first);
    memcpy(first, d->values, d->count * sizeof *first);
    trial_run(t, recipe);
    trial_expect(t, first);
    free(first);
}

START_TEST(a_split_sum_is_whole_and_the_same_each_time) {
    static const struct {
        int m, n, k, split;
    } shapes[] = {{28, 28, 400, 4}, {60, 92, 136, 3},   {156, 220, 200, 2},
                  {28, 60, 72, 64}, {28, 28, 4400, 11}, {12, 20, 9000, 300}};
    for (int i = 0; i < LENGTH(shapes); i++) {
        char recipe[TEXT_BYTES];
        snprintf(recipe, sizeof recipe, "%s split=%d", splits[_i], shapes[i].split);
        trial *t = trial_create("gemm m=%d n=%d k=%d batch=3 alpha=0.5 beta=2 bias=col post=relu",
                                shapes[i].m, shapes[i].n, shapes[i].k);
        t->in_place = true;
        check_twice(t, recipe);
        ck_assert_msg(t->workspace_bytes > 0, "\"%s\" splits nothing", t->recipe);
        trial_destroy(t);
    }
}
END_TEST

static const char *const meeting[][2] = {{"type=f16", "entry=wgmma-128x96"},
                                         {"type=s8 d_type=s32", "entry=wgmma-64x64"}};

/* Parts in different launches cannot meet, so there the first gives up waiting. */
START_TEST(all_parts_reduce_as_the_last_would) {
    static const int parts[] = {2, 3, 7, 20};
    trial *t = trial_create("gemm m=150 n=104 k=2560 trans=nt beta=1 %s", meeting[_i][0]);
    t->in_place = true;
    ck_assert(!trial_accepts(t, TILED "split=3 finish=all"));
    const tensor *d = &t->of[CLGEMM_D];
    double *shared = test_alloc(d->count, sizeof *shared);
    for (int i = 0; i < LENGTH(parts) && trial_accepts(t, meeting[_i][1]); i++) {
        char recipe[TEXT_BYTES];
        snprintf(recipe, sizeof recipe, "%s split=%d finish=all", meeting[_i][1], parts[i]);
        check_twice(t, recipe);
        memcpy(shared, d->values, d->count * sizeof *shared);
        snprintf(recipe, sizeof recipe, "%s split=%d finish=all launches=3", meeting[_i][1],
                 parts[i]);
        trial_run(t, recipe);
        trial_expect(t, shared);
    }
    free(shared);
    trial_destroy(t);
}
END_TEST

START_TEST(groups_of_scales_survive_a_split) {
    check_problem("gemm m=20 n=40 k=480 type=f16 b_type=u4 b_scale=48x1 b_zero=48x1",
                  TILED "split=4");
}
END_TEST

/* PoCL 3.1's vectoriser lost the first column of the ragged tile when C's reads were clamped too.
 */
START_TEST(a_ragged_skinny_tile_reads_c) {
    check_problem("gemm m=20 n=96 k=99 trans=nt order=col beta=-0.5",
                  "entry=skinny-64x8 swap=yes split=1");
}
END_TEST

static const char *const atomic_problems[] = {
    "gemm m=60 n=44 k=200 alpha=0.5 beta=2 bias=col math=atomic",
    "conv pass=weights batch=4 in=8 out=16 size=9x9 filter=3x3 beta=1 math=atomic",
    "conv pass=data in=8 out=64 size=9x9 filter=3x3 stride=2x1 beta=1 math=atomic"};

START_TEST(atomic_sums_add_c_and_bias_once) {
    trial *t = trial_create("%s", atomic_problems[_i]);
    t->in_place = true;
    trial_check(t, TILED "split=3 finish=atomic");
    ASSERT_CONTAINS(t->recipe, "finish=atomic");
    ck_assert_uint_eq(t->workspace_bytes, 0);
    trial_destroy(t);
}
END_TEST

/* These outputs cannot take atomic additions, so the scatter goes through an f32 temporary. */
static const char *const finished_later[] = {
    "type=f16 layout=nhwc alpha=0.5 beta=2 bias=channel post=relu,add",
    "d_type=s8 d_scale=channel d_zero=scalar d_strides=800x100x10x1"};

START_TEST(a_scatter_finishes_its_results_once) {
    trial *t = trial_create(
        "conv pass=data batch=2 in=8 out=64 size=9x9 filter=3x3 stride=2 pad=1 math=atomic %s",
        finished_later[_i]);
    t->in_place = t->beta != 0;
    trial_check(t, TILED "finish=atomic");
    ck_assert_int_eq(t->launches, 3);
    ck_assert_uint_ge(t->workspace_bytes, sizeof(float) * 2 * 8 * 9 * 9);
    trial_destroy(t);
}
END_TEST

/* Without permission; then two sums that are promised more bits than D's f32 would leave a part. */
static const char *const never_atomic[] = {"", "math=atomic type=s8 d_type=f32",
                                           "math=atomic a_type=u8 b_type=s4 d_type=f32"};

START_TEST(atomic_sums_are_refused) {
    trial *t = trial_create("gemm m=60 n=44 k=200 %s", never_atomic[_i]);
    ck_assert(trial_accepts(t, TILED "split=3 finish=step"));
    ck_assert(!trial_accepts(t, TILED "split=3 finish=atomic"));
    trial_destroy(t);
}
END_TEST

static const char *const deep_problems[] = {
    "gemm m=32 n=32 k=20000", "gemm m=520 n=520 k=1024 type=f16 d_type=f32",
    "conv pass=weights batch=16 in=16 out=16 size=14x14 filter=3x3 pad=1"};

START_TEST(the_chosen_kernel_gives_the_same_bits_each_time) {
    trial *t = trial_create("%s", deep_problems[_i]);
    check_twice(t, NULL);
    trial_destroy(t);
}
END_TEST

static const struct {
    const char *recipe, *words;
} cut[] = {{TILED "split=1 schedule=persistent resident=1", "a_sums=yes b_sums=yes"},
           {TILED "split=1 schedule=grid", ""},
           {TILED "split=3 schedule=grid", "a_sums=yes"},
           {TILED "split=4 schedule=stream", ""},
           {"entry=plain", "b_sums=yes"},
           {"split=1", ""}};

START_TEST(a_product_in_several_launches_gives_the_same_bits) {
    trial *t = trial_create("gemm m=156 n=220 k=200 batch=4 beta=1 %s", cut[_i].words);
    t->in_place = true; // so a tile that is done twice shows
    trial_run(t, cut[_i].recipe);
    const tensor *d = &t->of[CLGEMM_D];
    double *whole = test_alloc(d->count, sizeof *whole);
    memcpy(whole, d->values, d->count * sizeof *whole);
    int launches = t->launches;
    char recipe[TEXT_BYTES];
    snprintf(recipe, sizeof recipe, "%s launches=3", cut[_i].recipe);
    trial_check(t, recipe);
    trial_expect(t, whole);
    ck_assert_int_gt(t->launches, launches);
    free(whole);
    trial_destroy(t);
}
END_TEST

void add_schedule_tests(topic to) {
    topic_add(to, an_order_visits_each_tile_once, 1, LENGTH(orders));
    topic_add(to, a_split_sum_is_whole_and_the_same_each_time, 1, LENGTH(splits));
    topic_add(to, a_product_in_several_launches_gives_the_same_bits, 1, LENGTH(cut));
    topic_add(to, all_parts_reduce_as_the_last_would, 1, LENGTH(meeting));
    topic_add(to, groups_of_scales_survive_a_split, 0, 1);
    topic_add(to, a_ragged_skinny_tile_reads_c, 0, 1);
    topic_add(to, atomic_sums_add_c_and_bias_once, 0, LENGTH(atomic_problems));
    topic_add(to, a_scatter_finishes_its_results_once, 0, LENGTH(finished_later));
    topic_add(to, atomic_sums_are_refused, LENGTH(never_atomic), LENGTH(never_atomic));
    topic_add(to, the_chosen_kernel_gives_the_same_bits_each_time, 0, LENGTH(deep_problems));
}
