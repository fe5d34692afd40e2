/* Device facts as text: the shipped profiles, and files of the user's. */
#include "offline.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PROFILE_BYTES = 8192 };

#define TINY "format 1\ndevice kind=gpu units=2 "

static clgemm_status try_text(const char *text, clgemm_context **context) {
    char path[] = "profile-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    ck_assert_ptr_nonnull(file);
    fputs(text, file);
    ck_assert_int_eq(fclose(file), 0);
    clgemm_status status = try_open(path, "", context);
    unlink(path);
    return status;
}

static void save(const clgemm_context *context, char *text) {
    size_t length = 0;
    ASSERT_OK(clgemm_context_profile(context, text, PROFILE_BYTES, &length));
    ck_assert_uint_lt(length, PROFILE_BYTES);
}

START_TEST(a_saved_profile_is_the_same_device) {
    static char texts[2][PROFILE_BYTES];
    static const char problem[] = "gemm m=1000 n=2000 k=3008 type=f16";
    clgemm_context *shipped = open_profile(clgemm_profile_name(_i), "");
    clgemm_context *saved = NULL;
    save(shipped, texts[0]);
    ASSERT_OK(try_text(texts[0], &saved));
    save(saved, texts[1]);
    ck_assert_str_eq(texts[1], texts[0]);
    words recipes[] = {best(shipped, problem, NULL), best(saved, problem, NULL)};
    ck_assert_str_eq(recipes[1].text, recipes[0].text);
    clgemm_context_destroy(shipped);
    clgemm_context_destroy(saved);
}
END_TEST

static const struct {
    const char *profile, *instruction;
} hardware[] = {{"nvidia-h100", "mma=wgmma multiply=f16"},
                {"nvidia-a100", "mma=mma_sync multiply=tf32 shape=16x8x8"},
                {"nvidia-t4", "mma=mma_sync multiply=f16"},
                {"intel-a770", "mma=dpas multiply=f16 shape=8x8x16"},
                {"intel-b580", "mma=dpas multiply=bf16 shape=8x16x16"},
                {"intel-pvc", "mma=dpas multiply=int8 shape=8x16x32"},
                {"amd-gfx942", "mma=mfma multiply=f16"},
                {"amd-gfx1100", "mma=wmma multiply=f16 shape=16x16x16"},
                {"amd-gfx1201", "mma=wmma multiply=bf16 shape=16x16x16"}};

START_TEST(a_profile_knows_its_matrix_instructions) {
    static char text[PROFILE_BYTES];
    clgemm_context *context = open_profile(hardware[_i].profile, "");
    save(context, text);
    ASSERT_CONTAINS(text, hardware[_i].instruction);
    clgemm_context_destroy(context);
}
END_TEST

START_TEST(a_file_from_windows_is_read) {
    static char text[PROFILE_BYTES];
    clgemm_context *context = NULL;
    ASSERT_OK(try_text("\xEF\xBB\xBF# mine\r\nformat 1\r\n\r\ndevice name=\"My card\" KIND=GPU\r\n"
                       "\tunits=7 max_group=256",
                       &context));
    save(context, text);
    ASSERT_CONTAINS(text, "name=\"My card\"\n");
    ASSERT_CONTAINS(text, "units=7\n");
    clgemm_context_destroy(context);
}
END_TEST

static const struct {
    const char *text, *named;
} bad[] = {{"", "format 1"},
           {TINY, "max_group"},
           {TINY "max_group=-4", "-4"},
           {TINY "max_group=64\n\nuntis=3", ":4:"},
           {TINY "max_group=64 features=f64,warp", "warp"},
           {TINY "max_group=64\ninstruction mma=dpas", "shape"},
           {TINY "max_group=64\nkernel x=1", "kernel"}};

START_TEST(a_bad_file_is_refused) {
    clgemm_context *context = NULL;
    ASSERT_FAILS(try_text(bad[_i].text, &context), CLGEMM_INVALID, bad[_i].named);
    ASSERT_CONTAINS(clgemm_last_error(), "profile-");
    ck_assert_ptr_null(context);
}
END_TEST

START_TEST(a_profile_that_is_not_there) {
    clgemm_context *context = NULL;
    ASSERT_FAILS(try_open("nvidia-h10", "", &context), CLGEMM_INVALID, "nvidia-h100");
    ASSERT_FAILS(try_open("./no/such.txt", "", &context), CLGEMM_FILE_ERROR, "./no/such.txt");
    ASSERT_FAILS(try_text("format 99", &context), CLGEMM_UNSUPPORTED, "99");
}
END_TEST

/* A device that the catalog has never heard of, with as little as OpenCL allows. */
START_TEST(a_tiny_device_gets_a_kernel_that_fits) {
    clgemm_context *context = NULL;
    ASSERT_OK(try_text(TINY "max_group=1 local_bytes=1024", &context));
    words recipe = best(context, "gemm m=512 n=512 k=512 type=f16", NULL);
    ASSERT_CONTAINS(recipe.text, "entry=plain ");
    clgemm_problem *problem = parse("gemm m=8 n=8 k=8 type=f64");
    clgemm_ranking *ranking = NULL;
    ASSERT_FAILS(clgemm_ranking_create(context, problem, NULL, &ranking), CLGEMM_UNSUPPORTED,
                 "f64");
    clgemm_problem_destroy(problem);
    clgemm_context_destroy(context);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("profiles");
    TCase *all = test_case(suite, "all");
    tcase_add_loop_test(all, a_saved_profile_is_the_same_device, 0, profile_count());
    tcase_add_loop_test(all, a_profile_knows_its_matrix_instructions, 0, LENGTH(hardware));
    tcase_add_test(all, a_file_from_windows_is_read);
    tcase_add_loop_test(all, a_bad_file_is_refused, 0, LENGTH(bad));
    tcase_add_test(all, a_profile_that_is_not_there);
    tcase_add_test(all, a_tiny_device_gets_a_kernel_that_fits);
    return suite;
}
