// The cache's folder under hard conditions. No driver takes part: the binaries are made up.
#include "product.h"
#include "runtime/cache/disk_cache.h"
#include "spy.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BINARY_BYTES = 100,
    ROOM_FOR_THREE = 3 * (BINARY_BYTES + sizeof(cg_disk_note)) + 200,
    NOBODY = 65534
};

static path folder;

static void begin(void) { folder = scratch_create(); }
static void end(void) { scratch_remove(&folder); }

static cg_disk disk_at(const path *place) {
    cg_disk disk = {.limit = ROOM_FOR_THREE};
    cg_text_add(&disk.folder, place->text);
    return disk;
}

static cg_hash key_of(int number) { return (cg_hash){(uint64_t)number, 0}; }

static path file_of(int number, const char *suffix) {
    char name[64];
    snprintf(name, sizeof name, "%032x.bin%s", (unsigned)number, suffix);
    return path_in(&folder, name);
}

static void store(const path *place, int number) {
    char bytes[BINARY_BYTES];
    memset(bytes, number, sizeof bytes);
    cg_disk disk = disk_at(place);
    cg_disk_store(&disk, key_of(number),
                  &(cg_disk_entry){.binary = {.data = bytes, .length = sizeof bytes}});
    cg_text_free(&disk.folder);
}

// Fails the test if what loads is not what was stored.
static bool loads(const path *place, int number) {
    char bytes[BINARY_BYTES];
    memset(bytes, number, sizeof bytes);
    cg_disk disk = disk_at(place);
    cg_disk_entry entry = {0};
    bool loaded = cg_disk_load(&disk, key_of(number), &entry);
    ck_assert(!loaded || (entry.binary.length == sizeof bytes &&
                          memcmp(entry.binary.data, bytes, sizeof bytes) == 0));
    cg_text_free(&entry.binary);
    cg_text_free(&disk.folder);
    return loaded;
}

static void make_old(path file, time_t seconds_since_1970) {
    const struct timespec times[] = {{seconds_since_1970, 0}, {seconds_since_1970, 0}};
    ck_assert_int_eq(utimensat(AT_FDCWD, file.text, times, 0), 0);
}

static unsigned mode_of(path file) {
    struct stat info;
    ck_assert_int_eq(stat(file.text, &info), 0);
    return info.st_mode & 0777;
}

static clgemm_status clear(void) {
    clgemm_options *options = test_options(NULL);
    ASSERT_OK(clgemm_options_set_cache_dir(options, folder.text));
    clgemm_status status = clgemm_cache_clear(options);
    clgemm_options_destroy(options);
    return status;
}

START_TEST(it_is_private_whatever_the_umask) {
    mode_t before = umask(0);
    path inner = path_in(&folder, "new/cache");
    store(&inner, 1);
    store(&folder, 1);
    umask(before);
    ck_assert(loads(&inner, 1));
    ck_assert_uint_eq(mode_of(path_in(&folder, "new")), 0700);
    ck_assert_uint_eq(mode_of(inner), 0700);
    ck_assert_uint_eq(mode_of(file_of(1, "")), 0600);
}

START_TEST(the_least_recently_used_entry_goes_first) {
    for (int number = 1; number <= 3; number++) {
        store(&folder, number);
        make_old(file_of(number, ""), (time_t)1000 * number);
    }
    ck_assert(loads(&folder, 1));
    store(&folder, 4);
    ck_assert_int_eq(files_in(&folder), 3);
    ck_assert(loads(&folder, 1) && !loads(&folder, 2) && loads(&folder, 3) && loads(&folder, 4));
}

START_TEST(other_files_are_never_removed) {
    static const char large[2 * ROOM_FOR_THREE];
    const path others[] = {path_in(&folder, "notes.bin"), file_of(1, ".saved")};
    for (int i = 0; i < LENGTH(others); i++) write_file(&others[i], large, sizeof large);
    for (int number = 1; number <= 5; number++) store(&folder, number);
    ck_assert_int_eq(files_in(&folder), LENGTH(others) + 3);
    ASSERT_OK(clear());
    ck_assert_int_eq(files_in(&folder), LENGTH(others));
}

