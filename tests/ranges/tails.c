// Ordinary plans whose lines have aligned pitches and any length.
#include "tails.h"

#include "kernels/trial.h"
#include "support/device.h"

#include <stdio.h>
#include <stdlib.h>

enum { SOURCE_BYTES = 1 << 18, FIRST = 65, VECTOR = 8 };

static const struct {
    const char *text, *recipe;
} padded[] = {
    {"trans=nn type=f16 bias=col post=add", "entry=fma-32x32 pack=none"},
    {"trans=nt type=f32 d_type=s8 beta=1", "loop=skinny mma=fma"},
    {"trans=nt type=bf16 bias=col", NULL},
    {"trans=tt type=f64 beta=1", "entry=fma-32x32 pack=none split=2"},
    {"trans=tn type=f16 d_type=f32", "loop=blocked pack=none"},
    {"trans=nt type=f16 post=mul", "loop=blocked pack=none"},
    {"trans=tn type=bf16", "loop=skinny mma=fma swap=no"},
};
enum { SAMPLED = 1 };

// Each line ends within a vector, at each place in turn, and poison follows it.
START_TEST(a_short_last_vector_is_read_and_written_rightly) {
    for (int length = FIRST; length < FIRST + VECTOR - 1; length++) {
        trial *t = trial_create("gemm m=%d n=%d k=%d lda=96 ldb=96 ldd=96 %s", length,
                                length - VECTOR, length + VECTOR, padded[_i].text);
        trial_check(t, padded[_i].recipe);
        trial_destroy(t);
    }
}

static int count_sources(clgemm_context *context, const char *recipe, const char *text, char size) {
    static char sources[VECTOR][SOURCE_BYTES];
    clgemm_options *options = test_options(recipe);
    int count = 0;
    for (int length = FIRST; length < FIRST + VECTOR; length++) {
        char whole[TEXT_BYTES];
        snprintf(whole, sizeof whole, "gemm m=80 n=80 k=80 lda=96 ldb=96 ldd=96 %s %c=%d", text,
                 size, length);
        clgemm_problem *problem = NULL;
        ASSERT_OK(clgemm_problem_parse(whole, &problem));
        ASSERT_OK(clgemm_source(context, problem, options, sources[count], SOURCE_BYTES, NULL));
        clgemm_problem_destroy(problem);
        int first = 0; // the first line is the recipe
        while (strcmp(strchr(sources[first], '\n'), strchr(sources[count], '\n')) != 0) first++;
        count += first == count;
    }
    clgemm_options_destroy(options);
    return count;
}

START_TEST(on_a_cpu_all_lengths_share_a_program) {
    const clgemm_context *context = test_device_get()->context;
    char profile[4096];
    ASSERT_OK(clgemm_context_profile(context, profile, sizeof profile, NULL));
    int most = strstr(profile, "kind=cpu") ? 1 : 2;
    const char *recipe =
        most == 1 ? "entry=cpu-panels swap=no split=1" : "entry=fma-32x32 pack=none split=1";
    for (const char *size = "mnk"; *size; size++)
        ck_assert_int_le(
            count_sources(test_device_get()->context, recipe, "type=f16 bias=col beta=1", *size),
            most);
}

// Lengths of whole vectors keep a program without the test for a short one.
START_TEST(on_a_gpu_they_share_two) {
    static const char *const cases[][2] = {{"nvidia-h100", "loop=specialised"},
                                           {"nvidia-a100", "loop=staged mma=mma_sync"},
                                           {"amd-gfx1100", "loop=staged mma=fma"},
                                           {"adreno-650", "loop=blocked"}};
    for (int i = 0; i < LENGTH(cases); i++) {
        clgemm_context *context = NULL;
        ASSERT_OK(clgemm_context_create_offline(cases[i][0], NULL, &context));
        char recipe[TEXT_BYTES];
        snprintf(recipe, sizeof recipe, "%s pack=none split=1", cases[i][1]);
        for (const char *size = "nk"; *size; size++)
            ck_assert_msg(count_sources(context, recipe, "type=f16 bias=col", *size) <= 2, "%s, %c",
                          cases[i][0], *size);
        clgemm_context_destroy(context);
    }
}

START_TEST(a_single_row_shares_the_program_of_several) {
    static char sources[2][SOURCE_BYTES];
    clgemm_context *context = NULL;
    ASSERT_OK(clgemm_context_create_offline("nvidia-h100", NULL, &context));
    clgemm_options *options = test_options("entry=stream-16x8 swap=yes split=1");
    for (int m = 1; m <= 2; m++) {
        char text[TEXT_BYTES];
        snprintf(text, sizeof text, "gemm m=%d n=4096 k=4096 trans=nt type=f16", m);
        clgemm_problem *problem = NULL;
        ASSERT_OK(clgemm_problem_parse(text, &problem));
        ASSERT_OK(clgemm_source(context, problem, options, sources[m - 1], SOURCE_BYTES, NULL));
        clgemm_problem_destroy(problem);
    }
    ck_assert(strcmp(strchr(sources[0], '\n'), strchr(sources[1], '\n')) == 0);
    clgemm_options_destroy(options);
    clgemm_context_destroy(context);
}

void add_tail_tests(TCase *sample, TCase *more) {
    tcase_add_loop_test(sample, a_short_last_vector_is_read_and_written_rightly, 0, SAMPLED);
    tcase_add_test(sample, on_a_cpu_all_lengths_share_a_program);
    tcase_add_test(sample, on_a_gpu_they_share_two);
    tcase_add_test(sample, a_single_row_shares_the_program_of_several);
    tcase_add_loop_test(more, a_short_last_vector_is_read_and_written_rightly, SAMPLED,
                        LENGTH(padded));
}
