// On every shipped profile, the self-check runs the very programs that it is meant to check, on
// every path that the problem takes.
#include "methods/emit.h"
#include "product.h"
#include "runtime/job.h"
#include "runtime/self_check/stand_in.h"
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>

enum { BEST = 2 };                     // of the entries for each problem
static const double most_effort = 2e9; // a large miniature would lengthen a cold start

static const char *const workloads[] = {WORKLOADS "/gemm.txt", WORKLOADS "/conv.txt",
                                        WORKLOADS "/gemm-random.txt", WORKLOADS "/conv-random.txt"};
static const char *const variants[] = {"",
                                       "type=f16",
                                       "type=f16 layout=nhwc",
                                       "type=f16 pass=data",
                                       "type=bf16 layout=nhwc pass=weights",
                                       "pass=data math=tf32,atomic",
                                       "type=f16 b_type=u4 b_scale=128x1 b_zero=128x1",
                                       "type=e4m3 a_scale=row b_scale=col",
                                       "type=e4m3 a_scale=1x128 b_scale=128x128",
                                       "type=s8 a_zero=scalar b_sums=yes",
                                       "type=bf16 beta=1 bias=col post=gelu,add b_packed=yes",
                                       "type=f64 order=col",
                                       "math=tf32x3",
                                       "a_sums=yes b_sums=yes trans=tn"};

static int stride = 1, turn; // every problem is tried, or only one in `stride`

static void take_a_sample(void) { stride = 7; }
static void take_all(void) { stride = 1; }

// Gives the paths, of any step, that no miniature covers, and adds up the miniatures' effort.
static cg_paths uncovered(const cg_facts *facts, const cg_original *original, const cg_steps *steps,
                          double *effort) {
    cg_stand_in *stand_in = test_alloc(1, sizeof *stand_in);
    cg_paths *missing = test_alloc((size_t)steps->count, sizeof *missing);
    cg_paths_of_original(original, steps, missing);
    cg_paths left = 1;
    for (cg_paths gained = 1; left && gained;) {
        if (cg_choose_stand_in(facts, original, steps, missing, stand_in) != CLGEMM_SUCCESS) break;
        left = gained = 0;
        *effort += stand_in->miniature.effort;
        for (int i = 0; i < steps->count; i++) {
            gained |= missing[i] & stand_in->covers[i];
            left |= missing[i] &= ~stand_in->covers[i];
        }
    }
    cg_stand_in_free(stand_in);
    free(missing);
    free(stand_in);
    return left;
}

static int check_choices(clgemm_context *context, const cg_job *job, int index, const char *text) {
    const cg_facts *facts = &context->device.facts;
    cg_steps *steps = test_alloc(1, sizeof *steps);
    cg_selection selection;
    ASSERT_OK(cg_job_select(job, index, false, &selection));
    int count = (int)cg_min(selection.accepted, BEST);
    for (int rank = 0; rank < count; rank++) {
        const cg_design *design = &selection.choices[rank]->design;
        ASSERT_OK(cg_emit(facts, job->tasks.items[index].contraction, design, steps));
        double effort = 0;
        cg_paths left =
            uncovered(facts, &(cg_original){&job->tasks.items[index], design}, steps, &effort);
        ck_assert_msg(effort < most_effort, "checking %s on %s takes %.0f products, for %s",
                      design->recipe.entry, facts->name, effort, text);
        ck_assert_msg(left == 0, "no miniature takes the paths %llx of %s on %s, for %s",
                      (unsigned long long)left, design->recipe.entry, facts->name, text);
        cg_steps_free(steps);
    }
    cg_selection_free(&selection);
    free(steps);
    return count;
}

static int check_problem(clgemm_context *context, const char *text) {
    clgemm_problem *problem = NULL;
    if (clgemm_problem_parse(text, &problem) != CLGEMM_SUCCESS)
        return 0; // a comment, or a mismatch
    int checked = 0;
    cg_job job;
    if (!strstr(text, "f64") || cg_can(&context->device.facts, CG_HAS_F64)) {
        ASSERT_OK(cg_job_begin(context, problem, NULL, &job));
        for (int i = 0; i < job.tasks.count; i++)
            if (job.tasks.items[i].kind == CG_TASK_CONTRACTION)
                checked += check_choices(context, &job, i, text);
        cg_job_end(&job);
    }
    clgemm_problem_destroy(problem);
    return checked;
}

