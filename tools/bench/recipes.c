#include "bench/recipes.h"

#include "common/names.h"
#include "peers/peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BYTES = 64 };

static const char plainest[] = "swap=no pack=none channels=given schedule=grid split=1";
static const char decisions[] =
    "swap= pack= channels= zeros= convert= transpose= pieces= relayout= schedule= split= finish=";

static bool is_worth_saying(const char *key, const char *value, const char *forced) {
    char found[WORD_BYTES];
    if (strcmp(key, "entry") == 0) return false;
    if (forced && tool_find_value(forced, key, found, sizeof found)) return true;
    return tool_find_value(decisions, key, found, sizeof found) &&
           !(tool_find_value(plainest, key, found, sizeof found) && strcmp(found, value) == 0);
}

void brief_recipe(const char *whole, const char *forced, char brief[BRIEF_BYTES]) {
    if (!tool_find_value(whole, "entry", brief, BRIEF_BYTES)) brief[0] = 0;
    char word[2 * WORD_BYTES];
    for (int used = 0; sscanf(whole, "%127s%n", word, &used) == 1; whole += used) {
        char *equals = strchr(word, '=');
        if (!equals) continue;
        *equals = 0;
        if (!is_worth_saying(word, equals + 1, forced)) continue;
        *equals = '=';
        size_t length = strlen(brief);
        snprintf(brief + length, BRIEF_BYTES - length, " %s", word);
    }
}

void expand_brief(const char *brief, char recipe[2 * BRIEF_BYTES]) {
    size_t start = (size_t)snprintf(recipe, BRIEF_BYTES, "%s entry=", plainest);
    size_t length = strnlen(brief, BRIEF_BYTES - 1);
    memcpy(recipe + start, brief, length);
    recipe[start + length] = 0;
}

static tool_status rank(const tool_session *session, const clgemm_problem *problem,
                        const char *recipe, clgemm_ranking **ranking) {
    const clgemm_options *options = NULL;
    TOOL_TRY(options_forcing(session, recipe, &options));
    return tool_library(clgemm_ranking_create(session->context, problem, options, ranking));
}

// Unless a recipe is forced, a forward convolution takes less workspace than its three tensors.
static size_t unforced_workspace(const clgemm_problem *problem) {
    tool_model model;
    if (tool_model_describe(problem, &model) != TOOL_OK || model.operation != CLGEMM_CONV_FORWARD)
        return SIZE_MAX;
    return model.tensors[CLGEMM_A].bytes + model.tensors[CLGEMM_B].bytes +
           model.tensors[CLGEMM_D].bytes;
}

static void add_ranked(const clgemm_ranking *ranking, int index, double slack,
                       candidate_list *list) {
    if (list->count == MAX_CANDIDATES || index >= clgemm_ranking_count(ranking) ||
        clgemm_ranking_rejection(ranking, index))
        return;
    candidate_recipe *next = &list->items[list->count];
    next->predicted_seconds = 1e-9 * clgemm_ranking_nanoseconds(ranking, index);
    if (next->predicted_seconds > slack * list->items[0].predicted_seconds) return;
    brief_recipe(clgemm_ranking_recipe(ranking, index), NULL, next->brief);
    expand_brief(next->brief, next->recipe);
    for (int i = 0; i < list->count; i++)
        if (strcmp(list->items[i].brief, next->brief) == 0) return;
    list->count++;
}

static long split_of(const char *recipe) {
    char value[WORD_BYTES];
    return tool_find_value(recipe, "split", value, sizeof value) ? strtol(value, NULL, 10) : 1;
}

// Adds these variants of a candidate: no split-K, half and twice its split, stream-K, the other
// kind of reduction, and no packing.
static tool_status add_variants(const tool_session *session, const clgemm_problem *problem,
                                int index, double slack, candidate_list *list) {
    const candidate_recipe *base = &list->items[index];
    int name_length = (int)strcspn(base->brief, " ");
    long split = split_of(base->recipe);
    char words[6][WORD_BYTES] = {"split=1", "schedule=stream"};
    int count = 2;
    if (strstr(base->brief, "pack=")) snprintf(words[count++], WORD_BYTES, "pack=none");
    snprintf(words[count++], WORD_BYTES, "split=%ld", split < 2048 ? 2 * split : split);
    if (split > 3) snprintf(words[count++], WORD_BYTES, "split=%ld", split / 2);
    if (split > 1)
        snprintf(words[count++], WORD_BYTES, "split=%ld finish=%s", split,
                 strstr(base->brief, "finish=step") ? "last" : "step");
    for (int i = 0; i < count; i++) {
        char recipe[2 * BRIEF_BYTES];
        snprintf(recipe, sizeof recipe, "entry=%.*s %.63s", name_length, base->brief, words[i]);
        clgemm_ranking *ranking = NULL;
        TOOL_TRY(rank(session, problem, recipe, &ranking));
        // A recipe that asks for a split and gets none repeats the unsplit kernel.
        bool wants_split = strcmp(words[i], "split=1") != 0 && strcmp(words[i], "pack=none") != 0;
        if ((!wants_split || strstr(clgemm_ranking_recipe(ranking, 0), "finish=")) &&
            clgemm_ranking_workspace_size(ranking, 0) < unforced_workspace(problem))
            add_ranked(ranking, 0, slack, list);
        clgemm_ranking_destroy(ranking);
    }
    return TOOL_OK;
}

// The plain loop can take seconds over a long sum, whatever the model expects of it.
static bool is_hopeless(const clgemm_problem *problem, const char *recipe) {
    tool_model model;
    return recipe && strstr(recipe, "loop=plain") &&
           tool_model_describe(problem, &model) == TOOL_OK &&
           (tool_model_flops(&model) > 2e7 || tool_model_depth(&model) > 1024);
}

tool_status list_candidates(const tool_session *session, const clgemm_problem *problem,
                            candidate_limits limits, candidate_list *list) {
    clgemm_ranking *ranking = NULL;
    list->count = 0;
    TOOL_TRY(rank(session, problem, NULL, &ranking));
    for (int i = 0; i < limits.entries; i++)
        if (i == 0 || !is_hopeless(problem, clgemm_ranking_recipe(ranking, i)))
            add_ranked(ranking, i, limits.slack, list);
    clgemm_ranking_destroy(ranking);
    int varied = limits.varied < list->count ? limits.varied : list->count;
    // A split that the model thinks hopeless is seldom worth the time.
    double slack = limits.slack < 2 ? limits.slack : 2;
    for (int i = 0; i < varied; i++) TOOL_TRY(add_variants(session, problem, i, slack, list));
    return TOOL_OK;
}
