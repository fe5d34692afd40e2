// Plans for ranges on devices that are not there: how many programs they take, what the model
// predicts for them, and whether their digests tell the truth about the source.
#include "methods/emit.h"
#include "runtime/ranges/scheme.h"
#include "support/device.h"
#include "support/random.h"
#include "support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TOKENS = 2048, MOST_LAYER_PROGRAMS = 16 };

typedef struct {
    clgemm_context *context;
    cg_job most;
    cg_demand demand;
    cg_scheme scheme;
} sketch;

static clgemm_context *context_for(const char *profile) {
    clgemm_context *context = NULL;
    ASSERT_OK(clgemm_context_create_offline(profile, NULL, &context));
    return context;
}

// `sizes` has a letter for each size that ranges from 1: b, m, n or k.
static sketch *sketch_of(clgemm_context *context, const char *text, const char *sizes) {
    static const char letters[] = "bmnk";
    clgemm_range ranges[CG_SIZES];
    int count = 0;
    for (; sizes[count]; count++)
        ranges[count] =
            (clgemm_range){CLGEMM_SIZE_BATCH + (strchr(letters, sizes[count]) - letters), 1};
    clgemm_problem *problem = NULL;
    ASSERT_OK(clgemm_problem_parse(text, &problem));
    sketch *s = test_alloc(1, sizeof *s);
    s->context = context;
    ASSERT_OK(cg_job_begin(context, problem, NULL, &s->most));
    ASSERT_OK(cg_scheme_begin(&s->most, ranges, count, &s->scheme));
    s->demand = cg_demand_of(context, &s->most, &s->scheme);
    ASSERT_OK(cg_scheme_make(&s->demand, &s->scheme));
    clgemm_problem_destroy(problem);
    return s;
}

static void sketch_free(sketch *s) {
    cg_scheme_free(&s->scheme);
    cg_job_end(&s->most);
    free(s);
}

// The predicted time of an exact plan over that of the scheme's recipe.
static double predicted_ratio(sketch *s, int64_t m) {
    cg_sizes sizes = cg_grid_most(&s->scheme.grid);
    sizes.of[CLGEMM_SIZE_M - CLGEMM_SIZE_BATCH] = m;
    cg_offer exact;
    ASSERT_OK(cg_exact_offer(&s->demand, &s->scheme.draft, &sizes, &exact));
    const cg_recipe *recipe = NULL;
    ASSERT_OK(cg_scheme_draft(&s->scheme, &sizes, &recipe));
    cg_job *job = &s->scheme.draft.job;
    job->options.has_recipe = true;
    job->options.recipe = *recipe;
    cg_selection selection;
    ASSERT_OK(cg_job_select(job, cg_largest_task(&job->tasks), true, &selection));
    ASSERT_OK(cg_selection_require(&selection));
    double nanoseconds = selection.choices[0]->nanoseconds * cg_whole_over_piece(&job->tasks);
    cg_selection_free(&selection);
    return exact.nanoseconds / nanoseconds;
}

typedef struct {
    int program_count, ratio_count;
    uint64_t programs[4 * CG_MAX_RANGE_KERNELS];
    double log_sum, worst;
} tally;

static void count_programs(const cg_kernel_set *kernels, tally *t) {
    for (int i = 0; i < kernels->count; i++) {
        int at = 0;
        while (at < t->program_count && t->programs[at] != kernels->names[i].program) at++;
        if (at == t->program_count) t->programs[t->program_count++] = kernels->names[i].program;
    }
}

// Llama 3 8B: q and o, k and v, gate and up, and down.
static const char *const layer[] = {"n=4096 k=4096", "n=1024 k=4096", "n=14336 k=4096",
                                    "n=4096 k=14336"};
static const char *const weights[] = {"type=f16",
                                      "type=bf16",
                                      "type=f32",
                                      "type=f16 b_type=u4 b_scale=128x1 b_zero=128x1",
                                      "type=f32 b_type=f16",
                                      "type=s8",
                                      "type=f16 b_type=q4_k",
                                      "type=f16 b_type=q6_k",
                                      "type=f32 b_type=q4_k"};

static void check_layer(const char *profile, const char *types) {
    clgemm_context *context = context_for(profile);
    tally t = {.worst = HUGE_VAL};
    for (int i = 0; i < LENGTH(layer); i++) {
        char text[160];
        snprintf(text, sizeof text, "gemm m=%d %s trans=nt %s", TOKENS, layer[i], types);
        sketch *s = sketch_of(context, text, "m");
        count_programs(&s->scheme.kernels, &t);
        // Each is about a fifth more than the last, so most are no multiple of any tile.
        for (int64_t m = 1; m <= TOKENS; m += 1 + m / 5, t.ratio_count++) {
            double ratio = predicted_ratio(s, m);
            t.log_sum += log(ratio);
            t.worst = fmin(t.worst, ratio);
        }
        sketch_free(s);
    }
    clgemm_context_destroy(context);
    double mean = exp(t.log_sum / t.ratio_count);
    printf("%-18s %-46s programs %2d  mean %.3f  worst %.2f\n", profile, types, t.program_count,
           mean, t.worst);
    fflush(stdout);
    ck_assert_int_le(t.program_count, MOST_LAYER_PROGRAMS);
    ck_assert_double_ge(mean, 0.92);
}

