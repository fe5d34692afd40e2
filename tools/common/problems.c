#include "common/problems.h"

#include "base/words.h"
#include "common/files.h"

#include <stdlib.h>
#include <string.h>

// Joins the words of `bytes` to `text`, one space apart.
static void add_words(cg_text *text, const char *bytes, size_t count) {
    bool is_new_word = true;
    for (size_t i = 0; i < count; i++) {
        bool is_blank = bytes[i] == ' ' || bytes[i] == '\t';
        if (!is_blank && is_new_word && text->length) cg_text_append(text, " ", 1);
        if (!is_blank) cg_text_append(text, &bytes[i], 1);
        is_new_word = is_blank;
    }
}

// On success the list owns the text.
static tool_status add_problem(cg_text *text, tool_problems *problems) {
    tool_problem *items = realloc(problems->items, (size_t)(problems->count + 1) * sizeof *items);
    if (items) problems->items = items;
    if (!items || text->failed) return TOOL_NO_MEMORY();
    tool_problem *item = &items[problems->count];
    if (clgemm_problem_parse(cg_text_string(text), &item->problem) != CLGEMM_SUCCESS)
        return TOOL_MISUSE("%s", clgemm_last_error());
    item->text = text->data;
    *text = (cg_text){0};
    problems->count++;
    return TOOL_OK;
}

static tool_status add_line(const char *line, size_t length, const char *words,
                            tool_problems *problems) {
    const char *comment = memchr(line, '#', length);
    cg_text text = {0};
    add_words(&text, line, comment ? (size_t)(comment - line) : length);
    if (!text.length && !text.failed) return TOOL_OK;
    add_words(&text, words, strlen(words));
    tool_status status = add_problem(&text, problems);
    cg_text_free(&text);
    return status;
}

tool_status tool_problems_parse(const char *name, const char *bytes, size_t count,
                                const char *words, tool_problems *problems) {
    cg_span rest = {bytes, count};
    cg_span line;
    for (long number = 1; cg_next_line(&rest, &line); number++) {
        tool_status status = add_line(line.start, line.length, words, problems);
        if (status == TOOL_OK) continue;
        cg_error_prefix("%s:%ld", name, number);
        return status;
    }
    return problems->count ? TOOL_OK : TOOL_MISUSE("%s holds no problems", name);
}

static tool_status read_workload(const char *path, const char *words, tool_problems *problems) {
    cg_text file = {0};
    tool_status status = tool_read_file(path, &file);
    if (status == TOOL_OK)
        status = tool_problems_parse(path, cg_text_string(&file), file.length, words, problems);
    cg_text_free(&file);
    return status;
}

tool_status tool_problems_read(const tool_arguments *arguments, tool_problems *problems) {
    *problems = (tool_problems){0};
    const char *path = tool_option_text(arguments, "--file");
    if (!path && !arguments->word_count)
        return TOOL_MISUSE("give a problem, such as: gemm m=1024 n=1024 k=1024");
    for (int i = 0; i < arguments->word_count; i++)
        if (strstr(arguments->words[i], ".npy"))
            return TOOL_MISUSE("only `clgemm run` reads arrays; give the problem that it prints");
    cg_text words = {0};
    for (int i = 0; i < arguments->word_count; i++)
        add_words(&words, arguments->words[i], strlen(arguments->words[i]));
    tool_status status = path && !words.failed
                             ? read_workload(path, cg_text_string(&words), problems)
                             : add_problem(&words, problems);
    cg_text_free(&words);
    if (status != TOOL_OK) tool_problems_free(problems);
    return status;
}

void tool_problems_free(tool_problems *problems) {
    for (int i = 0; i < problems->count; i++) {
        clgemm_problem_destroy(problems->items[i].problem);
        free(problems->items[i].text);
    }
    free(problems->items);
    *problems = (tool_problems){0};
}
