// What a driver failed to build or launch, or died of, is remembered, but not for ever.
#include "product.h"
#include "runtime/cache/disk_cache.h"
#include "spy.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const shapes[] = {"gemm m=2 n=64 k=64", "gemm m=2 n=64 k=128"};
static const char unsplit[] = "split=1 pack=none";

static path folder;

static void begin(void) { folder = scratch_create(); }
static void end(void) { scratch_remove(&folder); }

// Plans in a new context. Its fallback must have `words`; NULL expects none.
static void expect_plan(const char *shape, long sources, const char *words) {
    clgemm_context *context = context_with_fallback(unsplit, folder.text);
    clgemm_plan *plan = NULL;
    spy.sources = 0;
    ASSERT_OK(plan_of(context, shape, &plan));
    ck_assert_int_eq(spy.sources, sources);
    ck_assert_int_eq(clgemm_plan_fallback(plan) != NULL, words != NULL);
    if (words) ASSERT_CONTAINS(clgemm_plan_fallback(plan), words);
    clgemm_plan_destroy(plan);
    clgemm_context_destroy(context);
}

static cg_hash key_in(const char *name) {
    char high[17];
    snprintf(high, sizeof high, "%.16s", name);
    return (cg_hash){.high = strtoull(high, NULL, 16), .low = strtoull(name + 16, NULL, 16)};
}

// Moves every setback in the cache into the past.
static void let_pass(int64_t minutes) {
    cg_disk disk = {.limit = 1 << 30};
    cg_text_add(&disk.folder, folder.text);
    cg_file_info *files = NULL;
    size_t count = 0;
    ASSERT_OK(cg_disk_list(&disk, &files, &count));
    for (size_t i = 0; i < count; i++) {
        cg_disk_entry entry = {0};
        ck_assert(cg_disk_read(&disk, files[i].name, &entry));
        entry.note.record.when -= minutes * 60 * 1000000000;
        cg_disk_store(&disk, key_in(files[i].name), &entry);
        cg_text_free(&entry.binary);
    }
    free(files);
    cg_text_free(&disk.folder);
}

START_TEST(a_shortage_is_remembered_for_a_while) {
    *(_i ? &spy.launch_code : &spy.build_code) = CL_OUT_OF_RESOURCES;
    expect_plan(shapes[0], 2, "(-5)");
    expect_plan(shapes[1], 0, "(-5)");
    let_pass(11);
    *(_i ? &spy.launch_code : &spy.build_code) = CL_OUT_OF_RESOURCES;
    expect_plan(shapes[0], 1, "(-5)");
    let_pass(11);
    expect_plan(shapes[0], 0, "(-5)");
    let_pass(50);
    expect_plan(shapes[0], 1, NULL);
}

START_TEST(a_context_without_a_cache_remembers_too) {
    clgemm_context *context = context_with_fallback(unsplit, "");
    spy.sources = 0;
    spy.launch_code = CL_OUT_OF_RESOURCES;
    for (int i = 0; i < LENGTH(shapes); i++) ASSERT_OK(plan_of(context, shapes[i], NULL));
    ck_assert_int_eq(spy.sources, 2);
    clgemm_context_destroy(context);
}

START_TEST(the_only_kernel_is_tried_again_after_a_shortage_but_not_after_a_refusal) {
    bool is_shortage = _i;
    clgemm_context *context = context_with_fallback(PLAIN, folder.text);
    spy.sources = 0;
    spy.launch_code = is_shortage ? CL_OUT_OF_RESOURCES : CL_INVALID_WORK_GROUP_SIZE;
    ck_assert_int_ne(plan_of(context, shapes[0], NULL), CLGEMM_SUCCESS);
    ck_assert_int_eq(spy.sources, 1);
    clgemm_context_destroy(context);
    context = context_with_fallback(PLAIN, folder.text);
    ck_assert_int_eq(plan_of(context, shapes[1], NULL),
                     is_shortage ? CLGEMM_SUCCESS : CLGEMM_BUILD_FAILED);
    ck_assert_int_eq(spy.sources, 1 + is_shortage);
    clgemm_context_destroy(context);
}

// The library cannot tell this from a crash or a kill.
static void die(void) { _exit(SPY_KILLED); }

