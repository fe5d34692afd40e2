// The cache between the library and a real driver: what is compiled, and what is loaded.
#include "product.h"
#include "spy.h"

#include <stdlib.h>

enum { LARGEST_ENTRY = 16 << 20 };

static path folder;

static void begin(void) { folder = scratch_create(); }
static void end(void) { scratch_remove(&folder); }

static void expect_run(const char *cache_folder, long sources, long binaries) {
    spy.sources = spy.binaries = 0;
    run_with_cache(PLAIN, cache_folder);
    ck_assert_int_eq(spy.sources, sources);
    ck_assert_int_eq(spy.binaries, binaries);
}

static void expect_compile(void) { expect_run(folder.text, 1, 0); }
static void expect_load(void) { expect_run(folder.text, 0, 1); }

START_TEST(a_damaged_binary_is_replaced_and_never_shown_to_the_driver) {
    expect_compile();
    expect_load();
    clgemm_cache_listing *listing = listing_of(folder.text);
    const char *name = NULL;
    ASSERT_OK(clgemm_cache_listing_get_file(listing, 0, &name, NULL, NULL));
    path file = path_in(&folder, name);
    unsigned char *bytes = test_alloc(LARGEST_ENTRY, 1);
    size_t length = read_file(&file, bytes, LARGEST_ENTRY);
    bytes[length / 3] ^= (unsigned char)_i;
    write_file(&file, bytes, _i ? length : length / 2);
    expect_compile();
    expect_load();
    ck_assert_int_eq(files_in(&folder), 1);
    free(bytes);
    clgemm_cache_listing_destroy(listing);
}

START_TEST(a_new_driver_gets_its_own_binary) {
    expect_compile();
    spy.driver = "the next version";
    expect_compile();
    expect_load();
    spy.driver = NULL;
    expect_load();
}

START_TEST(a_binary_that_the_driver_refuses_is_built_again) {
    expect_compile();
    spy.refuses_binaries = true;
    expect_run(folder.text, 1, 1);
    spy.refuses_binaries = false;
    expect_load();
}

START_TEST(work_goes_on_without_a_cache) {
    path file = path_in(&folder, "file");
    write_file(&file, "", 0);
    expect_run(path_in(&file, "beneath").text, 1, 0);
    expect_run("", 1, 0);
    spy.disk_is_full = true;
    expect_compile();
    spy.disk_is_full = false;
    ck_assert_int_eq(files_in(&folder), 1);
}

static void run_without_home(const path *place, int index) {
    (void)index;
    setenv("POCL_CACHE_DIR", place->text, 1); // the driver needs a folder too
    unsetenv("CLGEMM_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    unsetenv("XDG_CONFIG_HOME");
    unsetenv("HOME");
    for (int run = 0; run < 2; run++) expect_run(NULL, 1, 0);
}

START_TEST(work_goes_on_without_a_home) {
    in_processes(1, run_without_home, &folder, EXIT_SUCCESS);
}

static void run_once(const path *place, int index) {
    (void)index;
    run_with_cache(PLAIN, place->text);
}

START_TEST(eight_processes_start_in_one_empty_folder) {
    in_processes(8, run_once, &folder, EXIT_SUCCESS);
    ck_assert_int_eq(files_in(&folder), 1);
    expect_load();
}

// PoCL offers two different devices when it is asked to.
static void find_two_devices(cl_device_id *devices) {
    setenv("POCL_DEVICES", "pthread basic", 1);
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_uint found = 0;
    ASSERT_CL(clGetPlatformIDs(LENGTH(platforms), platforms, &count));
    for (cl_uint i = 0; i < count && i < LENGTH(platforms) && found < 2; i++)
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 2, devices, &found);
    ck_assert_msg(found >= 2, "this test needs PoCL");
}

START_TEST(two_devices_of_one_context_each_get_their_own_binary) {
    cl_device_id devices[2] = {NULL};
    find_two_devices(devices);
    cl_context cl = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    cl_command_queue queues[] = {queue_with(cl, devices[0], 0), queue_with(cl, devices[1], 0)};
    product p = product_create(cl, 8, 12, 64);
    for (int run = 0; run < 4; run++) {
        spy.sources = 0;
        cl_command_queue queue = queues[run % 2];
        clgemm_context *context = context_with(queue, PLAIN, folder.text);
        ASSERT_OK(product_run(&p, context, queue, run + 1, NULL, NULL));
        ck_assert(product_is_right(&p, queue, run + 1));
        ck_assert_int_eq(spy.sources, run < 2);
        ASSERT_FAILS(product_run(&p, context, queues[!(run % 2)], 1, NULL, NULL), CLGEMM_INVALID,
                     "another device");
        clgemm_context_destroy(context);
    }
    product_destroy(&p);
    for (int i = 0; i < 2; i++) clReleaseCommandQueue(queues[i]);
    clReleaseContext(cl);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("binaries");
    TCase *driver = test_case(suite, "driver");
    tcase_add_checked_fixture(driver, begin, end);
    tcase_add_loop_test(driver, a_damaged_binary_is_replaced_and_never_shown_to_the_driver, 0, 2);
    tcase_add_test(driver, a_new_driver_gets_its_own_binary);
    tcase_add_test(driver, a_binary_that_the_driver_refuses_is_built_again);
    tcase_add_test(driver, work_goes_on_without_a_cache);
    tcase_add_test(driver, work_goes_on_without_a_home);
    tcase_add_test(driver, eight_processes_start_in_one_empty_folder);
    TCase *pocl = test_case(suite, "pocl");
    tcase_add_checked_fixture(pocl, begin, end);
    tcase_add_test(pocl, two_devices_of_one_context_each_get_their_own_binary);
    return suite;
}
