/* Random combinations of features must compile, on random entries of devices that are not there.
 * Clang only parses them and checks their types, which is quick enough for hundreds. */
#include "offline.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TURNS = 60 };

/* Intel's built-in functions are declared by its own compiler alone. */
static const struct {
    const char *profile, *target, *processor;
} devices[] = {{"nvidia-h100", "nvptx64-nvidia-nvcl", "-march=sm_90"},
               {"nvidia-h100", "nvptx64-nvidia-nvcl", "-march=sm_90"},
               {"nvidia-rtx4090", "nvptx64-nvidia-nvcl", "-march=sm_89"},
               {"nvidia-t4", "nvptx64-nvidia-nvcl", "-march=sm_75"},
               {"amd-gfx90a", "amdgcn-amd-amdhsa", "-mcpu=gfx90a"},
               {"amd-gfx1100", "amdgcn-amd-amdhsa", "-mcpu=gfx1100"}};

static bool compiles(int device, const char *source) {
    FILE *file = tmpfile();
    ck_assert_ptr_nonnull(file);
    fputs(source, file);
    rewind(file);
    pid_t child = fork();
    if (child == 0) {
        dup2(fileno(file), STDIN_FILENO);
        execl(CLANG, CLANG, "-x", "cl", "-cl-std=CL1.2", "-fsyntax-only", "-w", "-nogpulib",
              "-ferror-limit=3", "-target", devices[device].target, devices[device].processor, "-",
              NULL);
        _exit(EXIT_FAILURE);
    }
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    fclose(file);
    return status == 0;
}

static words draw_entry(const clgemm_context *context, const char *problem, int turn) {
    static const char *const twists[] = {
        "", "", "split=2", "split=2 finish=last", "feed=registers", "pack=both", "swap=yes"};
    test_random random = draw_start(turn);
    clgemm_ranking *ranking = rank(context, problem, RANDOM_ITEM(&random, twists), SIZE_MAX);
    int accepted = 0;
    while (accepted < clgemm_ranking_count(ranking) && !clgemm_ranking_rejection(ranking, accepted))
        accepted++;
    words recipe = {""};
    if (accepted)
        words_add(&recipe, "%s",
                  clgemm_ranking_recipe(ranking, test_random_int(&random, 0, accepted - 1)));
    clgemm_ranking_destroy(ranking);
    return recipe;
}

START_TEST(a_drawn_kernel_compiles) {
    int device = _i / TURNS;
    clgemm_context *context = open_profile(devices[device].profile, "");
    words problem = draw_problem(_i);
    words recipe = draw_entry(context, problem.text, _i);
    char *source = source_of(context, problem.text, recipe.text);
    ck_assert_msg(compiles(device, source), "\"%s\" with \"%s\" does not compile for %s",
                  problem.text, recipe.text, devices[device].profile);
    free(source);
    clgemm_context_destroy(context);
}
END_TEST

START_TEST(the_compiler_can_say_no) {
    ck_assert(!compiles(0, "kernel void f(global int *p) { *p = meant_to_fail; }\n"));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("syntax");
    TCase *all = test_case(suite, "all");
    tcase_add_loop_test(all, a_drawn_kernel_compiles, 0, LENGTH(devices) * TURNS);
    tcase_add_test(all, the_compiler_can_say_no);
    return suite;
}
