#include "tune/sampler.h"

#include "common/chance.h"
#include "common/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ATTEMPTS = 40,       // at sizes for one problem
    MOST_MISSES = 200,   // problems in a row that the device cannot run, before giving up
    MOST_TERMS = 400000, // in one sum, since the host checks results
    LEADERS = 3          // the best-ranked so many are always timed
};

tool_status sampler_read(const tool_arguments *arguments, sampler *from) {
    *from = (sampler){
        .shapes = 500, .candidates = 10, .skipped = tool_option_text(arguments, "--skip")};
    TOOL_TRY(draw_rules_read(arguments, &from->rules));
    TOOL_TRY(tool_option_integer(arguments, "--shapes", 1, 100000, &from->shapes));
    TOOL_TRY(tool_option_integer(arguments, "--candidates", 1, MAX_TRIALS, &from->candidates));
    from->programs = 4 * from->shapes;
    TOOL_TRY(tool_option_integer(arguments, "--programs", 1, 1000000, &from->programs));
    TOOL_TRY(tool_option_real(arguments, "--shortest-ms", 0, 10000, &from->shortest_ms));
    return tool_option_real(arguments, "--longest-ms", 0.01, 10000, &from->longest_ms);
}

static tool_status require_entries(const clgemm_ranking *ranking, const char *list) {
    int count = clgemm_ranking_count(ranking);
    const char **names = (const char **)malloc((size_t)count * sizeof *names);
    if (!names) return TOOL_NO_MEMORY();
    for (int i = 0; i < count; i++) names[i] = clgemm_ranking_entry(ranking, i);
    tool_status status = tool_names_require_known("entry", list, names, count);
    free((void *)names);
    return status;
}

tool_status sampler_begin(sampler *from, const tool_session *session) {
    from->session = session;
    if (from->longest_ms == 0)
        from->longest_ms = session->device.type & CL_DEVICE_TYPE_CPU ? 20 : 1.5;
    clgemm_problem *problem = NULL; // any will do: every ranking lists every entry
    clgemm_ranking *ranking = NULL;
    clgemm_status made = clgemm_problem_parse("gemm m=8 n=8 k=8", &problem);
    if (!made) made = clgemm_ranking_create(session->context, problem, NULL, &ranking);
    tool_status status = made ? tool_library(made) : require_entries(ranking, from->skipped);
    clgemm_ranking_destroy(ranking);
    clgemm_problem_destroy(problem);
    return status;
}

void sampler_free(sampler *from) {
    program_set_free(&from->seen);
    program_set_free(&from->problems_seen);
}

static bool fits_device(const sampler *from, const clgemm_problem *problem) {
    static const int slots[] = {CLGEMM_A, CLGEMM_B, CLGEMM_D};
    const tool_device *device = &from->session->device;
    tool_model model;
    if (tool_model_describe(problem, &model) != TOOL_OK || tool_model_depth(&model) > MOST_TERMS)
        return false;
    for (int i = 0; i < CG_COUNT(slots) && from->session->cl; i++)
        if (model.tensors[slots[i]].bytes > device->max_buffer_bytes / 2) return false;
    return true;
}

// Leaves the problem's candidates in `ranked`; none if it is no use on this device.
static tool_status try_problem(sampler *from, const char *text) {
    static const candidate_limits leader = {.entries = 1, .slack = 1};
    static const candidate_limits field = {.entries = MAX_CANDIDATES / 2, .varied = 4, .slack = 3};
    clgemm_problem *problem = NULL;
    from->ranked.count = 0;
    TOOL_TRY(tool_library(clgemm_problem_parse(text, &problem)));
    tool_status status = TOOL_OK;
    if (fits_device(from, problem) && !program_set_has(&from->problems_seen, hash_of_text(text)))
        status = list_candidates(from->session, problem, leader, &from->ranked);
    double expected_ms = from->ranked.count ? 1e3 * from->ranked.items[0].predicted_seconds : 0;
    if (expected_ms > from->longest_ms || expected_ms < from->shortest_ms) from->ranked.count = 0;
    if (from->ranked.count) status = list_candidates(from->session, problem, field, &from->ranked);
    clgemm_problem_destroy(problem);
    return status == TOOL_UNSUPPORTED ? TOOL_OK : status;
}