static int check_workload(clgemm_context *context, const char *file_name) {
    FILE *file = fopen(file_name, "r");
    ck_assert_ptr_nonnull(file);
    int checked = 0;
    for (char line[256]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "#\n")] = '\0';
        for (int i = 0; i < LENGTH(variants); i++) {
            if (turn++ % stride != 0) continue;
            char text[512];
            snprintf(text, sizeof text, "%s %s", line, variants[i]);
            checked += check_problem(context, text);
        }
    }
    fclose(file);
    return checked;
}

static void check_profile(const char *profile) {
    clgemm_context *context = NULL;
    ASSERT_OK(clgemm_context_create_offline(profile, NULL, &context));
    for (int i = 0; i < LENGTH(workloads); i++)
        ck_assert_int_gt(check_workload(context, workloads[i]), 20);
    clgemm_context_destroy(context);
}

START_TEST(miniatures_cover_every_path_on_a_gpu) { check_profile(clgemm_profile_name(_i)); }

// Single images, which only their pixels can enlarge; copies and sums whose program depends on a
// size; and problems that only a miniature of drawn sizes covers.
static const char *const awkward[] = {
    "conv in=16 out=16 size=1000x1000 filter=9 pad=4 layout=nhwc",
    "conv in=1 out=1 size=2508x2508 filter=3 pad=1 layout=nhwc type=bf16",
    "conv in=256 out=256 size=13619 filter=7 dilation=3 pad=9 layout=nhwc pass=weights type=bf16",
    "conv batch=146 in=320 out=1024 size=7x7 filter=1x7 pad=0x3 type=f16",
    "conv batch=2 in=96 out=32 size=107x107x107 filter=3 stride=2 pad=1 type=f16",
    "gemm m=224 n=192 k=1048576 a_type=u8 b_type=s8 a_zero=tensor a_zero_type=s32 d_type=f32",
    "gemm m=64 n=96 k=532912 trans=nt a_type=u8 b_type=s8 a_scale=row a_zero=row d_type=f16",
    "conv batch=15 in=256 out=256 size=1302 filter=31 pad=15 groups=256 type=f16",
    "gemm batch=46367 b_batch=1 m=7 n=176 k=15 trans=nt order=col type=f16"};

START_TEST(miniatures_cover_awkward_problems) {
    clgemm_context *context = NULL;
    ASSERT_OK(clgemm_context_create_offline(_i ? "amd-gfx1100" : "nvidia-h100", NULL, &context));
    for (int i = 0; i < LENGTH(awkward); i++)
        ck_assert_int_gt(check_problem(context, awkward[i]), 0);
    clgemm_context_destroy(context);
}

static const int vector_bytes[] = {16, 32, 64};

START_TEST(miniatures_cover_every_path_on_a_cpu) {
    path folder = scratch_create();
    path file = path_in(&folder, "profile");
    char text[256];
    snprintf(text, sizeof text,
             "format 1 device name=CPU vendor=other kind=cpu units=%d vector_bytes=%d "
             "max_group=4096 local_bytes=262144 features=f64",
             vector_bytes[_i] / 2, vector_bytes[_i]);
    write_file(&file, text, strlen(text));
    check_profile(file.text);
    scratch_remove(&folder);
}

static void add_case(Suite *suite, const char *name, SFun choose) {
    int profiles = 0;
    while (clgemm_profile_name(profiles)) profiles++;
    TCase *tests = test_case(suite, name);
    tcase_add_checked_fixture(tests, choose, NULL);
    tcase_add_loop_test(tests, miniatures_cover_every_path_on_a_gpu, 0, profiles);
    tcase_add_loop_test(tests, miniatures_cover_awkward_problems, 0, 2);
    tcase_add_loop_test(tests, miniatures_cover_every_path_on_a_cpu, 0, LENGTH(vector_bytes));
}

Suite *test_suite(void) {
    Suite *suite = suite_create("miniatures");
    add_case(suite, "sample", take_a_sample);
    add_case(suite, "every", take_all);
    return suite;
}
