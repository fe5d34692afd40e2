/* The ways to divide tiles and k among work-groups. */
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
    } shapes[] = {{28, 28, 400, 4}, {60, 92, 136, 3}, {156, 220, 200, 2}, {28, 60, 72, 64}};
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

START_TEST(groups_of_scales_survive_a_split) {
    check_problem("gemm m=20 n=40 k=480 type=f16 b_type=u4 b_scale=48x1 b_zero=48x1",
                  TILED "split=4");
}
END_TEST

START_TEST(atomic_sums_add_c_and_bias_once) {
    static const char *const problems[] = {
        "gemm m=60 n=44 k=200 alpha=0.5 beta=2 bias=col math=atomic",
        "conv pass=weights batch=4 in=8 out=16 size=9x9 filter=3x3 beta=1 math=atomic",
        "conv pass=data in=8 out=64 size=9x9 filter=3x3 stride=2x1 beta=1 math=atomic"};
    trial *t = trial_create("%s", problems[_i]);
    t->in_place = true;
    trial_check(t, TILED "split=3 finish=atomic");
    ASSERT_CONTAINS(t->recipe, "finish=atomic");
    ck_assert_uint_eq(t->workspace_bytes, 0);
    trial_destroy(t);
}
END_TEST

START_TEST(atomic_sums_need_permission) {
    trial *t = trial_create("gemm m=60 n=44 k=200");
    ck_assert(trial_accepts(t, TILED "split=3 finish=step"));
    ck_assert(!trial_accepts(t, TILED "split=3 finish=atomic"));
    trial_destroy(t);
}
END_TEST

START_TEST(the_chosen_kernel_gives_the_same_bits_each_time) {
    static const char *const problems[] = {
        "gemm m=32 n=32 k=20000", "gemm m=520 n=520 k=1024 type=f16 d_type=f32",
        "conv pass=weights batch=16 in=16 out=16 size=14x14 filter=3x3 pad=1"};
    trial *t = trial_create("%s", problems[_i]);
    check_twice(t, NULL);
    trial_destroy(t);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("schedules");
    TCase *quick = test_case(suite, "first of each");
    tcase_add_loop_test(quick, an_order_visits_each_tile_once, 0, 1);
    tcase_add_loop_test(quick, a_split_sum_is_whole_and_the_same_each_time, 0, 1);
    tcase_add_test(quick, atomic_sums_need_permission);
    TCase *rest = slow_case(suite, "rest");
    tcase_add_loop_test(rest, an_order_visits_each_tile_once, 1, LENGTH(orders));
    tcase_add_loop_test(rest, a_split_sum_is_whole_and_the_same_each_time, 1, LENGTH(splits));
    tcase_add_test(rest, groups_of_scales_survive_a_split);
    tcase_add_loop_test(rest, atomic_sums_add_c_and_bias_once, 0, 3);
    tcase_add_loop_test(rest, the_chosen_kernel_gives_the_same_bits_each_time, 0, 3);
    return suite;
}
