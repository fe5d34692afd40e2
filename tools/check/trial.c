#include "check/trial.h"

#include "common/buffers.h"
#include "common/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EFFORT = TOOL_EFFORT_CAREFUL / 4, WORD_BYTES = 64 };

typedef enum { PASSED, SKIPPED, REFUSED, NO_PLAN, WRONG } size_outcome;

// Replaces `text` with the problem of size `index`; false if there are no more.
static bool write_problem(const check_trial *trial, int index, cg_text *text) {
    const char *words = trial->which->problem;
    int operation = (int)strcspn(words, " ");
    text->length = 0;
    cg_text_format(text, "%.*s", operation, words);
    if (!check_add_size(trial->which, trial->tile, index, text)) return false;
    cg_text_format(text, " %s%s", trial->type->words, words + operation);
    return true;
}

// A tiny tile would give sizes too small to test anything, so it is doubled up to at least 8.
static int64_t at_least_eight(int64_t size) {
    size = size > 0 ? size : 1;
    while (size < 8) size *= 2;
    return size;
}

static void pin(check_trial *trial, const char *accepted, const char *key) {
    char value[WORD_BYTES];
    size_t used = strlen(trial->recipe);
    if (!tool_find_value(trial->recipe, key, value, sizeof value) &&
        tool_find_value(accepted, key, value, sizeof value))
        snprintf(trial->recipe + used, sizeof trial->recipe - used, " %s=%s", key, value);
}

static bool has_word(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = strstr(words, word); length && at; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
    return false;
}

static void adopt_recipe(const tool_session *session, const char *accepted, check_trial *trial) {
    char value[WORD_BYTES] = "1x1x1";
    int64_t tile[3];
    tool_find_value(accepted, "tile", value, sizeof value);
    char *rest = value;
    for (int i = 0; i < 3; i++) tile[i] = at_least_eight(strtol(rest + (*rest == 'x'), &rest, 10));
    bool swapped = tool_find_value(accepted, "swap", value, sizeof value) && has_word("yes", value);
    int64_t occupancy =
        tool_find_value(accepted, "resident", value, sizeof value) ? strtol(value, NULL, 10) : 1;
    trial->tile =
        (check_tile){tile[swapped], tile[!swapped], tile[2], occupancy * session->device.units};
    trial->is_native = tool_find_value(accepted, "multiply", value, sizeof value) &&
                       has_word(trial->type->multiplies, value);
    // Left to the selector, these would change with the size, and each change is a compile.
    pin(trial, accepted, "swap");
    pin(trial, accepted, "pack");
}

static tool_status rank_first_size(const tool_session *session, const check_trial *trial,
                                   clgemm_ranking **ranking) {
    cg_text text = {0};
    clgemm_problem *problem = NULL;
    write_problem(trial, 0, &text);
    clgemm_status status = clgemm_options_set_recipe(session->options, trial->recipe);
    if (!status) status = clgemm_problem_parse(cg_text_string(&text), &problem);
    if (!status)
        status = clgemm_ranking_create(session->context, problem, session->options, ranking);
    tool_status outcome = tool_library(status);
    clgemm_problem_destroy(problem);
    cg_text_free(&text);
    return outcome;
}

static tool_status follow_ranking(const tool_session *session, check_trial *trial) {
    clgemm_ranking *ranking = NULL;
    TOOL_TRY(rank_first_size(session, trial, &ranking));
    const char *rejection = clgemm_ranking_rejection(ranking, 0);
    if (rejection)
        tool_set_error("%s", rejection);
    else
        adopt_recipe(session, clgemm_ranking_recipe(ranking, 0), trial);
    clgemm_ranking_destroy(ranking);
    return rejection ? TOOL_UNSUPPORTED : TOOL_OK;
}

static tool_status try_recipe(const tool_session *session, const char *entry, const char *words,
                              const char *more, check_trial *trial) {
    snprintf(trial->recipe, sizeof trial->recipe, "entry=%s%s%s%s%s%s", entry,
             strstr(words, "split=") ? "" : " split=1", *words ? " " : "", words, *more ? " " : "",
             more);
    // The first ranking, on guessed sizes, gives the entry's tile. The second shows whether the
    // entry accepts sizes made from that tile.
    trial->tile = (check_tile){32, 32, 32, 1};
    TOOL_TRY(follow_ranking(session, trial));
    return follow_ranking(session, trial);
}