static tool_status find_problem(sampler *from, cg_text *text) {
    for (int miss = 0; miss < MOST_MISSES; miss++) {
        int index = from->next_index++;
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            text->length = 0;
            draw_problem(&from->rules, index, attempt, text);
            TOOL_TRY(text->failed ? TOOL_NO_MEMORY() : try_problem(from, text->data));
            if (from->ranked.count)
                return program_set_add(&from->problems_seen, hash_of_text(text->data));
        }
    }
    return TOOL_FAIL("%s runs no more problems of those kinds and types within %g ms; "
                     "see --longest-ms",
                     from->session->device.name, from->longest_ms);
}

// The trials whose recipes agree with `brief` up to the first of `stops`.
static int count_alike(const heat *so_far, const char *brief, const char *stops) {
    size_t length = strcspn(brief, stops);
    int alike = 0;
    for (int i = 0; i < so_far->count; i++) {
        const char *other = so_far->trials[i].candidate.brief;
        alike += strcspn(other, stops) == length && strncmp(other, brief, length) == 0;
    }
    return alike;
}

// The lowest goes first. An unfitted model is unreliable, so noise is added to its prediction. A
// kind of kernel that the heat lacks is favoured; an entry's name starts with its kind.
static double priority(const heat *so_far, const candidate_recipe *candidate, uint64_t seed) {
    uint64_t state = seed ^ hash_of_text(candidate->brief);
    double slowness = log(candidate->predicted_seconds);
    return 0.7 * slowness + 0.4 * draw_fraction(&state) +
           0.1 * count_alike(so_far, candidate->brief, " ") -
           (count_alike(so_far, candidate->brief, "- ") ? 0 : 0.3);
}

static int most_urgent(const sampler *from, const heat *so_far, const bool *is_taken) {
    uint64_t seed = hash_of_text(so_far->text);
    int best = -1;
    double best_priority = HUGE_VAL;
    for (int i = 0; i < from->ranked.count; i++) {
        if (is_taken[i]) continue;
        if (so_far->count < LEADERS) return i;
        double each = priority(so_far, &from->ranked.items[i], seed);
        if (each >= best_priority) continue;
        best = i;
        best_priority = each;
    }
    return best;
}

// Early problems find few programs to share, so the allowance grows fastest at first.
static bool may_add_program(const sampler *from) {
    double progress = (double)(from->drawn + 1) / (double)from->shapes;
    return from->seen.count < (double)from->programs * pow(progress, 0.8);
}

static tool_status choose_trials(sampler *from, heat *drawn) {
    bool is_taken[MAX_CANDIDATES] = {false};
    for (int i = 0; i < from->ranked.count; i++) {
        const char *brief = from->ranked.items[i].brief;
        is_taken[i] = tool_names_include(from->skipped, brief, strcspn(brief, " "));
    }
    for (int next = 0;
         drawn->count < from->candidates && (next = most_urgent(from, drawn, is_taken)) >= 0;) {
        is_taken[next] = true;
        TOOL_TRY(heat_add(from->session, &from->ranked.items[next], drawn));
        uint64_t program = drawn->trials[drawn->count - 1].program;
        if (drawn->count <= LEADERS || may_add_program(from))
            TOOL_TRY(program_set_add(&from->seen, program));
        drawn->count -= !program_set_has(&from->seen, program);
    }
    return TOOL_OK;
}

tool_status sampler_next(sampler *from, tool_problems *problems, heat *drawn) {
    cg_text text = {0};
    tool_status status = find_problem(from, &text);
    if (status == TOOL_OK)
        status = tool_problems_parse("a drawn problem", text.data, text.length, "", problems);
    cg_text_free(&text);
    TOOL_TRY(status);
    const tool_problem *item = &problems->items[problems->count - 1];
    drawn->text = item->text;
    drawn->problem = item->problem;
    drawn->count = 0;
    TOOL_TRY(choose_trials(from, drawn));
    from->drawn++;
    return TOOL_OK;
}
