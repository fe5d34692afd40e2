#include "tune/search.h"

#include "common/names.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// What the selector does not search, or searches less widely.
static const char *const variations[] = {
    "swap=no",      "swap=yes",    "pack=none",     "pack=a",        "pack=b",
    "pack=both",    "finish=step", "finish=last",   "band=4",        "band=16",
    "order=linear", "order=snake", "order=hilbert", "stages=2",      "stages=3",
    "stages=4",     "feed=async",  "store=direct",  "schedule=grid", "schedule=persistent"};
static const double split_factors[] = {2, 0.5, 1.5, 0.75, 4};

// Passes over a candidate that cannot run, or that comes to the same as one already tried.
static tool_status offer(search *state, const tool_session *session,
                         const candidate_recipe *candidate, heat *to) {
    const clgemm_options *options = NULL;
    clgemm_ranking *ranking = NULL;
    TOOL_TRY(options_forcing(session, candidate->recipe, &options));
    TOOL_TRY(tool_library(clgemm_ranking_create(session->context, to->problem, options, &ranking)));
    uint64_t hash = hash_of_text(clgemm_ranking_recipe(ranking, 0));
    bool is_new = !clgemm_ranking_rejection(ranking, 0) && !program_set_has(&state->tried, hash);
    clgemm_ranking_destroy(ranking);
    if (!is_new) return TOOL_OK;
    TOOL_TRY(program_set_add(&state->tried, hash));
    return heat_add(session, candidate, to);
}

// Sets one word of a brief recipe. False if there is no room.
static bool amend(char brief[BRIEF_BYTES], const char *word) {
    size_t key_length = strcspn(word, "=") + 1;
    for (char *at = strchr(brief, ' '); at; at = strchr(at + 1, ' ')) {
        if (strncmp(at + 1, word, key_length) != 0) continue;
        const char *rest = at + 1 + strcspn(at + 1, " ");
        memmove(at, rest, strlen(rest) + 1);
        break;
    }
    size_t room = BRIEF_BYTES - strlen(brief);
    return (size_t)snprintf(brief + strlen(brief), room, " %s", word) < room;
}

static tool_status offer_variation(search *state, const tool_session *session, const char *word,
                                   heat *to) {
    candidate_recipe varied = state->winner;
    if (!amend(varied.brief, word)) return TOOL_OK;
    expand_brief(varied.brief, varied.recipe);
    return offer(state, session, &varied, to);
}

static tool_status offer_variations(search *state, const tool_session *session, int full,
                                    heat *to) {
    char word[32] = "1";
    tool_find_value(state->winner.brief, "split", word, sizeof word);
    double split = strtod(word, NULL);
    for (int i = 0; i < CG_COUNT(split_factors) && to->count < full; i++) {
        snprintf(word, sizeof word, "split=%.0f", fmin(ceil(split * split_factors[i]), 4096));
        TOOL_TRY(offer_variation(state, session, word, to));
    }
    for (int i = 0; i < CG_COUNT(variations) && to->count < full; i++)
        TOOL_TRY(offer_variation(state, session, variations[i], to));
    return TOOL_OK;
}

static int by_predicted_time(const void *left, const void *right) {
    double a = ((const candidate_recipe *)left)->predicted_seconds;
    double b = ((const candidate_recipe *)right)->predicted_seconds;
    return (a > b) - (a < b);
}

// The usual choice is timed as the library runs it unforced, which for a problem of several
// products is a recipe for each.
static tool_status begin(search *state, const tool_session *session, const candidate_list *ranked) {
    const clgemm_options *options = NULL;
    clgemm_ranking *ranking = NULL;
    TOOL_TRY(options_forcing(session, NULL, &options));
    TOOL_TRY(tool_library(
        clgemm_ranking_create(session->context, state->problem->problem, options, &ranking)));
    uint64_t hash = hash_of_text(clgemm_ranking_recipe(ranking, 0));
    clgemm_ranking_destroy(ranking);
    state->usual = ranked->items[0];
    state->usual.recipe[0] = 0;
    state->winner = state->usual;
    return program_set_add(&state->tried, hash);
}

tool_status search_next(search *state, const tool_session *session, int most, heat *next) {
    // Users tune where the model may be far out, so slow predictions are tried too.
    static const candidate_limits limits = {MAX_CANDIDATES * 2 / 3, .varied = 6, .slack = 1e3};
    candidate_list ranked;
    next->text = state->problem->text;
    next->problem = state->problem->problem;
    next->count = 0;
    TOOL_TRY(list_candidates(session, next->problem, limits, &ranked));
    if (!ranked.count) return TOOL_FAIL("no kernel runs %s", next->text);
    bool is_first = !state->has_begun;
    if (is_first) TOOL_TRY(begin(state, session, &ranked));
    state->has_begun = true;
    TOOL_TRY(heat_add(session, &state->winner, next));

    qsort(ranked.items, (size_t)ranked.count, sizeof *ranked.items, by_predicted_time);
    int full = most < MAX_TRIALS ? most + 1 : MAX_TRIALS;
    // Close rivals, then variations, then long shots.
    double close = 1.5 * ranked.items[ranked.count > 1].predicted_seconds;
    int i = 0;
    for (; i < ranked.count && ranked.items[i].predicted_seconds <= close && next->count < full;
         i++)
        TOOL_TRY(offer(state, session, &ranked.items[i], next));
    if (!is_first) TOOL_TRY(offer_variations(state, session, (next->count + full + 1) / 2, next));
    for (; i < ranked.count && next->count < full; i++)
        TOOL_TRY(offer(state, session, &ranked.items[i], next));
    TOOL_TRY(offer_variations(state, session, full, next));
    if (next->count == 1 && !is_first) next->count = 0;
    return TOOL_OK;
}

void search_free(search *state) { program_set_free(&state->tried); }
