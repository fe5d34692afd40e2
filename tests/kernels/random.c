/* Seeded combinations of shapes, layouts, types, quantisation, post-ops and recipes. */
#include "draw.h"
#include "topics.h"

enum { QUICK_TURNS = 3, TURNS = 30, ADJOINT_TURNS = 6 };

static void check_with_features(test_random *random, words problem) {
    draw_features(random, &problem);
    trial *t = trial_create("%s", problem.text);
    trial_check(t, draw_recipe(random, t).text);
    trial_destroy(t);
}

START_TEST(random_gemm) {
    test_random random = draw_start(_i);
    check_with_features(&random, draw_gemm(&random));
}
END_TEST

START_TEST(random_conv) {
    test_random random = draw_start(1000 + _i);
    check_with_features(&random, draw_conv(&random, NULL));
}
END_TEST

START_TEST(random_conv_with_channels_last) {
    static const char recipe[] = "entry=fma-32x32 channels=last";
    test_random random = draw_start(3000 + _i);
    for (bool is_checked = false; !is_checked;) {
        words problem = draw_conv(&random, NULL);
        draw_features(&random, &problem);
        trial *t = trial_create("%s", problem.text);
        is_checked = trial_accepts(t, recipe);
        if (is_checked) trial_check(t, recipe);
        trial_destroy(t);
    }
}
END_TEST

static double dot(const tensor *a, const tensor *b) {
    double sum = 0;
    ck_assert_uint_eq(a->count, b->count);
    for (size_t i = 0; i < a->count; i++) sum += a->values[i] * b->values[i];
    return sum;
}

static void fill_with_whole_numbers(test_random *random, tensor *t) {
    for (size_t i = 0; i < t->count; i++) t->values[i] = test_random_int(random, -20, 20);
}

/* <conv(x, w), dy> = <x, data(dy, w)> = <w, weights(x, dy)>, exactly for small whole numbers. */
START_TEST(the_passes_are_adjoint) {
    test_random random = draw_start(2000 + _i);
    words geometry = draw_conv(&random, "forward");
    trial *forward = trial_create("%s", geometry.text);
    trial *data = trial_create("%s pass=data", geometry.text);
    trial *weights = trial_create("%s pass=weights", geometry.text);
    tensor *x = &forward->of[CLGEMM_A];
    tensor *w = &forward->of[CLGEMM_B];
    tensor *dy = &data->of[CLGEMM_A];
    fill_with_whole_numbers(&random, x);
    fill_with_whole_numbers(&random, w);
    fill_with_whole_numbers(&random, dy);
    tensor_set(&data->of[CLGEMM_B], w->values);
    tensor_set(&weights->of[CLGEMM_A], x->values);
    tensor_set(&weights->of[CLGEMM_B], dy->values);
    trial_run(forward, NULL);
    trial_run(data, NULL);
    trial_run(weights, NULL);
    double sums[] = {dot(&forward->of[CLGEMM_D], dy), dot(&data->of[CLGEMM_D], x),
                     dot(&weights->of[CLGEMM_D], w)};
    ck_assert_msg(sums[0] == sums[1] && sums[0] == sums[2], "\"%s\" gives %.0f, %.0f and %.0f",
                  geometry.text, sums[0], sums[1], sums[2]);
    trial_destroy(forward);
    trial_destroy(data);
    trial_destroy(weights);
}
END_TEST

void add_random_tests(topic to) {
    topic_add(to, random_gemm, QUICK_TURNS, TURNS);
    topic_add(to, random_conv, QUICK_TURNS, TURNS);
    topic_add(to, random_conv_with_channels_last, 0, TURNS / 3);
    topic_add(to, the_passes_are_adjoint, 1, ADJOINT_TURNS);
}