START_TEST(no_changed_bit_and_no_cut_goes_unnoticed) {
    unsigned char bytes[ROOM_FOR_THREE] = {0};
    path file = file_of(1, "");
    store(&folder, 1);
    size_t length = read_file(&file, bytes, sizeof bytes);
    for (size_t at = 0; at < length; at++) {
        write_file(&file, bytes, at);
        ck_assert(!loads(&folder, 1));
        bytes[at] ^= (unsigned char)(1 << at % 8);
        write_file(&file, bytes, length);
        ck_assert(!loads(&folder, 1));
        bytes[at] ^= (unsigned char)(1 << at % 8);
    }
    write_file(&file, bytes, length + 1);
    ck_assert(!loads(&folder, 1));
    write_file(&file, bytes, length);
    ck_assert(loads(&folder, 1));
    ck_assert_int_eq(rename(file.text, file_of(2, "").text), 0);
    ck_assert(!loads(&folder, 2));
}

START_TEST(only_plain_private_files_are_read) {
    store(&folder, 1);
    ck_assert_int_eq(chmod(file_of(1, "").text, 0660), 0);
    store(&folder, 2);
    ck_assert_int_eq(rename(file_of(2, "").text, file_of(2, ".moved").text), 0);
    ck_assert_int_eq(symlink(file_of(2, ".moved").text, file_of(2, "").text), 0);
    ck_assert_int_eq(mkfifo(file_of(3, "").text, 0600), 0);
    for (int number = 1; number <= 3; number++) {
        ck_assert(!loads(&folder, number));
        store(&folder, number);
        ck_assert(loads(&folder, number));
    }
}

START_TEST(a_folder_that_others_can_write_to_is_ignored) {
    static const mode_t modes[] = {0770, 0707, 01777};
    store(&folder, 1);
    ck_assert_int_eq(chmod(folder.text, modes[_i]), 0);
    store(&folder, 2);
    ck_assert(!loads(&folder, 1));
    ASSERT_FAILS(clear(), CLGEMM_FILE_ERROR, "another user");
    ck_assert_int_eq(files_in(&folder), 1);
}

static void store_and_load(const path *place, int index) {
    int loaded = 0;
    for (int i = 0; i < 50; i++) {
        store(place, 1 + (i + index) % 5);
        for (int number = 1; number <= 5; number++) loaded += loads(place, number);
    }
    ck_assert_int_gt(loaded, 0);
}

START_TEST(processes_may_store_load_and_trim_at_once) {
    in_processes(8, store_and_load, &folder, EXIT_SUCCESS);
    store(&folder, 6);
    ck_assert(loads(&folder, 6));
    ck_assert_int_le(files_in(&folder), 3);
}

static void die_while_storing(const path *place, int index) {
    spy.writes_end_the_process = true;
    store(place, 1 + index);
}

START_TEST(a_kill_in_mid_write_spoils_nothing_and_is_tidied_later) {
    store(&folder, 1);
    in_processes(2, die_while_storing, &folder, SPY_KILLED);
    ck_assert(loads(&folder, 1) && !loads(&folder, 2));
    clgemm_cache_listing *listing = listing_of(folder.text);
    ck_assert_int_eq(clgemm_cache_listing_count(listing), 3);
    for (int i = 0; i < 3; i++) {
        const char *name = NULL;
        ASSERT_OK(clgemm_cache_listing_get_file(listing, i, &name, NULL, NULL));
        make_old(path_in(&folder, name), 1000);
    }
    clgemm_cache_listing_destroy(listing);
    store(&folder, 2);
    ck_assert_int_eq(files_in(&folder), 2);
    ck_assert(loads(&folder, 1) && loads(&folder, 2));
}

START_TEST(a_full_disk_keeps_what_it_has) {
    store(&folder, 1);
    spy.disk_is_full = true;
    store(&folder, 1);
    store(&folder, 2);
    spy.disk_is_full = false;
    ck_assert_int_eq(files_in(&folder), 1);
    ck_assert(loads(&folder, 1));
}

