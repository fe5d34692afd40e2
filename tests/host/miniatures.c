// On every shipped profile, the self-check of every vendor entry runs the very program that it is
// meant to check. Otherwise it would cost a second compile, and prove less.
#include "runtime/self_check.h"
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const workloads[] = {WORKLOADS "/gemm.txt", WORKLOADS "/conv.txt"};
static const char *const variants[] = {"",
                                       "type=f16",
                                       "type=f16 layout=nhwc",
                                       "type=f16 pass=data",
                                       "type=bf16 layout=nhwc pass=weights",
                                       "pass=data math=tf32,atomic",
                                       "type=f16 b_type=u4 b_scale=128x1 b_zero=128x1",
                                       "type=e4m3 a_scale=row b_scale=col",
                                       "type=s8 a_zero=scalar b_sums=yes",
                                       "type=bf16 beta=1 bias=col post=gelu,add b_packed=yes",
                                       "type=f64 order=col",
                                       "math=tf32x3"};

// No small problem needs a program with 64-bit offsets, so this gives false for one.
static bool find_key(cg_suspect *suspect) {
    const clgemm_context *context = suspect->context;
    const cg_original *original = &suspect->original;
    cg_steps *steps = test_alloc(1, sizeof *steps);
    ASSERT_OK(cg_emit(&context->device.facts, &original->lowering->items[original->index],
                      original->design, steps));
    const cg_step *product = &steps->steps[steps->product];
    suspect->key = cg_program_key(&context->device, product);
    bool is_narrow = strstr(product->source.data, "#define offset_t int") != NULL;
    cg_steps_free(steps);
    free(steps);
    return is_narrow;
}

static int check_choices(clgemm_context *context, const cg_job *job, int index, const char *text) {
    enum { BEST = 3 };
    cg_miniature *miniature = test_alloc(1, sizeof *miniature);
    cg_selection selection;
    int checked = 0;
    ASSERT_OK(cg_job_select(job, index, false, &selection));
    for (int rank = 0; rank < selection.accepted && checked < BEST; rank++) {
        const cg_design *design = &selection.choices[rank]->design;
        if (!cg_wants_self_check(CLGEMM_CHECK_VENDOR, design)) continue;
        cg_suspect suspect = {context, {&job->normal, &job->lowering, index, design}, {0, 0}};
        bool is_narrow = find_key(&suspect);
        bool is_same = false;
        clgemm_status status = cg_choose_miniature(&suspect, miniature, &is_same);
        ck_assert_msg(status == CLGEMM_SUCCESS && is_same == is_narrow, "%s: %s for %s: %s",
                      context->device.facts.name, design->recipe.entry, text,
                      status ? clgemm_last_error() : "its miniature needs another program");
        checked++;
    }
    cg_selection_free(&selection);
    free(miniature);
    return checked;
}

static int check_problem(clgemm_context *context, const char *text) {
    clgemm_problem *problem = NULL;
    if (clgemm_problem_parse(text, &problem) != CLGEMM_SUCCESS)
        return 0; // a comment, or a mismatch
    int checked = 0;
    cg_job job;
    ASSERT_OK(cg_job_begin(context, problem, NULL, &job));
    if (!cg_uses_f64(job.lowering.items) || cg_can(&context->device.facts, CG_HAS_F64))
        for (int i = 0; i < job.lowering.count; i++)
            checked += check_choices(context, &job, i, text);
    free(job.lowering.items);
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
            char text[512];
            snprintf(text, sizeof text, "%s %s", line, variants[i]);
            checked += check_problem(context, text);
        }
    }
    fclose(file);
    return checked;
}

START_TEST(miniatures_need_the_same_program) {
    int checked = 0;
    for (int i = 0; clgemm_profile_name(i); i++) {
        clgemm_context *context = NULL;
        ASSERT_OK(clgemm_context_create_offline(clgemm_profile_name(i), NULL, &context));
        checked += check_workload(context, workloads[_i]);
        clgemm_context_destroy(context);
    }
    ck_assert_int_gt(checked, 100);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("miniatures");
    tcase_add_loop_test(test_case(suite, "workloads"), miniatures_need_the_same_program, 0,
                        LENGTH(workloads));
    return suite;
}
