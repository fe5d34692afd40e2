#include "cache/ranges.h"

#include "base/words.h"
#include "common/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cg_name size_keys[] = {{"batch", CLGEMM_SIZE_BATCH},
                                    {"m", CLGEMM_SIZE_M},
                                    {"n", CLGEMM_SIZE_N},
                                    {"k", CLGEMM_SIZE_K},
                                    {"queries", CLGEMM_SIZE_M},
                                    {"keys", CLGEMM_SIZE_N},
                                    {NULL, 0}};

static void forget(int size, tool_ranges *found) {
    for (int i = 0; i < found->count; i++)
        if (found->items[i].range.size == size) found->items[i] = found->items[--found->count];
}

// Adds the word to the text, but of a range only its end. A later word replaces an earlier one.
static tool_status read_word(cg_span word, cg_text *text, tool_ranges *found) {
    cg_span value = word;
    cg_span key = word;
    cg_next_item(&value, '=', &key);
    const cg_name *size = size_keys;
    while (size->name && !cg_span_is(key, size->name)) size++;
    if (size->name) forget(size->value, found);
    const char *dots = size->name && value.length ? memchr(value.start, '.', value.length) : NULL;
    const char *end = word.start + word.length;
    if (!dots || dots + 1 == end || dots[1] != '.') {
        cg_text_format(text, " %.*s", (int)word.length, word.start);
        return TOOL_OK;
    }
    cg_span rest = {dots + 2, (size_t)(end - dots - 2)};
    cg_text_format(text, " %s=%.*s", size->name, (int)rest.length, rest.start);
    cg_span most = rest;
    cg_next_item(&rest, 'x', &most);
    tool_range *item = &found->items[found->count++];
    *item = (tool_range){.key = size->name, .range.size = size->value};
    if (rest.start) snprintf(item->rest, sizeof item->rest, "x%.*s", (int)rest.length, rest.start);
    const cg_span least = {value.start, (size_t)(dots - value.start)};
    clgemm_status status = cg_parse_integer(most, size->name, 1, INT32_MAX, &item->most);
    if (status == CLGEMM_SUCCESS)
        status = cg_parse_integer(least, "the start of a range", 1, item->most, &item->range.least);
    return status == CLGEMM_SUCCESS ? TOOL_OK : TOOL_USAGE;
}

static tool_status read_words(cg_span words, cg_text *text, tool_ranges *found) {
    for (cg_span word; cg_next_word(&words, &word);) TOOL_TRY(read_word(word, text, found));
    return TOOL_OK;
}

// Adds a line, with the command line's words after it, to the text that is to be parsed. A line
// that holds no problem stays empty, so that messages count the lines rightly.
static tool_status read_line(cg_span line, const tool_arguments *arguments, bool may_be_empty,
                             cg_text *text, tool_ranged_problems *list) {
    tool_ranges found = {0};
    size_t before = text->length;
    TOOL_TRY(read_words(line, text, &found));
    if (text->length > before || may_be_empty) {
        for (int i = 0; i < arguments->word_count; i++)
            TOOL_TRY(read_words(cg_span_of(arguments->words[i]), text, &found));
        tool_ranges *all = realloc(list->ranges, ((size_t)list->count + 1) * sizeof *all);
        if (!all) return TOOL_NO_MEMORY();
        list->ranges = all;
        all[list->count++] = found;
    }
    return text->failed ? TOOL_NO_MEMORY() : TOOL_OK;
}

static tool_status read_workload(const char *path, const tool_arguments *arguments, cg_text *text,
                                 tool_ranged_problems *list) {
    cg_text file = {0};
    tool_status status = tool_read_file(path, &file);
    cg_span rest = {cg_text_string(&file), file.length};
    cg_span line;
    for (long number = 1; status == TOOL_OK && cg_next_line(&rest, &line); number++) {
        status = read_line(line, arguments, false, text, list);
        if (status != TOOL_OK) cg_error_prefix("%s:%ld", path, number);
        cg_text_add(text, "\n");
    }
    cg_text_free(&file);
    TOOL_TRY(status);
    if (text->failed) return TOOL_NO_MEMORY();
    return tool_problems_parse(path, cg_text_string(text), text->length, "", &list->problems);
}

static tool_status read_one(const tool_arguments *arguments, cg_text *text,
                            tool_ranged_problems *list) {
    TOOL_TRY(read_line(cg_span_of(""), arguments, true, text, list));
    const tool_arguments plain = {.word_count = text->length > 0, .words = {text->data}};
    return tool_problems_read(&plain, &list->problems);
}

tool_status tool_ranged_problems_read(const tool_arguments *arguments, tool_ranged_problems *list) {
    *list = (tool_ranged_problems){0};
    const char *path = tool_option_text(arguments, "--file");
    cg_text text = {0};
    tool_status status =
        path ? read_workload(path, arguments, &text, list) : read_one(arguments, &text, list);
    cg_text_free(&text);
    return status;
}

void tool_ranged_problems_free(tool_ranged_problems *list) {
    tool_problems_free(&list->problems);
    free(list->ranges);
}

clgemm_status tool_plan_ranges(const tool_session *session, const tool_problem *most,
                               const tool_ranges *ranges, clgemm_plan **plan) {
    clgemm_range list[TOOL_MAX_RANGES];
    for (int i = 0; i < ranges->count; i++) list[i] = ranges->items[i].range;
    return clgemm_plan_create_for_ranges(session->context, most->problem, list, ranges->count,
                                         session->options, plan);
}