static int profile_count(void) {
    int count = 0;
    while (clgemm_profile_name(count)) count++;
    return count;
}

START_TEST(a_layer_needs_few_programs_and_loses_little) {
    check_layer(clgemm_profile_name(_i % profile_count()), weights[_i / profile_count()]);
}

START_TEST(one_program_serves_sizes_that_split_k_and_those_that_do_not) {
    clgemm_options *options = test_options("entry=fma-64x64 pack=none swap=no");
    clgemm_context *context = NULL;
    ASSERT_OK(clgemm_context_create_offline("amd-gfx1100", options, &context));
    sketch *s = sketch_of(context, "gemm m=8192 n=4096 k=2048", "m");
    const cg_offer *cells = s->scheme.cells;
    int whole_cells = 0;
    for (int cell = 0; cell < s->scheme.grid.cell_count; cell++)
        whole_cells += cells[cell].recipe.split == 1;
    ck_assert_int_gt(cells[0].recipe.split, 1);
    ck_assert_int_gt(whole_cells, 0);
    ck_assert_int_eq(cg_scheme_program_count(&s->scheme), 1);
    // The greatest sizes build the program. A CPU's driver must then compile the reduction too.
    const cg_sizes most = cg_grid_most(&s->scheme.grid);
    const cg_recipe *recipe = NULL;
    ASSERT_OK(cg_scheme_draft(&s->scheme, &most, &recipe));
    ck_assert_int_eq(s->scheme.draft.launch_count, 1);
    ck_assert_pstr_eq(s->scheme.draft.steps.steps[0].spare_kernel, "clgemm_reduce");
    sketch_free(s);
    clgemm_context_destroy(context);
    clgemm_options_destroy(options);
}

// On an H200 that pair took twice its predicted time.
START_TEST(no_size_gets_stream_k_with_parts_that_wait_for_each_other) {
    clgemm_context *context = context_for("nvidia-h100");
    sketch *s = sketch_of(context, "gemm m=2048 n=4096 k=4096 trans=nt type=f16 b_type=q4_k", "m");
    int waiting_cells = 0;
    for (int cell = 0; cell < s->scheme.grid.cell_count; cell++) {
        const cg_recipe *recipe = &s->scheme.cells[cell].recipe;
        if (recipe->finish != CG_FINISH_ALL) continue;
        waiting_cells++;
        ck_assert_int_ne(recipe->schedule, CG_SCHEDULE_STREAM_K);
    }
    ck_assert_int_gt(waiting_cells, 0);
    sketch_free(s);
    clgemm_context_destroy(context);
}

START_TEST(decoding_splits_many_keys_and_not_few) {
    clgemm_context *context = context_for("nvidia-h100");
    sketch *s = sketch_of(
        context, "attention heads=32 kv_heads=8 queries=1 keys=9000 dim=128 type=f16", "n");
    cg_sizes sizes = cg_grid_most(&s->scheme.grid);
    const cg_recipe *recipe = NULL;
    ASSERT_OK(cg_scheme_draft(&s->scheme, &sizes, &recipe));
    ck_assert_int_gt(s->scheme.draft.workspace_bytes, 0);
    cg_design room;
    cg_design *design = &room;
    ASSERT_OK(cg_draft_design(&s->scheme.draft, 0, recipe, &design));
    ck_assert_int_gt(design->schedule.parts, 1);
    ck_assert_int_ne(design->recipe.finish, 0); // something must merge the parts
    sizes.of[CLGEMM_SIZE_N - CLGEMM_SIZE_BATCH] = 2;
    ASSERT_OK(cg_scheme_draft(&s->scheme, &sizes, &recipe));
    ck_assert_int_eq(s->scheme.draft.workspace_bytes, 0);
    sketch_free(s);
    clgemm_context_destroy(context);
}

