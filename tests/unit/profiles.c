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

START_TEST(sixty_four_work_items_are_enough_for_one_row) {
    static const char *const problems[] = {
        "gemm m=1 n=4096 k=4096", "gemm m=1 n=4096 k=4096 trans=nt",
        "gemm m=1 n=4096 k=4096 trans=nt type=f16 b_type=u4 b_scale=32x1"};
    clgemm_context *context = NULL;
    ASSERT_OK(try_text(TINY "max_group=64 local_bytes=16384", &context));
    for (int i = 0; i < LENGTH(problems); i++)
        ASSERT_CONTAINS(best(context, problems[i], NULL).text, "loop=skinny");
    clgemm_context_destroy(context);
}
END_TEST

/* Real drivers' answers as release 1.0 recorded them. WHOLE is what it added when it saved one. */
#define GPU "format 1\ndevice kind=gpu clock_mhz=1500 max_group=1024 local_bytes=65536 "
#define WHOLE " unit_registers=65536 unit_items=1024 unit_local_bytes=65536 "
#define OLD_NEO GPU "vendor=intel architecture=ip-0.48 generation=48 features=f16,dot,block_io "
#define DPAS(lanes) "\ninstruction mma=dpas multiply=f16 shape=8x" #lanes "x16 sub_group=" #lanes
#define OLD_A770 OLD_NEO "units=32 eus=512 sub_groups=8,16,32"
#define NVIDIA GPU "vendor=nvidia units=56 local_bytes=49152 features=f64 "
#define TURING(name) NVIDIA "generation=75 name=\"" name "\""
#define SAVED_TURING                                                                               \
    WHOLE "features=f16,f64,dot,ptx\ninstruction mma=mma_sync multiply=f16 shape=16x8x16 "         \
          "sub_group=32"
#define AMD(name) GPU "vendor=amd units=36 name=\"" name "\""
#define LARGE "gemm m=4096 n=4096 k=4096 trans=nt "

static clgemm_context *open_text(const char *text) {
    clgemm_context *context = NULL;
    ASSERT_OK(try_text(text, &context));
    return context;
}

