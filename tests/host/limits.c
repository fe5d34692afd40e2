// The limits that docs/limits.md states: what is at one passes, and what is past it is refused.
#include "base/text.h"
#include "product.h"

static const struct {
    const char *at, *past, *message;
} problems[] = {
    {"gemm m=2146435072 n=1 k=1", "gemm m=2146435073 n=1 k=1", "from 0 to 2146435072"},
    {"gemm m=1 n=1 k=1", "gemm m=1 n=1 k=18446744073709551616", "too large"},
    {"gemm m=1 n=1 k=1 batch=2x2x2x2x2x2", "gemm m=1 n=1 k=1 batch=2x2x2x2x2x2x2", "at most 6"},
    {"gemm m=1 n=1 k=1 batch=65536x32752", "gemm m=1 n=1 k=1 batch=65536x32753", "batch sizes"},
    {"gemm m=2 n=1 k=1 lda=72057594037927900", "gemm m=2 n=1 k=1 lda=72057594037927936",
     "a is too large"},
    {"conv in=1 out=1 size=2x2x2 filter=1", "conv in=1 out=1 size=2x2x2x2 filter=1", "at most 3"},
    {"conv batch=32752 in=1 out=1 size=256x256 filter=1",
     "conv batch=32753 in=1 out=1 size=256x256 filter=1", "batch times pixels"},
    {"conv in=32752 out=1 size=256x256 filter=256x256",
     "conv in=32753 out=1 size=256x256 filter=256x256", "channels times filter taps"},
    {"conv in=1 out=1 size=99x99 filter=99x99 stride=64x64 pass=data",
     "conv in=1 out=1 size=99x99 filter=99x99 stride=64x65 pass=data", "limit of 4096"},
    {"attention queries=1 keys=1 dim=1024", "attention queries=1 keys=1 dim=1025", "1024"},
    {"attention queries=1 keys=1 dim=8 value_dim=1024",
     "attention queries=1 keys=1 dim=8 value_dim=1025", "1024"},
    {"trsm m=262144 n=1", "trsm m=262145 n=1", "262144"},
};

static clgemm_status rank(const char *text) {
    clgemm_context *context = NULL;
    clgemm_problem *problem = NULL;
    clgemm_ranking *ranking = NULL;
    ASSERT_OK(clgemm_context_create_offline("nvidia-h100", NULL, &context));
    clgemm_status status = clgemm_problem_parse(text, &problem);
    if (status == CLGEMM_SUCCESS) status = clgemm_ranking_create(context, problem, NULL, &ranking);
    ck_assert(!ranking || !clgemm_ranking_rejection(ranking, 0));
    clgemm_ranking_destroy(ranking);
    clgemm_problem_destroy(problem);
    clgemm_context_destroy(context);
    return status;
}

START_TEST(sizes) {
    ASSERT_OK(rank(problems[_i].at));
    ASSERT_FAILS(rank(problems[_i].past), CLGEMM_INVALID, problems[_i].message);
}

static clgemm_status load_overlay(const char *text) {
    clgemm_options *options = test_options(NULL);
    clgemm_context *context = NULL;
    clgemm_status status = clgemm_options_set_catalog(options, text);
    if (status == CLGEMM_SUCCESS)
        status = clgemm_context_create_offline("nvidia-h100", options, &context);
    clgemm_context_destroy(context);
    clgemm_options_destroy(options);
    return status;
}

static clgemm_status open_profile(const char *text, clgemm_context **context) {
    path folder = scratch_create();
    path file = path_in(&folder, "profile");
    write_file(&file, text, strlen(text));
    clgemm_status status = clgemm_context_create_offline(file.text, NULL, context);
    scratch_remove(&folder);
    return status;
}

static clgemm_status load_profile(const char *text) {
    clgemm_context *context = NULL;
    clgemm_status status = open_profile(text, &context);
    clgemm_context_destroy(context);
    return status;
}

#define DEVICE "format 1 device kind=gpu units=1 max_group=64 "

static const struct {
    clgemm_status (*read)(const char *text);
    const char *start, *repeated;
    int at, past;
    const char *message;
} lengths[] = {
    {rank, "gemm m=1 n=1 k=1 post=relu", ",relu", 15, 16, "at most 16 post-ops"},
    {rank, "gemm m=1 n=1", " k=1", 254, 255, "at most 256 words"},
    {load_overlay, "format 1 family ", "x", 47, 48, "at most 47 letters"},
    {load_overlay, "format 1", " measured plain family=any", 3000, 4096, "at most 4096 records"},
    {load_overlay, "format 1", " family any", 3000, 4096, "at most 4096 records"},
    {load_overlay, "format 1", " ", (16 << 20) - 8, (16 << 20) - 7, "limit of 16777216 bytes"},
    {load_profile, DEVICE "name=", "x", 127, 128, "longer than 127 bytes"},
    {load_profile, DEVICE, " instruction mma=dpas multiply=f16 shape=8x8x16 sub_group=8", 32, 33,
     "at most 32 instructions"},
    {load_profile, DEVICE, " ", (16 << 20) - 100, 16 << 20, "limit of 16777216 bytes"},
};

static clgemm_status read_repeats(int row, int count) {
    cg_text text = {0};
    cg_text_add(&text, lengths[row].start);
    for (int i = 0; i < count; i++) cg_text_add(&text, lengths[row].repeated);
    clgemm_status status = lengths[row].read(text.data);
    cg_text_free(&text);
    return status;
}

START_TEST(counts_and_lengths) {
    ASSERT_OK(read_repeats(_i, lengths[_i].at));
    ASSERT_FAILS(read_repeats(_i, lengths[_i].past), CLGEMM_INVALID, lengths[_i].message);
}

START_TEST(an_endless_file_is_refused) {
    clgemm_context *context = NULL;
    ASSERT_FAILS(clgemm_context_create_offline("/dev/zero", NULL, &context), CLGEMM_INVALID,
                 "larger than the limit");
}

START_TEST(free_text_stays_out_of_the_source) {
    static char source[1 << 18];
    clgemm_context *context = NULL;
    ASSERT_OK(open_profile(DEVICE "vendor=nvidia generation=90 name=ALIEN driver=ALIEN "
                                  "architecture=ALIEN",
                           &context));
    clgemm_problem *problem = problem_of("gemm m=512 n=512 k=512 type=f16 # ALIEN");
    ASSERT_OK(clgemm_source(context, problem, NULL, source, sizeof source, NULL));
    ck_assert(strstr(source, "clgemm_main") && !strstr(source, "ALIEN"));
    ASSERT_FAILS(load_overlay("format 1 entry a*/b families=any loop=plain multiply=f32"),
                 CLGEMM_INVALID, "letters, digits");
    clgemm_options *options = test_options("entry=\"plain -DALIEN\"");
    ASSERT_FAILS(clgemm_source(context, problem, options, NULL, 0, NULL), CLGEMM_INVALID,
                 "unknown entry");
    ASSERT_FAILS(clgemm_options_set_recipe(options, "stages=\"2 -DALIEN\""), CLGEMM_INVALID,
                 "no whole number");
    clgemm_options_destroy(options);
    clgemm_problem_destroy(problem);
    clgemm_context_destroy(context);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("limits");
    TCase *stated = test_case(suite, "stated");
    tcase_add_loop_test(stated, sizes, 0, LENGTH(problems));
    tcase_add_loop_test(stated, counts_and_lengths, 0, LENGTH(lengths));
    tcase_add_test(stated, an_endless_file_is_refused);
    tcase_add_test(stated, free_text_stays_out_of_the_source);
    return suite;
}
