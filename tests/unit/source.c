/* Source generation, for every profile. syntax.c gives the result to a compiler. */
#include "offline.h"

#include <stdlib.h>

static const char *const problems[] = {
    "gemm m=500 n=300 k=200",
    "gemm m=512 n=16 k=1024 type=f16 trans=nt bias=col post=gelu,add:full",
    "gemm m=512 n=512 k=512 type=s8 trans=nt",
    "gemm m=512 n=512 k=512 type=bf16 b_type=u4 b_scale=128x1 b_zero=128x1",
    "conv batch=2 in=32 out=32 size=14x14 filter=3x3 pad=1 type=f16 layout=nhwc pass=data stride=2",
    "conv in=32 out=32 groups=32 size=14x14 filter=3x3 layout=nhwc"};

/* After the comment that gives the recipe, which has the split in it. */
static const char *code_of(const char *source) { return strchr(source, '\n'); }

START_TEST(every_entry_that_is_offered_has_source) {
    clgemm_context *context = open_profile(clgemm_profile_name(_i), "");
    for (int i = 0; i < LENGTH(problems); i++) {
        clgemm_ranking *ranking = rank(context, problems[i], NULL, SIZE_MAX);
        ck_assert_ptr_null(clgemm_ranking_rejection(ranking, 0));
        for (int at = 0; at < clgemm_ranking_count(ranking); at++) {
            if (clgemm_ranking_rejection(ranking, at)) break;
            char *source = source_of(context, problems[i], clgemm_ranking_recipe(ranking, at));
            ASSERT_CONTAINS(source, clgemm_ranking_recipe(ranking, at));
            ASSERT_CONTAINS(source, "#line 1 \"cl/methods/");
            ck_assert_msg(!strstr(source, "this_"), "a part was not given its tensor's name");
            free(source);
        }
        clgemm_ranking_destroy(ranking);
    }
    clgemm_context_destroy(context);
}
END_TEST

static bool same_code(const char *one, const char *other, const char *recipe) {
    clgemm_context *context = open_profile("nvidia-h100", "");
    char *sources[] = {source_of(context, one, recipe), source_of(context, other, recipe)};
    bool same = strcmp(code_of(sources[0]), code_of(sources[1])) == 0;
    free(sources[0]);
    free(sources[1]);
    clgemm_context_destroy(context);
    return same;
}

#define HALF "gemm m=1024 n=1024 k=1024 type=f16 "

START_TEST(sizes_and_scalars_are_arguments_but_types_are_not) {
    const char *recipe = _i ? "entry=wgmma-128x128 split=1" : "entry=fma-64x64 split=1 pack=none";
    ck_assert(same_code(HALF, HALF "m=2048 n=4096 k=3072 alpha=3", recipe));
    ck_assert(!same_code(HALF, HALF "type=bf16", recipe));
    ck_assert(!same_code(HALF, HALF "trans=nt", recipe));
    ck_assert(!same_code(HALF, HALF "post=relu", recipe));
}
END_TEST

START_TEST(an_open_geometry_is_an_argument) {
    const char *padded = "conv in=3 out=8 size=9x9 filter=3x3 pad=1x0";
    const char *bare = "conv batch=2 in=3 out=8 size=9x9 filter=3x3";
    ck_assert(same_code(padded, bare, "entry=plain geometry=open"));
    ck_assert(!same_code(padded, bare, "entry=plain geometry=fixed"));
}
END_TEST

static bool contains(const char *profile, const char *problem, const char *text) {
    clgemm_context *context = open_profile(profile, "");
    char *source = source_of(context, problem, NULL);
    bool found = strstr(source, text) != NULL;
    free(source);
    clgemm_context_destroy(context);
    return found;
}

START_TEST(offsets_are_wide_only_where_they_must_be) {
    ck_assert(contains("nvidia-a100", "gemm m=3 n=64 k=64", "#define offset_t int\n"));
    ck_assert(
        contains("nvidia-a100", "gemm m=3 n=64 k=64 lda=1073741824", "#define offset_t long\n"));
}
END_TEST

START_TEST(vendor_code_goes_to_its_vendor_alone) {
    static const char *const profiles[] = {"nvidia-h100", "intel-pvc", "amd-gfx942", "small-gpu"};
    static const char *const markers[] = {"wgmma.mma_async", "intel_sub_group_",
                                          "__builtin_amdgcn_mfma"};
    for (int p = 0; p < LENGTH(profiles); p++)
        for (int m = 0; m < LENGTH(markers); m++)
            ck_assert_msg(contains(profiles[p], HALF "m=8192 n=8192", markers[m]) == (p == m),
                          "%s and %s", profiles[p], markers[m]);
}
END_TEST

/* The bytes that a kernel's buffers and its struct of values take, by OpenCL's rules. */
static int argument_bytes(const char *source) {
    const char *end = strstr(source, "} Values;");
    const char *at = end;
    while (*at != '{') at--;
    int bytes = 0;
    for (at = strchr(at, '\n') + 1; at < end; at = strchr(at, '\n') + 1) {
        int size = strncmp(at, "    long", 8) == 0 || strncmp(at, "    double", 10) == 0 ? 8 : 4;
        bytes = (bytes + size - 1) / size * size + size;
    }
    bytes = (bytes + 7) / 8 * 8;
    for (at = strstr(end, "KERNEL_PARAMETERS"); *at != '\n'; at++) bytes += *at == '*' ? 8 : 0;
    return bytes;
}

#define STRIDED "conv pass=data batch=2 in=32 out=32 pad=1 stride=2 type=f16 layout=nhwc "

START_TEST(joined_phases_keep_within_the_arguments_that_opencl_promises) {
    static const char *const shapes[] = {"size=16x16 filter=3x3", "size=16x16x16 filter=3x3x3",
                                         "size=32x32x32 filter=3x3x3 batch=4096",
                                         "size=256x256 filter=3x3 batch=4096"};
    clgemm_context *context = open_profile("amd-gfx942", "");
    words problem = {STRIDED};
    words_add(&problem, "%s beta=1 bias=channel post=relu", shapes[_i]);
    for (int posts = 0; posts < 5; posts++) {
        char *source = source_of(context, problem.text, NULL);
        ck_assert_msg(argument_bytes(source) <= 1024, "%s", problem.text);
        if (_i == 0 && posts == 0) ASSERT_CONTAINS(source, "call->phases[3]");
        free(source);
        words_add(&problem, ",mul:full");
    }
    clgemm_context_destroy(context);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("source");
    TCase *all = test_case(suite, "all");
    tcase_add_loop_test(all, every_entry_that_is_offered_has_source, 0, profile_count());
    tcase_add_loop_test(all, sizes_and_scalars_are_arguments_but_types_are_not, 0, 2);
    tcase_add_test(all, an_open_geometry_is_an_argument);
    tcase_add_test(all, offsets_are_wide_only_where_they_must_be);
    tcase_add_test(all, vendor_code_goes_to_its_vendor_alone);
    tcase_add_loop_test(all, joined_phases_keep_within_the_arguments_that_opencl_promises, 0, 4);
    return suite;
}
