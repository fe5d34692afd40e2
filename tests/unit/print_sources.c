// Prints kernels for test_contract.py: each entry on each profile, and each method and instruction
// on each problem. Unlike clgemm_source(), it includes the kernels that come before a product.
// usage: print_sources EXTRA_PROFILE [PROBLEM RECIPE]...
#include "methods/emit.h"
#include "ops/lower.h"
#include "ops/operation.h"
#include "runtime/job.h"

#include <stdio.h>
#include <stdlib.h>

enum { KEY_BYTES = 1024 };

static void require(clgemm_status status) {
    if (status == CLGEMM_SUCCESS) return;
    fprintf(stderr, "%s\n", clgemm_last_error());
    exit(EXIT_FAILURE);
}

// True the first time that it is asked about a pair.
static bool is_new(cg_text *seen, const char *name, int number) {
    char key[KEY_BYTES];
    snprintf(key, sizeof key, "<%s %d>", name, number);
    if (strstr(cg_text_string(seen), key)) return false;
    cg_text_add(seen, key);
    return true;
}

static void print_kernels(const cg_job *job, int task, const cg_design *design) {
    cg_steps steps;
    require(cg_emit(job->request.facts, job->tasks.items[task].contraction, design, &steps));
    for (int i = 0; i < steps.count; i++)
        printf("\f%s\n%s", design->recipe.entry, cg_text_string(&steps.steps[i].source));
    cg_steps_free(&steps);
}

// `entries` holds what this profile has printed, and `kinds` what this problem has.
static void print_new_choices(const cg_job *job, cg_text *entries, cg_text *kinds) {
    cg_selection selection;
    int task = cg_largest_task(&job->tasks);
    clgemm_status status = cg_job_select(job, task, false, &selection);
    if (status == CLGEMM_UNSUPPORTED) return; // some devices have no f64
    require(status);
    for (int i = 0; i < selection.accepted; i++) {
        const cg_design *design = &selection.choices[i]->design;
        bool is_new_entry = is_new(entries, design->recipe.entry, 0);
        int kind = design->recipe.mma * CG_MUL_END + design->multiply;
        if (is_new(kinds, design->recipe.method->name, kind) || is_new_entry)
            print_kernels(job, task, design);
    }
    cg_selection_free(&selection);
}

static void print_task(const cg_job *job, const cg_task *task) {
    cg_steps steps = {0};
    require(cg_emit_task(job->request.facts, task, NULL, &steps));
    printf("\f\n%s", cg_text_string(&steps.steps->source));
    cg_steps_free(&steps);
}

// The kernels that have no entries.
static void print_other_tasks(const cg_job *job) {
    for (const cg_task *task = job->tasks.items; task < job->tasks.items + job->tasks.count; task++)
        if (cg_has_one_kernel(task->kind)) print_task(job, task);
}

// Nothing else adds 1 to what it copies.
static void print_import(const cg_job *job) {
    clgemm_problem normal = job->normal;
    const cg_operation *operation = cg_operation_of(&normal);
    cg_form *form = NULL;
    if (!operation->prepare_import ||
        operation->prepare_import(&normal, CLGEMM_B_ZERO, CLGEMM_GPTQ, &form) != CLGEMM_SUCCESS)
        return;
    cg_task_list tasks;
    require(cg_lower(form, &normal, &tasks));
    print_task(job, tasks.items);
    cg_tasks_free(&tasks);
}

static void print_problem(const clgemm_context *context, const char *text, const char *recipe,
                          cg_text *entries, cg_text *kinds) {
    clgemm_problem *problem = NULL;
    clgemm_options *options = NULL;
    cg_job job;
    require(clgemm_problem_parse(text, &problem));
    require(clgemm_options_create(&options));
    if (*recipe) require(clgemm_options_set_recipe(options, recipe));
    require(cg_job_begin(context, problem, options, &job));
    print_new_choices(&job, entries, kinds);
    print_other_tasks(&job);
    print_import(&job);
    cg_job_end(&job);
    clgemm_options_destroy(options);
    clgemm_problem_destroy(problem);
}

static void print_profile(const char *profile, int problems, char *const *words, cg_text *kinds) {
    clgemm_context *context = NULL;
    clgemm_options *options = NULL;
    cg_text entries = {0};
    require(clgemm_options_create(&options));
    require(clgemm_options_set_catalog(options, "")); // keeps the user's own overlay out
    require(clgemm_context_create_offline(profile, options, &context));
    for (int i = 0; i < problems; i++, words += 2)
        print_problem(context, words[0], words[1], &entries, &kinds[i]);
    cg_text_free(&entries);
    clgemm_context_destroy(context);
    clgemm_options_destroy(options);
}

int main(int argc, char **argv) {
    int problems = argc / 2 - 1;
    cg_text *kinds = problems > 0 ? calloc((size_t)problems, sizeof *kinds) : NULL;
    if (!kinds) return EXIT_FAILURE;
    print_profile(argv[1], problems, argv + 2, kinds);
    for (int i = 0; clgemm_profile_name(i); i++)
        print_profile(clgemm_profile_name(i), problems, argv + 2, kinds);
    for (int i = 0; i < problems; i++) cg_text_free(&kinds[i]);
    free(kinds);
    return EXIT_SUCCESS;
}
