#include "fuzz.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 64 };

void fuzz_require(bool holds, const char *promise) {
    if (holds) return;
    fprintf(stderr, "broken: %s\nlast error: %s\n", promise, clgemm_last_error());
    abort();
}

bool fuzz_accepted(clgemm_status status) {
    if (status == CLGEMM_SUCCESS) return true;
    fuzz_require(status == CLGEMM_INVALID || status == CLGEMM_UNSUPPORTED, "the input is blamed");
    fuzz_require(clgemm_last_error()[0], "a refusal has a message");
    return false;
}

char *fuzz_string(const uint8_t *bytes, size_t count) {
    char *text = calloc(count + 1, 1);
    if (!text) abort();
    memcpy(text, bytes, count);
    return text;
}

// It does without the user's own overlay.
static clgemm_context *open_offline(const char *profile) {
    clgemm_options *options = NULL;
    clgemm_context *context = NULL;
    fuzz_require(!clgemm_options_create(&options) && !clgemm_options_set_catalog(options, ""),
                 "options can be made");
    fuzz_accepted(clgemm_context_create_offline(profile, options, &context));
    clgemm_options_destroy(options);
    return context;
}

clgemm_context *fuzz_open_profile(const char *text) {
    FILE *file = tmpfile();
    if (!file || fputs(text, file) < 0 || fflush(file) != 0) abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    clgemm_context *context = open_offline(path);
    fclose(file);
    return context;
}

const clgemm_context *fuzz_some_device(size_t choice) {
    static clgemm_context *devices[MAX_DEVICES];
    static size_t count;
    if (count == 0) {
        for (; count + 1 < MAX_DEVICES && clgemm_profile_name((int)count); count++)
            devices[count] = open_offline(clgemm_profile_name((int)count));
        devices[count++] =
            fuzz_open_profile("format 1 device kind=cpu units=8 max_group=4096 vector_bytes=64 "
                              "local_bytes=1048576 cache_bytes=33554432 features=f64");
    }
    fuzz_require(devices[choice % count], "shipped profiles load");
    return devices[choice % count];
}

const clgemm_problem *fuzz_some_problem(size_t choice) {
    static const char *const texts[] = {
        "gemm m=1024 n=2048 k=512 type=f16 trans=nt",
        "gemm m=129 n=65 k=100001 batch=3 beta=1 math=tf32,atomic",
        "gemm m=2 n=4096 k=4096 type=bf16 b_type=u4 b_scale=128x1 trans=nt",
        "gemm m=256 n=256 k=256 type=s8 trans=nt",
        "gemm m=2000000000 n=1000 k=33 type=f64 trans=tn",
        "conv batch=8 in=64 out=64 groups=64 size=56x56 filter=3x3 layout=nhwc",
        "conv batch=2 in=8 out=8 groups=8 size=9x6 filter=3x3 pad=1 layout=nhwc pass=weights",
        "gemm m=300 n=20 k=5000 a_type=u8 b_type=s8 a_sums=yes b_sums=yes",
        "gemm m=9 n=512 k=1024 trans=nt type=f16 b_type=q4_k row_ends=3 gate=silu",
        "attention batch=2 heads=8 kv_heads=2 queries=300 keys=700 dim=64 causal=yes type=f16",
        "herk n=150 k=70 type=c64",
        "conv batch=8 in=64 out=128 size=28x28 filter=3x3 stride=2 pad=1 type=f16 pass=data"};
    static clgemm_problem *problems[sizeof texts / sizeof *texts];
    choice %= sizeof texts / sizeof *texts;
    if (!problems[choice])
        fuzz_require(!clgemm_problem_parse(texts[choice], &problems[choice]), texts[choice]);
    return problems[choice];
}

void fuzz_plan(const clgemm_context *context, const clgemm_problem *problem,
               const clgemm_options *options) {
    clgemm_ranking *ranking = NULL;
    if (!fuzz_accepted(clgemm_ranking_create(context, problem, options, &ranking))) return;
    if (!clgemm_ranking_rejection(ranking, 0)) {
        fuzz_require(!isnan(clgemm_ranking_nanoseconds(ranking, 0)), "a score is a number");
        clgemm_options *forcing = NULL;
        fuzz_require(!clgemm_options_create(&forcing) &&
                         !clgemm_options_set_recipe(forcing, clgemm_ranking_recipe(ranking, 0)),
                     "a printed recipe can be read");
        clgemm_options_destroy(forcing);
        fuzz_accepted(clgemm_source(context, problem, options, NULL, 0, NULL));
    }
    clgemm_ranking_destroy(ranking);
}