static void store_under_a_size_limit(const path *place, int index) {
    // An assertion would itself write to a file.
    if (setrlimit(RLIMIT_FSIZE, &(struct rlimit){BINARY_BYTES, BINARY_BYTES}) != 0) abort();
    store(place, 1 + index);
}

START_TEST(a_limit_on_file_sizes_raises_no_signal) {
    in_processes(1, store_under_a_size_limit, &folder, EXIT_SUCCESS);
    ck_assert_int_eq(files_in(&folder), 0);
}

// Permissions do not bind root.
static void use_read_only_folder(const path *place, int index) {
    if (geteuid() == 0) ck_assert(chown(place->text, NOBODY, NOBODY) == 0 && setuid(NOBODY) == 0);
    store(place, 1);
    ck_assert_int_eq(chmod(place->text, 0500), 0);
    store(place, 2 + index);
    ck_assert(loads(place, 1) && !loads(place, 2));
    ASSERT_FAILS(clear(), CLGEMM_FILE_ERROR, "cannot remove");
    ck_assert_int_eq(chmod(place->text, 0700), 0);
}

START_TEST(a_read_only_folder_is_still_read) {
    in_processes(1, use_read_only_folder, &folder, EXIT_SUCCESS);
    ck_assert_int_eq(files_in(&folder), 1);
    ck_assert(loads(&folder, 1) == (geteuid() != 0)); // for root it is now another user's
}

static void expect_folder(const char *expected, size_t expected_limit) {
    clgemm_cache_listing *listing = listing_of(NULL);
    const char *found = NULL;
    const char *disuse = NULL;
    size_t limit = 0;
    ASSERT_OK(clgemm_cache_listing_get_folder(listing, &found, &limit, &disuse));
    ck_assert_str_eq(found, expected);
    ck_assert_uint_eq(limit, expected_limit);
    ck_assert((disuse != NULL) == (expected[0] == '\0'));
    clgemm_cache_listing_destroy(listing);
}

static void follow_the_environment(const path *place, int index) {
    (void)index;
    unsetenv("CLGEMM_CACHE_DIR");
    unsetenv("CLGEMM_CACHE_MIB");
    unsetenv("HOME");
    setenv("XDG_CACHE_HOME", "not/absolute", 1);
    expect_folder("", 256 << 20);
    setenv("HOME", place->text, 1);
    expect_folder(path_in(place, ".cache/clgemm").text, 256 << 20);
    setenv("XDG_CACHE_HOME", place->text, 1);
    expect_folder(path_in(place, "clgemm").text, 256 << 20);
    setenv("CLGEMM_CACHE_DIR", place->text, 1);
    setenv("CLGEMM_CACHE_MIB", "3", 1);
    expect_folder(place->text, 3 << 20);
    setenv("CLGEMM_CACHE_MIB", "3G", 1);
    ASSERT_FAILS(clgemm_cache_clear(NULL), CLGEMM_INVALID, "CLGEMM_CACHE_MIB is '3G'");
}

START_TEST(the_environment_names_the_folder_and_the_limit) {
    in_processes(1, follow_the_environment, &folder, EXIT_SUCCESS);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("disk");
    TCase *files = test_case(suite, "files");
    tcase_add_checked_fixture(files, begin, end);
    tcase_add_test(files, it_is_private_whatever_the_umask);
    tcase_add_test(files, the_least_recently_used_entry_goes_first);
    tcase_add_test(files, other_files_are_never_removed);
    tcase_add_test(files, no_changed_bit_and_no_cut_goes_unnoticed);
    tcase_add_test(files, only_plain_private_files_are_read);
    tcase_add_loop_test(files, a_folder_that_others_can_write_to_is_ignored, 0, 3);
    tcase_add_test(files, processes_may_store_load_and_trim_at_once);
    tcase_add_test(files, a_kill_in_mid_write_spoils_nothing_and_is_tidied_later);
    tcase_add_test(files, a_full_disk_keeps_what_it_has);
    tcase_add_test(files, a_limit_on_file_sizes_raises_no_signal);
    tcase_add_test(files, a_read_only_folder_is_still_read);
    tcase_add_test(files, the_environment_names_the_folder_and_the_limit);
    return suite;
}