// The text of the draft's steps, task by task, against what was first seen for the same digests.
static void compare_sources(sketch *s, const cg_recipe *recipe, char **sources) {
    const cg_draft *draft = &s->scheme.draft;
    const cg_facts *facts = draft->job.request.facts;
    for (int index = 0; index < draft->job.tasks.count; index++) {
        cg_design room;
        cg_design *design = &room;
        cg_steps texts = {0};
        cg_steps digests = {.is_draft = true};
        ASSERT_OK(cg_draft_design(draft, index, recipe, &design));
        ASSERT_OK(cg_emit_task(facts, &draft->job.tasks.items[index], design, &texts));
        ASSERT_OK(cg_emit_task(facts, &draft->job.tasks.items[index], design, &digests));
        ck_assert_int_eq(texts.count, digests.count);
        for (int i = 0; i < texts.count; i++) {
            const cg_step *step = &texts.steps[i];
            int at =
                cg_kernel_index(&s->scheme.kernels,
                                (cg_kernel_name){cg_step_digest(&digests.steps[i]), step->kernel});
            ck_assert_int_ge(at, 0);
            if (!sources[at]) sources[at] = strdup(step->source.data);
            ck_assert(strcmp(sources[at], step->source.data) == 0);
            ck_assert(memcmp(step->values, digests.steps[i].values, sizeof step->values) == 0);
        }
        cg_steps_free(&texts);
        cg_steps_free(&digests);
    }
}

// Too many sizes to try them all when the plan is made.
static const struct {
    const char *text, *sizes;
} vast[] = {
    {"gemm m=100000 n=4096 k=4096 trans=nt type=f16 bias=col", "m"},
    {"gemm batch=8 m=4 n=32768 k=128 trans=nt type=f16", "n"},
    {"gemm batch=8 m=4 n=128 k=100000 type=bf16", "k"},
    {"gemm batch=64 m=512 n=1024 k=512 type=f16 beta=1", "bm"},
    {"gemm m=300 n=1000 k=20000 trans=tn", "mnk"},
    {"gemm m=512 n=4096 k=8192 trans=nt type=f16 b_type=u4 b_scale=128x1", "mk"},
    {"attention heads=32 kv_heads=8 queries=512 keys=32768 dim=128 causal=yes mask=yes type=f16",
     "mn"},
    {"gemm batch=32 m=512 n=768 k=2048 trans=nt b_type=q4_k b_index=64", "bm"},
    {"attention batch=32 heads=32 kv_heads=4 queries=1 keys=32768 dim=128 type=f16 b_type=q8_0 "
     "v_type=q8_0",
     "bn"},
    {"gemm m=16384 n=1536 k=2048 trans=nt type=bf16 row_ends=64 gate=silu", "m"},
};
static const char *const sampled_profiles[] = {"nvidia-h100", "intel-a770", "amd-gfx942"};

static void check_vast(const char *profile, int which) {
    enum { CALLS = 150 };
    clgemm_context *context = context_for(profile);
    sketch *s = sketch_of(context, vast[which].text, vast[which].sizes);
    const cg_grid *grid = &s->scheme.grid;
    ck_assert(!s->demand.tries_every_size);
    printf("%-18s %-70s programs %2d\n", profile, vast[which].text,
           cg_scheme_program_count(&s->scheme));
    fflush(stdout);
    char *sources[CG_MAX_RANGE_KERNELS] = {NULL};
    test_random random = {(uint64_t)which};
    for (int call = 0; call < CALLS; call++) {
        cg_cell cell = cg_grid_cell(grid, test_random_int(&random, 0, grid->cell_count - 1));
        cg_sizes sizes = cell.low;
        for (int size = 0; size < CG_SIZES; size++) {
            int64_t step = grid->ranges[size].step;
            sizes.of[size] +=
                step *
                test_random_int(&random, 0, (int)((cell.top.of[size] - cell.low.of[size]) / step));
        }
        const cg_recipe *recipe = NULL;
        ASSERT_OK(cg_scheme_draft(&s->scheme, &sizes, &recipe));
        compare_sources(s, recipe, sources);
    }
    for (int i = 0; i < LENGTH(sources); i++) free(sources[i]);
    sketch_free(s);
    clgemm_context_destroy(context);
}

START_TEST(any_size_of_a_vast_range_has_a_program_with_its_very_source) {
    check_vast(sampled_profiles[_i % LENGTH(sampled_profiles)], _i);
}

START_TEST(and_so_on_every_profile) {
    check_vast(clgemm_profile_name(_i % profile_count()), _i / profile_count());
}

Suite *test_suite(void) {
    Suite *suite = suite_create("schemes");
    TCase *sample = test_case(suite, "sample");
    tcase_add_loop_test(sample, a_layer_needs_few_programs_and_loses_little, 0, profile_count());
    tcase_add_loop_test(sample, any_size_of_a_vast_range_has_a_program_with_its_very_source, 0,
                        LENGTH(vast));
    tcase_add_test(sample, one_program_serves_sizes_that_split_k_and_those_that_do_not);
    tcase_add_test(sample, no_size_gets_stream_k_with_parts_that_wait_for_each_other);
    tcase_add_test(sample, decoding_splits_many_keys_and_not_few);
    TCase *more = test_case(suite, "more");
    tcase_add_loop_test(more, a_layer_needs_few_programs_and_loses_little, profile_count(),
                        profile_count() * LENGTH(weights));
    tcase_add_loop_test(more, and_so_on_every_profile, 0, profile_count() * LENGTH(vast));
    return suite;
}
