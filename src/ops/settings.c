#include "ops/settings.h"

#include <stdio.h>

static const char *const shared_words[] = {"type", "alpha", "beta", "math",
                                           "post", "round", "seed", NULL};
static const char *const tensor_suffixes[] = {"_type",   "_shape", "_strides", "_align",
                                              "_packed", "",       NULL};

// Whether the candidate is the word itself. With `suggest`, it is offered to the suggestion too.
static bool matches(cg_suggestion *suggestion, const char *candidate, bool suggest,
                    bool is_listed) {
    if (suggest) (is_listed ? cg_suggest : cg_suggest_unlisted)(suggestion, candidate);
    return cg_span_is(suggestion->word, candidate);
}

// Goes through every known word, and stops at one that is the word itself.
static bool is_known(cg_suggestion *suggestion, const cg_operation *operation, bool suggest) {
    const char *const *lists[] = {operation->words, shared_words};
    for (int i = 0; i < CG_COUNT(lists); i++)
        for (const char *const *word = lists[i]; *word; word++)
            if (matches(suggestion, *word, suggest, true)) return true;
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) {
        if (!cg_operation_takes(operation, slot)) continue;
        bool has_own_word = slot > CLGEMM_D && !cg_is_post_operand(slot) && !cg_is_special(slot);
        for (const char *const *suffix = tensor_suffixes; *suffix; suffix++) {
            if (!**suffix && !has_own_word) continue;
            char word[32];
            snprintf(word, sizeof word, "%s%s", cg_slot_name(slot), *suffix);
            if (matches(suggestion, word, suggest, !**suffix)) return true;
        }
    }
    return false;
}

clgemm_status cg_settings_read(cg_span text, const cg_operation *operation, cg_settings *settings) {
    settings->count = 0;
    for (cg_span word; cg_next_word(&text, &word); settings->count++) {
        if (settings->count == CG_MAX_SETTINGS)
            return CG_INVALID("a problem has at most %d words", CG_MAX_SETTINGS);
        cg_span *key = &settings->keys[settings->count];
        CG_TRY(cg_split_setting(word, key, &settings->values[settings->count]));
        cg_suggestion suggestion = {.word = *key};
        if (is_known(&suggestion, operation, false)) continue;
        is_known(&suggestion, operation, true);
        cg_report_unknown(&suggestion, "word");
        return CLGEMM_INVALID;
    }
    return CLGEMM_SUCCESS;
}

cg_span cg_setting(const cg_settings *settings, const char *key) {
    for (int i = settings->count - 1; i >= 0; i--)
        if (cg_span_is(settings->keys[i], key)) return settings->values[i];
    return (cg_span){NULL, 0};
}

clgemm_status cg_setting_required(const cg_settings *settings, const char *key) {
    return cg_setting(settings, key).start ? CLGEMM_SUCCESS : CG_INVALID("%s= is missing", key);
}

clgemm_status cg_setting_size(const cg_settings *settings, const char *key, int64_t *value) {
    cg_span text = cg_setting(settings, key);
    return text.start ? cg_parse_integer(text, key, 0, CG_MAX_SIZE, value) : CLGEMM_SUCCESS;
}

clgemm_status cg_setting_sizes(const cg_settings *settings, const char *key, int capacity,
                               int64_t *values, int *count) {
    cg_span text = cg_setting(settings, key);
    if (!text.start) return CLGEMM_SUCCESS;
    return cg_parse_sizes(text, key, 0, CG_MAX_SIZE, capacity, values, count);
}

clgemm_status cg_setting_pitch(const cg_settings *settings, const char *key, int64_t *value) {
    cg_span text = cg_setting(settings, key);
    int count = 0;
    return text.start ? cg_parse_sizes(text, key, 0, CG_HUGE, 1, value, &count) : CLGEMM_SUCCESS;
}

clgemm_status cg_setting_real(const cg_settings *settings, const char *key, double *value) {
    cg_span text = cg_setting(settings, key);
    return text.start ? cg_parse_real(text, key, value) : CLGEMM_SUCCESS;
}

clgemm_status cg_setting_name(const cg_settings *settings, const char *key, const cg_name *names,
                              int *value) {
    cg_span text = cg_setting(settings, key);
    return text.start ? cg_parse_name(text, key, names, value) : CLGEMM_SUCCESS;
}

clgemm_status cg_setting_type(const cg_settings *settings, const char *key, clgemm_type *type) {
    cg_span text = cg_setting(settings, key);
    return text.start ? cg_parse_type(text, key, type) : CLGEMM_SUCCESS;
}

void cg_print_sizes(cg_text *text, const char *name, const char *suffix, const int64_t *values,
                    int count) {
    cg_text_format(text, " %s%s=", name, suffix);
    cg_text_sizes(text, values, count);
}
