#include "trial.h"

#include "reference.h"
#include "routes.h"
#include "support/device.h"
#include "support/random.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORKSPACE_ALIGNMENT = 128, OTHER_ARGS = 4 };

static bool is_output(int role) {
    return role == CLGEMM_D || role == CLGEMM_A_SUMS || role == CLGEMM_B_SUMS;
}

static double random_value(test_random *random, int role, clgemm_type type) {
    double sign = test_random_one_in(random, 2) ? -1 : 1;
    if (role == CLGEMM_A_SCALE || role == CLGEMM_B_SCALE || role == CLGEMM_D_SCALE)
        return test_random_real(random, 0.5, 2);
    switch (type) {
    case CLGEMM_S32: return sign * test_random_int(random, 1, 1000);
    case CLGEMM_S8: return test_random_int(random, -128, 127);
    case CLGEMM_U8: return test_random_int(random, 0, 255);
    case CLGEMM_S4: return test_random_int(random, -8, 7);
    case CLGEMM_U4: return test_random_int(random, 0, 15);
    case CLGEMM_E2M1:
    case CLGEMM_E3M0: return sign * test_random_real(random, 0.5, 6);
    default: return sign * test_random_real(random, 0.125, 1);
    }
}

trial *trial_create(const char *format, ...) {
    trial *t = test_alloc(1, sizeof *t);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(t->text, sizeof t->text, format, arguments);
    va_end(arguments);
    clgemm_status status = clgemm_problem_parse(t->text, &t->problem);
    ck_assert_msg(status == CLGEMM_SUCCESS, "%s: %s", t->text, clgemm_last_error());
    ASSERT_OK(clgemm_problem_get_scalars(t->problem, &t->alpha, &t->beta));
    ASSERT_OK(clgemm_problem_get_rounding(t->problem, NULL, &t->seed));
    ASSERT_OK(clgemm_problem_get_gate(t->problem, &t->gate));
    t->workspace_limit = SIZE_MAX;

    test_random random = {0};
    for (const char *c = t->text; *c; c++) random.state = random.state * 31 + (unsigned char)*c;
    for (int role = 0; role < ROLES; role++) {
        if (role > CLGEMM_K_ORDER && role < CLGEMM_POST_OPERAND) continue;
        tensor *made = &t->of[role];
        *made = tensor_create(t->problem, (clgemm_role)role);
        for (size_t i = 0; i < made->count && !is_output(role); i++) {
            double value = random_value(&random, role, made->type);
            made->values[i] = is_in_blocks(made->type) ? value : rounded_to(made->type, value);
        }
    }
    draw_indices(t, &random);
    return t;
}

void trial_destroy(trial *t) {
    for (int role = 0; role < ROLES; role++) tensor_destroy(&t->of[role]);
    clgemm_problem_destroy(t->problem);
    free(t);
}

static clgemm_options *options_of(const trial *t, const char *recipe) {
    clgemm_options *options = test_options(recipe);
    if (t->workspace_limit != SIZE_MAX)
        ASSERT_OK(clgemm_options_set_workspace_limit(options, t->workspace_limit));
    return options;
}

bool trial_multiplier(const trial *t, const char *recipe, char *word, size_t capacity) {
    clgemm_options *options = options_of(t, recipe);
    clgemm_ranking *ranking = NULL;
    ASSERT_OK(clgemm_ranking_create(test_device_get()->context, t->problem, options, &ranking));
    bool accepted = clgemm_ranking_rejection(ranking, 0) == NULL;
    if (accepted) {
        const char *found = strstr(clgemm_ranking_recipe(ranking, 0), "multiply=");
        snprintf(word, capacity, "%.*s ", (int)strcspn(found, " "), found);
    }
    clgemm_ranking_destroy(ranking);
    clgemm_options_destroy(options);
    return accepted;
}

bool trial_accepts(const trial *t, const char *recipe) {
    return trial_multiplier(t, recipe, NULL, 0);
}

static clgemm_plan *make_plan(trial *t, const char *recipe) {
    clgemm_options *options = options_of(t, recipe);
    clgemm_plan *plan = NULL;
    clgemm_status status =
        clgemm_plan_create(test_device_get()->context, t->problem, options, &plan);
    ck_assert_msg(status == CLGEMM_SUCCESS, "\"%s\" with \"%s\": %.2000s", t->text,
                  recipe ? recipe : "", clgemm_last_error());
    clgemm_options_destroy(options);
    snprintf(t->recipe, sizeof t->recipe, "%s", clgemm_plan_recipe(plan));
    t->workspace_bytes = clgemm_plan_workspace_size(plan);
    t->launches = clgemm_plan_launch_count(plan);
    return plan;
}

