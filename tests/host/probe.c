// A GPU that its driver describes poorly is measured once, and every later context gets that
// answer.
#include "product.h"
#include "runtime/probe/rates.h"
#include "spy.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { PROFILE_BYTES = 8192 };

typedef struct {
    char text[PROFILE_BYTES];
} profile;

static path folder;

// The library takes a device of this name for a GPU of no known family.
static void begin(void) {
    folder = scratch_create();
    spy.name = "llvmpipe";
}

static void end(void) { scratch_remove(&folder); }

static clgemm_status try_open(const clgemm_options *options, profile *facts) {
    clgemm_context *context = NULL;
    clgemm_status status =
        clgemm_context_create_for_queue(test_device_get()->queue, options, &context);
    if (status == CLGEMM_SUCCESS)
        ASSERT_OK(clgemm_context_profile(context, facts->text, sizeof facts->text, NULL));
    clgemm_context_destroy(context);
    return status;
}

// Opens the device under its own name first, so that only the test's contexts run the probe.
static clgemm_options *options_for(const char *cache_folder) {
    const char *name = spy.name;
    spy.name = "a CPU";
    setenv("CLGEMM_TEST_DEVICE", "cpu", 1);
    test_device_get();
    spy.name = name;
    clgemm_options *options = test_options(NULL);
    ASSERT_OK(clgemm_options_set_cache_dir(options, cache_folder));
    return options;
}

static profile open_with(const char *cache_folder, long probes) {
    profile facts;
    clgemm_options *options = options_for(cache_folder);
    long references = spy.references;
    spy.sources = 0;
    ASSERT_OK(try_open(options, &facts));
    ck_assert_int_eq(spy.sources, probes);
    ck_assert_int_eq(spy.references, references);
    clgemm_options_destroy(options);
    return facts;
}

static bool is_measured(const profile *facts) {
    return strstr(facts->text, "fma_rate=") && strstr(facts->text, "memory_rate=");
}

static void expect_defaults(const char *cache_folder, long probes) {
    profile facts = open_with(cache_folder, probes);
    ck_assert_msg(!is_measured(&facts), "%s", facts.text);
}

// A busy machine may be too slow to measure. The answer must still be the same each time.
START_TEST(the_first_answer_stays_until_the_cache_is_cleared) {
    profile first = open_with(folder.text, 1);
    ck_assert_int_eq(entries_in(&folder, CLGEMM_CACHE_PASSED), is_measured(&first));
    clgemm_options *options = options_for(folder.text);
    ASSERT_OK(clgemm_options_set_cache_limit(options, 1 << 20));
    path old = path_in(&folder, "00000000000000000000000000000000.bin");
    void *megabyte = test_alloc(1 << 20, 1);
    write_file(&old, megabyte, 1 << 20);
    free(megabyte);
    clgemm_context *context = NULL;
    ASSERT_OK(clgemm_options_set_recipe(options, PLAIN));
    ASSERT_OK(clgemm_context_create_for_queue(test_device_get()->queue, options, &context));
    ASSERT_OK(plan_of(context, "gemm m=2 n=2 k=2", NULL)); // which evicts all that may go
    clgemm_context_destroy(context);
    ck_assert_int_ne(access(old.text, F_OK), 0);
    profile later = open_with(folder.text, 0);
    ck_assert_str_eq(later.text, first.text);
    ASSERT_OK(clgemm_cache_clear(options));
    ck_assert_int_eq(files_in(&folder), 0);
    clgemm_options_destroy(options);
}

START_TEST(an_answer_that_cannot_be_kept_is_not_used) {
    expect_defaults("", 0);
    spy.disk_is_full = true;
    expect_defaults(folder.text, 1);
    ck_assert_int_eq(files_in(&folder), 0);
}

START_TEST(a_failure_is_kept_too) {
    *(_i ? &spy.launch_code : &spy.build_code) = CL_OUT_OF_RESOURCES;
    expect_defaults(folder.text, 1);
    expect_defaults(folder.text, 0);
    ck_assert_int_eq(entries_in(&folder, CLGEMM_CACHE_FAILED), 1);
}

START_TEST(a_damaged_answer_is_measured_again) {
    open_with(folder.text, 1);
    clgemm_cache_listing *listing = listing_of(folder.text);
    const char *name = NULL;
    ASSERT_OK(clgemm_cache_listing_get_file(listing, 0, &name, NULL, NULL));
    path file = path_in(&folder, name);
    write_file(&file, "damage", _i ? 6 : 0);
    clgemm_cache_listing_destroy(listing);
    open_with(folder.text, 1);
    open_with(folder.text, 0);
}