static const char *fatal_recipe;

static void plan_and_die(const path *place, int index) {
    (void)index;
    plan_of(context_with_fallback(fatal_recipe, place->text), shapes[0], NULL);
}

static void let_a_process_die(const char *recipe, void (**hook)(void)) {
    fatal_recipe = recipe;
    *hook = die;
    in_processes(1, plan_and_die, &folder, SPY_KILLED);
    *hook = NULL;
}

START_TEST(a_crash_in_the_self_check_happens_once) {
    let_a_process_die(unsplit, &spy.after_read);
    expect_plan(shapes[0], 1, "a process ended while it ran its self-check");
    let_pass(INT64_C(23) * 60);
    expect_plan(shapes[1], 0, "is not trusted with driver");
    let_pass(INT64_C(2) * 60);
    expect_plan(shapes[0], 0, NULL);
}

START_TEST(a_crash_in_the_compiler_happens_once_and_a_kill_there_costs_an_hour) {
    let_a_process_die(unsplit, &spy.before_build);
    expect_plan(shapes[0], 1, "a process ended while the driver compiled it");
    expect_plan(shapes[1], 0, "is not trusted with driver");
    let_pass(61);
    expect_plan(shapes[0], 1, NULL);
}

// As when `clgemm tune` ends the processes that compile for it.
START_TEST(a_kill_costs_nothing_where_no_check_was_to_follow) {
    setenv("CLGEMM_SELF_CHECK", "none", 1);
    let_a_process_die(unsplit, &spy.before_build);
    unsetenv("CLGEMM_SELF_CHECK");
    expect_plan(shapes[0], 1, NULL);
}

START_TEST(the_only_kernel_is_forgiven_one_kill) {
    int deaths = 1 + _i;
    for (int i = 0; i < deaths; i++) let_a_process_die(PLAIN, &spy.before_build);
    clgemm_context *context = context_with_fallback(PLAIN, folder.text);
    ck_assert_int_eq(plan_of(context, shapes[0], NULL),
                     deaths == 1 ? CLGEMM_SUCCESS : CLGEMM_BUILD_FAILED);
    clgemm_context_destroy(context);
}

// To the locks, a second context is as another process.
static void plan_meanwhile(void) {
    spy.before_build = spy.after_read = NULL;
    clgemm_context *context = context_with_fallback(unsplit, folder.text);
    clgemm_plan *plan = NULL;
    ck_assert_int_ge(files_in(&folder), 1);
    ASSERT_OK(plan_of(context, shapes[0], &plan));
    ck_assert_ptr_null(clgemm_plan_fallback(plan));
    clgemm_plan_destroy(plan);
    clgemm_context_destroy(context);
}

START_TEST(work_that_is_still_going_on_condemns_nothing) {
    *(_i ? &spy.after_read : &spy.before_build) = plan_meanwhile;
    expect_plan(shapes[0], _i ? 1 : 2, NULL);
    ck_assert_int_eq(files_in(&folder), 1);
    expect_plan(shapes[0], 0, NULL);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("setbacks");
    TCase *failures = test_case(suite, "failures");
    tcase_add_checked_fixture(failures, begin, end);
    tcase_add_loop_test(failures, a_shortage_is_remembered_for_a_while, 0, 2);
    tcase_add_test(failures, a_context_without_a_cache_remembers_too);
    tcase_add_loop_test(
        failures, the_only_kernel_is_tried_again_after_a_shortage_but_not_after_a_refusal, 0, 2);
    TCase *deaths = test_case(suite, "deaths");
    tcase_add_checked_fixture(deaths, begin, end);
    tcase_add_test(deaths, a_crash_in_the_self_check_happens_once);
    tcase_add_test(deaths, a_kill_costs_nothing_where_no_check_was_to_follow);
    tcase_add_test(deaths, a_crash_in_the_compiler_happens_once_and_a_kill_there_costs_an_hour);
    tcase_add_loop_test(deaths, the_only_kernel_is_forgiven_one_kill, 0, 2);
    tcase_add_loop_test(deaths, work_that_is_still_going_on_condemns_nothing, 0, 2);
    return suite;
}