static void enqueue(const trial *t, const clgemm_plan *plan, const clgemm_arg *args, size_t count) {
    cl_event done = NULL;
    clgemm_status status =
        clgemm_plan_enqueue(plan, test_device_get()->queue, args, count, 0, NULL, &done);
    ck_assert_msg(status == CLGEMM_SUCCESS, "\"%s\" with \"%s\": %s", t->text, t->recipe,
                  clgemm_last_error());
    cl_int code = clWaitForEvents(1, &done);
    ck_assert_msg(code == CL_SUCCESS, "\"%s\" with \"%s\" ends in %d", t->text, t->recipe, code);
    ASSERT_CL(clReleaseEvent(done));
}

static void pack(const trial *t, clgemm_role role, test_buffer *buffer) {
    clgemm_plan *plan = NULL;
    size_t bytes = 0;
    ASSERT_OK(clgemm_plan_create_pack(test_device_get()->context, t->problem, role, &plan, &bytes));
    test_buffer packed = test_buffer_create(NULL, bytes, 0);
    const clgemm_arg args[] = {test_buffer_arg(role, buffer), test_buffer_arg(CLGEMM_D, &packed)};
    enqueue(t, plan, args, LENGTH(args));
    test_buffer_read(&packed, NULL);
    clgemm_plan_destroy(plan);
    test_buffer_destroy(buffer);
    *buffer = packed;
}

void trial_run(trial *t, const char *recipe) {
    clgemm_plan *plan = make_plan(t, recipe);
    test_buffer workspace = test_buffer_create(NULL, t->workspace_bytes, WORKSPACE_ALIGNMENT);
    test_buffer buffers[ROLES] = {0};
    clgemm_arg args[OTHER_ARGS + ROLES] = {
        test_buffer_arg(CLGEMM_WORKSPACE, &workspace), clgemm_arg_scalar(CLGEMM_ALPHA, t->alpha),
        clgemm_arg_scalar(CLGEMM_BETA, t->beta), clgemm_arg_integer(CLGEMM_SEED, t->seed)};
    size_t count = OTHER_ARGS;
    const test_buffer *bound[ROLES] = {0};
    for (int role = 0; role < ROLES; role++) {
        tensor *each = &t->of[role];
        if (!each->type) continue;
        bound[role] = &buffers[role == CLGEMM_D && t->in_place ? CLGEMM_C : role];
        buffers[role] = is_output(role) ? tensor_reserve(each) : tensor_upload(each);
        if (each->packed) pack(t, (clgemm_role)role, &buffers[role]);
        args[count++] = test_buffer_arg((clgemm_role)role, bound[role]);
    }
    enqueue(t, plan, args, count);
    for (int role = 0; role < ROLES; role++)
        if (bound[role] && is_output(role))
            ck_assert_msg(tensor_download(&t->of[role], bound[role]),
                          "\"%s\" with \"%s\" writes between the elements of %s", t->text,
                          t->recipe, clgemm_role_name((clgemm_role)role));
    test_buffer_read(&workspace, NULL);
    test_buffer_destroy(&workspace);
    for (int role = 0; role < ROLES; role++) test_buffer_destroy(&buffers[role]);
    clgemm_plan_destroy(plan);
}

void trial_check(trial *t, const char *recipe) {
    trial_run(t, recipe);
    for (int role = 0; role < ROLES; role++)
        if (t->of[role].type && is_output(role))
            reference_require(t, (clgemm_role)role, t->of[role].values, t->recipe);
}

void check_problem(const char *text, const char *recipe) {
    trial *t = trial_create("%s", text);
    trial_check(t, recipe);
    trial_destroy(t);
}

static void expect_value(const trial *t, size_t index, double expected) {
    double found = t->of[CLGEMM_D].values[index];
    if (found == expected || (isnan(found) && isnan(expected))) return;
    ck_abort_msg("\"%s\" with \"%s\": d[%zu] is %.17g, not %.17g", t->text, t->recipe, index, found,
                 expected);
}

void trial_expect(const trial *t, const double *values) {
    for (size_t i = 0; i < t->of[CLGEMM_D].count; i++) expect_value(t, i, values[i]);
}

void trial_expect_all(const trial *t, double value) {
    for (size_t i = 0; i < t->of[CLGEMM_D].count; i++) expect_value(t, i, value);
}