static void crash(void) { _exit(SPY_KILLED); }

static void crash_in_the_probe(const path *cache, int index) {
    (void)index;
    spy.before_build = crash;
    open_with(cache->text, 1);
}

START_TEST(a_probe_that_crashes_twice_is_given_up) {
    for (int i = 0; i < 2; i++) in_processes(1, crash_in_the_probe, &folder, SPY_KILLED);
    expect_defaults(folder.text, 0);
    expect_defaults(folder.text, 0);
}

START_TEST(the_probe_can_be_turned_off) {
    profile facts;
    clgemm_options *options = options_for(folder.text);
    setenv("CLGEMM_PROBE", "never", 1);
    ASSERT_FAILS(try_open(options, &facts), CLGEMM_INVALID, "CLGEMM_PROBE");
    setenv("CLGEMM_PROBE", "no", 1);
    expect_defaults(folder.text, 0);
    setenv("CLGEMM_PROBE", "yes", 1);
    ASSERT_OK(clgemm_options_set_probe(options, false));
    ASSERT_OK(try_open(options, &facts));
    ck_assert_int_eq(spy.sources, 0);
    clgemm_options_destroy(options);
}

START_TEST(a_cpu_is_not_measured) {
    spy.name = NULL;
    expect_defaults(folder.text, 0);
}

// A GPU of 32 units, each of which does 100 multiply-adds a nanosecond, and whose memory gives 500
// bytes. Its clock is at half its rate for the first 50 ms.
enum { UNITS = 32, FMA_RATE = 100, MEMORY_RATE = 500, ROUND_FMAS = 1 << 16, BLOCK_BYTES = 1 << 15 };

typedef struct {
    int held_up; // launches in a hundred
    double now;
    uint32_t chance;
} simulated_gpu;

static double draw(simulated_gpu *gpu) {
    gpu->chance = gpu->chance * 1664525 + 1013904223;
    return ldexp(gpu->chance, -32);
}

static clgemm_status simulate(void *self, cg_probe_launch launch, cg_probe_time *time) {
    simulated_gpu *gpu = self;
    double waves = ceil((double)launch.groups / UNITS);
    double work = launch.reads ? (double)launch.groups * BLOCK_BYTES / MEMORY_RATE
                               : waves * (double)launch.rounds * ROUND_FMAS / FMA_RATE;
    time->launch_ns = 5e3 + work * (gpu->now < 50e6 ? 2 : 1);
    if (100 * draw(gpu) < gpu->held_up) time->launch_ns += 1e6 * exp(5 * draw(gpu));
    time->elapsed_ns = gpu->now += time->launch_ns;
    return CLGEMM_SUCCESS;
}

static clgemm_status measure_simulated(simulated_gpu *gpu, cg_measurement *found) {
    const cg_stopwatch watch = {simulate, gpu, 1e5, ROUND_FMAS, BLOCK_BYTES, 4096};
    return cg_find_rates(&watch, found);
}

// However many launches are held up, an answer is right, and the probe ends in time. If few are,
// there is an answer.
START_TEST(other_programs_do_not_change_the_answer) {
    enum { SEEDS = 50 };
    static const int held_up[] = {0, 10, 40, 70, 100};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        simulated_gpu gpu = {.held_up = held_up[_i], .chance = seed * 0x9E3779B9};
        cg_measurement found = {0};
        clgemm_status status = measure_simulated(&gpu, &found);
        ck_assert_double_lt(gpu.now, 1.5e9);
        if (status == CLGEMM_UNSUPPORTED && gpu.held_up > 10) continue;
        ASSERT_OK(status);
        ck_assert_int_eq(found.units, UNITS);
        ck_assert_int_eq(found.fma_rate, FMA_RATE);
        ck_assert_int_eq(found.memory_rate, MEMORY_RATE);
    }
}

Suite *test_suite(void) {
    Suite *suite = suite_create("probe");
    TCase *all = test_case(suite, "all");
    tcase_add_checked_fixture(all, begin, end);
    tcase_add_test(all, the_first_answer_stays_until_the_cache_is_cleared);
    tcase_add_test(all, an_answer_that_cannot_be_kept_is_not_used);
    tcase_add_loop_test(all, a_failure_is_kept_too, 0, 2);
    tcase_add_loop_test(all, a_damaged_answer_is_measured_again, 0, 2);
    tcase_add_test(all, a_probe_that_crashes_twice_is_given_up);
    tcase_add_test(all, the_probe_can_be_turned_off);
    tcase_add_test(all, a_cpu_is_not_measured);
    tcase_add_loop_test(all, other_programs_do_not_change_the_answer, 0, 5);
    return suite;
}