/* The facts hold `fact`, and the best recipe for a large product in `type` holds `choice`. */
static const struct {
    const char *text, *fact, *type, *choice;
} recorded[] = {
    {OLD_A770 DPAS(8), "architecture=ip-12.55\n", "f16", "mma=dpas"},
    {OLD_A770 WHOLE DPAS(8), "unit_registers=131072\n", "f16", "mma=dpas"},
    {OLD_NEO "units=56 eus=448 sub_groups=16,32" WHOLE DPAS(16), "generation=1260\n", "f16",
     "entry=dpas16"},
    {OLD_NEO "units=6 eus=96 sub_groups=8,16,32 max_group=512" WHOLE, "generation=1200\n", "f32",
     "entry=xe8"},
    {OLD_NEO "generation=36 units=3 eus=24 sub_groups=8,16,32 max_group=256", "generation=900\n",
     "f32", "entry=xe8"},
    {OLD_NEO "generation=44 units=8 eus=64 sub_groups=8,16,32 max_group=256", "generation=1100\n",
     "f32", "entry=xe8"},
    {OLD_NEO "generation=1274 units=16 eus=128 sub_groups=8,16,32" WHOLE, "units=8\n", "f16",
     "mma=fma"},
    {TURING("NVIDIA GeForce GTX 1660 SUPER"), "ptx", "f16", "mma=fma"},
    {TURING("GeForce GTX 1650 Ti") SAVED_TURING, "ptx", "f16", "mma=fma"},
    {TURING("NVIDIA GeForce GTX 1630"), "dot", "s8", "mma=dot"},
    {TURING("NVIDIA T400 4GB") SAVED_TURING, "ptx", "f16", "mma=fma"},
    {TURING("Quadro T2000 with Max-Q Design"), "ptx", "f16", "mma=fma"},
    {TURING("NVIDIA GeForce MX450"), "ptx", "f16", "mma=fma"},
    {TURING("NVIDIA GeForce MX550"), "ptx", "f16", "mma=fma"},
    {TURING("NVIDIA CMP 30HX"), "ptx", "f16", "mma=fma"},
    {TURING("NVIDIA CMP 40HX"), "ptx", "f16", "mma=mma_sync"},
    {TURING("Tesla T40 24GB") SAVED_TURING, "ptx", "f16", "mma=mma_sync"},
    {TURING("NVIDIA TITAN RTX"), "ptx", "f16", "mma=mma_sync"},
    {NVIDIA "generation=86 name=\"NVIDIA GeForce MX570\"", "ptx", "f16", "mma=mma_sync"},
    {NVIDIA "generation=60", "features=f16,f64,ptx\n", "s8", "mma=fma"},
    {NVIDIA "generation=52" WHOLE "features=dot,ptx", "features=ptx\n", "s8", "mma=fma"},
    {NVIDIA "generation=61", "dot", "s8", "mma=dot"},
    {NVIDIA "name=\"zink Vulkan (NVIDIA GeForce RTX 4090)\"", "features=f64\n", "s8", "mma=dot"},
    {GPU "name=\"Apple M4\" units=10", "vendor=other", "s8", "mma=dot"},
    {AMD("Ellesmere") " sub_groups=64", "generation=803\n", "f32", "lanes=64"},
    {AMD("Ellesmere") " local_bytes=32768" WHOLE, "unit_items=2048\n", "f32", "lanes=64"},
    {AMD("Bristol Ridge") " local_bytes=32768", "unit_local_bytes=65536\n", "f32", "lanes=64"},
    {AMD("Tahiti"), "architecture=gfx600\n", "f32", "lanes=64"},
    {AMD("AMD Radeon RX 580 Series (radeonsi, polaris10)"), "generation=803\n", "f32", "lanes=64"},
    {AMD("AMD Radeon RX 580 (POLARIS10, DRM 3.40, LLVM 11.0.1)"), "generation=803\n", "f32",
     "lanes=64"},
    {AMD("AMD Radeon RX 7900 XTX (radeonsi, navi31, LLVM 19)"), "units=18\n", "f16", "mma=fma"},
    {AMD("AMD Radeon Graphics (radeonsi, gfx1201, ACO)") WHOLE, "generation=1201\n", "f16",
     "mma=fma"},
    {AMD("AMD Instinct MI210 (radeonsi, aldebaran)"), "architecture=gfx90a\n", "f16", "mma=fma"},
    {AMD("gfx908") " generation=908 sub_groups=64", "mma=mfma", "f16", "mma=mfma"},
    {"format 1\ndevice name=\"llvmpipe (LLVM 19.1.7, 256 bits)\" kind=cpu units=8 max_group=1024 "
     "local_bytes=32768" WHOLE,
     "kind=gpu\n", "f32", "loop=staged"},
    {GPU "name=FD630 units=9999" WHOLE, "units=4\n", "f32", "split=1"},
    {GPU "name=\"zink Vulkan (AMD Radeon)\" units=1", "units=32\n", "f32", "loop=staged"},
    {GPU "name=\"zink Vulkan (V3D 7.1)\" units=1 fma_rate=9", "units=1\n", "f32", "loop=blocked"},
    {GPU "name=\"Mali-G610 (Panfrost)\" units=4", "architecture=mali\n", "f32", "loop=blocked"},
    {GPU "name=\"Immortalis-G720 MC12 r0p0\" units=12", "slow_local", "f16", "loop=blocked"},
    {GPU "name=\"QUALCOMM Adreno(TM) 750\" units=6", "architecture=adreno\n", "f32",
     "loop=blocked"},
    {GPU "name=Vivante units=2 features=slow_local", "slow_local", "f32", "loop=blocked"},
    {GPU "name=\"Apple M1 (G13G B1)\" units=8 features=f16,slow_local", "features=f16\n", "f32",
     "loop=staged"},
    {GPU "name=Mali-G71 units=8 clock_mhz=5" WHOLE, "clock_mhz=1000\n", "f32", "split=1"}};

START_TEST(a_recorded_device_is_read_rightly) {
    static char texts[2][PROFILE_BYTES];
    clgemm_context *context = open_text(recorded[_i].text);
    save(context, texts[0]);
    ASSERT_CONTAINS(texts[0], recorded[_i].fact);
    words problem = {LARGE};
    words_add(&problem, "type=%s", recorded[_i].type);
    words recipe = best(context, problem.text, NULL);
    ASSERT_CONTAINS(recipe.text, recorded[_i].choice);
    clgemm_context *again = open_text(texts[0]);
    save(again, texts[1]);
    ck_assert_str_eq(texts[1], texts[0]);
    clgemm_context_destroy(again);
    clgemm_context_destroy(context);
}
END_TEST