tool_status check_trial_fit(const tool_session *session, const char *entry, const char *more,
                            check_trial *trial) {
    const check_case *which = trial->which;
    tool_status status =
        try_recipe(session, entry, which->recipe ? which->recipe : "", more, trial);
    if (status != TOOL_UNSUPPORTED || !which->runs_without) return status;
    return try_recipe(session, entry, "", more, trial);
}

static tool_status run_plan(const tool_session *session, const clgemm_problem *problem,
                            const clgemm_plan *plan) {
    tool_model model;
    tool_buffers buffers;
    TOOL_TRY(tool_model_create(problem, 1, &model));
    tool_status status = tool_buffers_create(session, &model, true, &buffers);
    if (status == TOOL_OK) status = tool_buffers_prepare(&buffers, plan);
    if (status == TOOL_OK) status = tool_buffers_enqueue(&buffers, plan);
    if (status == TOOL_OK) status = tool_buffers_verify(&buffers, EFFORT, NULL);
    tool_buffers_free(&buffers);
    tool_model_free(&model);
    return status;
}

// Whether the library distrusts the kernel on this driver. A compile error has the same status, but
// counts as a failure.
static bool is_refusal(clgemm_status status) {
    return status == CLGEMM_BUILD_FAILED &&
           strstr(clgemm_last_error(), "is not trusted with driver");
}

static size_outcome run_size(const tool_session *session, const char *text) {
    clgemm_problem *problem = NULL;
    clgemm_plan *plan = NULL;
    clgemm_status made = clgemm_problem_parse(text, &problem);
    if (!made) made = clgemm_plan_create(session->context, problem, session->options, &plan);
    size_outcome result = is_refusal(made) ? REFUSED : made ? NO_PLAN : WRONG;
    tool_status status = made ? tool_library(made) : run_plan(session, problem, plan);
    clgemm_plan_destroy(plan);
    clgemm_problem_destroy(problem);
    if (status == TOOL_UNSUPPORTED) return SKIPPED;
    return status == TOOL_OK ? PASSED : result;
}

// After `label`, the line holds the words for `clgemm run`.
static void report(const char *label, const check_trial *trial, const cg_text *problem,
                   const char *reason) {
    tool_progress_clear();
    printf("%s%s --recipe '%s'%s%s\n", label, cg_text_string(problem), trial->recipe,
           reason ? " # " : "", reason ? reason : "");
    fflush(stdout);
}

tool_status check_trial_run(const tool_session *session, const check_trial *trial, bool verbose,
                            check_counts *counts) {
    TOOL_TRY(tool_library(clgemm_options_set_recipe(session->options, trial->recipe)));
    cg_text text = {0};
    for (int index = 0; write_problem(trial, index, &text); index++) {
        if (verbose) report("run  ", trial, &text, NULL);
        size_outcome result = run_size(session, cg_text_string(&text));
        counts->passed += result == PASSED;
        counts->skipped += result == SKIPPED;
        counts->refused += result == REFUSED;
        counts->failed += result == NO_PLAN || result == WRONG;
        if (verbose && result == SKIPPED) report("skip ", trial, &text, tool_error());
        if (result == PASSED || result == SKIPPED) continue;
        report(result == REFUSED ? "REFUSED " : "FAIL ", trial, &text, tool_error());
        // The other sizes use the same program, and would fail in the same way.
        if (result != WRONG || clFinish(session->queue) != CL_SUCCESS) break;
    }
    cg_text_free(&text);
    if (clFinish(session->queue) == CL_SUCCESS) return TOOL_OK;
    return TOOL_FAIL("the device no longer works after that failure, so the rest was not run");
}

void check_trial_list(const check_trial *trial) {
    cg_text text = {0};
    for (int index = 0; write_problem(trial, index, &text); index++)
        report("", trial, &text, trial->which->name);
    cg_text_free(&text);
}
