// The interface of a method: a new one that shared code has never heard of, and the table's own.
#include "methods/design.h"
#include "methods/emit.h"
#include "methods/plain/plain.h"
#include "methods/table.h"
#include "parts/kernel.h"
#include "runtime/job.h"
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 7, TEMPORARIES = 40, TEMPORARY_BYTES = 1000 };

typedef struct {
    int temporaries; // that each step asks for
} greedy_state;

CG_STATE(greedy_state);

static const char *design_greedy(const cg_facts *facts, const cg_traits *traits,
                                 cg_design *design) {
    keep_state(design, (greedy_state){TEMPORARIES});
    return cg_plain_method.design(facts, traits, design);
}

static const char *schedule_greedy(const cg_facts *facts, const cg_traits *traits,
                                   cg_design *design) {
    const char *reason = cg_plain_method.schedule(facts, traits, design);
    design->workspace.size += cg_room_for(TEMPORARY_BYTES) * STEPS * TEMPORARIES;
    return reason;
}

static void bind_temporaries(cg_binder *binder) {
    for (int i = 0; i < state_of(binder->emitter->design).temporaries; i++) {
        char name[16];
        snprintf(name, sizeof name, "t%d", i);
        cg_bind_buffer(cg_at(binder, "own.%s", name), name, CLGEMM_WORKSPACE,
                       cg_ask_for_temporary(binder->emitter->builder, TEMPORARY_BYTES));
    }
}

static void add_no_files(const cg_emitter *emitter) { (void)emitter; }

static clgemm_status emit_greedy(cg_builder *builder, const cg_contraction *seen,
                                 const cg_design *design) {
    static const cg_kernel kernel = {.add_files = add_no_files, .bind = bind_temporaries};
    for (int i = 1; i < STEPS; i++) CG_TRY(cg_append_kernel(builder, seen, design, &kernel));
    return cg_append_product(builder, seen, design, &kernel);
}

static const cg_method greedy = {.name = "greedy",
                                 .can = CG_TAKES_MATRICES | CG_HAS_NO_TILES,
                                 .design = design_greedy,
                                 .emit = emit_greedy,
                                 .schedule = schedule_greedy};

typedef struct {
    clgemm_context *context;
    cg_job job;
    cg_traits traits;
    cg_design design;
} bench;

static bench *begin(const char *text) {
    bench *b = test_alloc(1, sizeof *b);
    clgemm_problem *problem = NULL;
    ASSERT_OK(clgemm_context_create_offline("nvidia-h100", NULL, &b->context));
    ASSERT_OK(clgemm_problem_parse(text, &problem));
    ASSERT_OK(cg_job_begin(b->context, problem, NULL, &b->job));
    cg_traits_of(b->job.tasks.items->contraction, &b->traits);
    clgemm_problem_destroy(problem);
    return b;
}

static void end(bench *b) {
    cg_job_end(&b->job);
    clgemm_context_destroy(b->context);
    free(b);
}

static const char *design_with(bench *b, cg_recipe recipe) {
    recipe.multiply = b->traits.multiplies;
    const char *reason = cg_design_kernel(b->job.request.facts, &b->traits, &recipe, &b->design);
    return reason ? reason : cg_design_schedule(b->job.request.facts, &b->traits, &b->design);
}

START_TEST(steps_and_temporaries_have_no_limit) {
    bench *b = begin("gemm m=9 n=9 k=9");
    ck_assert_pstr_eq(design_with(b, (cg_recipe){.method = &greedy}), NULL);
    cg_steps steps;
    ASSERT_OK(cg_emit(b->job.request.facts, b->traits.contraction, &b->design, &steps));
    ck_assert_int_eq(steps.count, STEPS);
    ck_assert_int_eq(steps.product, STEPS - 1);
    int64_t used = 0;
    int found = 0;
    for (int i = 0; i < steps.count; i++) {
        const cg_arguments *arguments = &steps.steps[i].arguments;
        for (int j = 0; j < arguments->buffer_count; j++) {
            if (arguments->buffers[j].role != CLGEMM_WORKSPACE) continue;
            ck_assert_int_ge(arguments->buffers[j].base, used);
            ck_assert_int_eq(arguments->buffers[j].base % CG_WORKSPACE_ALIGNMENT, 0);
            used = arguments->buffers[j].base + TEMPORARY_BYTES;
            found++;
        }
    }
    ck_assert_int_eq(found, (intmax_t)STEPS * TEMPORARIES);
    ck_assert_int_le(used, b->design.workspace.size);
    cg_steps_free(&steps);
    end(b);
}

START_TEST(a_temporary_that_was_not_counted_is_refused) {
    bench *b = begin("gemm m=9 n=9 k=9");
    ck_assert_pstr_eq(design_with(b, (cg_recipe){.method = &greedy}), NULL);
    keep_state(&b->design, (greedy_state){TEMPORARIES + 1});
    cg_steps steps;
    ASSERT_FAILS(cg_emit(b->job.request.facts, b->traits.contraction, &b->design, &steps),
                 CLGEMM_BUILD_FAILED, "more workspace");
    cg_steps_free(&steps);
    end(b);
}

static const struct {
    const char *problem;
    cg_recipe recipe;
    const char *reason;
} beyond_its_abilities[] = {
    {"gemm m=9 n=4 k=9 batch=8", {.method = &greedy, .swap = CG_SWAP_GROUPS}, "swap=groups"},
    {"gemm m=0 n=9 k=9 b_sums=yes", {.method = &greedy}, "empty"},
    {"conv in=8 out=8 size=16x16 filter=3x3 stride=2 pad=1 pass=data layout=nhwc",
     {.method = &greedy},
     "phase"},
    {"conv in=8 out=8 size=9x9 filter=3x3",
     {.method = &greedy, .geometry = CG_GEOMETRY_OPEN},
     "geometry"},
};

START_TEST(a_method_is_asked_only_for_what_it_can_do) {
    bench *b = begin(beyond_its_abilities[_i].problem);
    const char *reason = design_with(b, beyond_its_abilities[_i].recipe);
    ck_assert_ptr_nonnull(reason);
    ASSERT_CONTAINS(reason, beyond_its_abilities[_i].reason);
    end(b);
}

START_TEST(each_word_of_the_table_reads_as_its_method) {
    for (const cg_named_item *row = cg_methods; row->name; row++) {
        char text[64];
        snprintf(text, sizeof text, "loop=%s", row->name);
        cg_recipe recipe;
        ASSERT_OK(cg_recipe_parse(text, &recipe));
        ck_assert_ptr_eq(recipe.method, row->item);
        cg_text printed = {0};
        cg_recipe_print(&recipe, &printed);
        ck_assert_str_eq(printed.data,
                         strcmp(row->name, "specialized") == 0 ? "loop=specialised" : text);
        cg_text_free(&printed);
    }
}

Suite *test_suite(void) {
    Suite *suite = suite_create("methods");
    TCase *all = test_case(suite, "all");
    tcase_add_test(all, steps_and_temporaries_have_no_limit);
    tcase_add_test(all, a_temporary_that_was_not_counted_is_refused);
    tcase_add_loop_test(all, a_method_is_asked_only_for_what_it_can_do, 0,
                        LENGTH(beyond_its_abilities));
    tcase_add_test(all, each_word_of_the_table_reads_as_its_method);
    return suite;
}