/* In TFLOP/s. The cards' peaks are 4.8, 7 and 37, and 1.2 for the B300 and less for the rest. */
static const struct {
    const char *text;
    double least, most;
} doubles[] = {{NVIDIA "generation=60 units=56 clock_mhz=1328", 2, 4.8},
               {NVIDIA "generation=70 units=80 clock_mhz=1380", 3, 7.1},
               {NVIDIA "generation=100 units=148 clock_mhz=1965", 15, 37.3},
               {NVIDIA "generation=103 units=148 clock_mhz=1965", 0.5, 1.2},
               {NVIDIA "generation=61 units=28 clock_mhz=1582", 0.1, 0.4}};

START_TEST(f64_is_scored_at_the_rate_of_the_card) {
    clgemm_context *context = open_text(doubles[_i].text);
    clgemm_ranking *ranking = rank(context, LARGE "type=f64", NULL, SIZE_MAX);
    double rate = 2.0 * 4096 * 4096 * 4096 / clgemm_ranking_nanoseconds(ranking, 0) / 1000;
    ck_assert_double_gt(rate, doubles[_i].least);
    ck_assert_double_lt(rate, doubles[_i].most);
    clgemm_ranking_destroy(ranking);
    clgemm_context_destroy(context);
}
END_TEST

static double time_on(const char *facts, const char *problem) {
    clgemm_context *context = open_text(facts);
    clgemm_ranking *ranking = rank(context, problem, NULL, SIZE_MAX);
    double nanoseconds = clgemm_ranking_nanoseconds(ranking, 0);
    clgemm_ranking_destroy(ranking);
    clgemm_context_destroy(context);
    return nanoseconds;
}

START_TEST(the_probes_rates_bound_the_predicted_times) {
    static const char probed[] = GPU "units=100 fma_rate=400 memory_rate=2000";
    double arithmetic = 4096.0 * 4096 * 4096 / (100 * 400);
    double reading = 4.0 * 32768 * 32768 / 2000;
    ck_assert_double_eq_tol(time_on(probed, LARGE) / arithmetic, 1.6, 0.6);
    ck_assert_double_eq_tol(time_on(probed, "gemm m=1 n=32768 k=32768") / reading, 1.6, 0.6);
}
END_TEST

#define FAR_OPTION "-cl-intel-greater-than-4GB-buffer-required"
#define INTEL GPU "vendor=intel units=8 eus=128 "
#define FAR_A "gemm m=33000 n=64 k=33000"

static const struct {
    const char *text, *problem;
    bool is_needed;
} far[] = {{OLD_A770, FAR_A, true},
           {OLD_A770, "gemm m=33000 n=33000 k=64", true},
           {OLD_A770, "gemm m=64 n=64 k=64 batch=300000", true},
           {OLD_A770, "conv batch=400 in=64 out=8 size=224x224 filter=3x3", true},
           {OLD_A770, FAR_A " type=f16", false},
           {OLD_A770, LARGE, false},
           {INTEL "generation=1271", FAR_A, true},
           {INTEL "driver=\"20.13.16352, OpenCL 2.1 NEO\"", FAR_A, true},
           {INTEL "generation=1260", FAR_A, false},
           {INTEL "generation=2001", FAR_A, false},
           {INTEL "name=\"Mesa Intel(R) Arc(tm) A770 Graphics (DG2)\"", FAR_A, false},
           {INTEL "kind=cpu", FAR_A, false},
           {AMD("Ellesmere"), FAR_A, false}};

START_TEST(intels_driver_is_told_of_tensors_past_4_gib) {
    clgemm_context *context = open_text(far[_i].text);
    char *source = source_of(context, far[_i].problem, NULL);
    ck_assert_int_eq(strstr(source, FAR_OPTION) != NULL, far[_i].is_needed);
    free(source);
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
    tcase_add_test(all, sixty_four_work_items_are_enough_for_one_row);
    tcase_add_loop_test(all, a_recorded_device_is_read_rightly, 0, LENGTH(recorded));
    tcase_add_loop_test(all, f64_is_scored_at_the_rate_of_the_card, 0, LENGTH(doubles));
    tcase_add_test(all, the_probes_rates_bound_the_predicted_times);
    tcase_add_loop_test(all, intels_driver_is_told_of_tensors_past_4_gib, 0, LENGTH(far));
    return suite;
}
