#include "tune/constants.h"

#include "common/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 80 }; // after which a record goes on in the next line

static tool_status add_setting(const char *entry, const char *word, constant_list *list) {
    const char *equals = strchr(word, '=');
    char *end = NULL;
    double value = strtod(equals + 1, &end);
    if (*end || !(value > 0)) return TOOL_OK;
    constant *items = realloc(list->items, (size_t)(list->count + 1) * sizeof *items);
    if (!items) return TOOL_NO_MEMORY();
    list->items = items;
    constant *added = &items[list->count++];
    *added = (constant){.value = value};
    snprintf(added->entry, sizeof added->entry, "%s", entry);
    snprintf(added->name, sizeof added->name, "%.*s", (int)(equals - word), word);
    return TOOL_OK;
}

static tool_status parse(const char *text, constant_list *list) {
    char entry[CONSTANT_NAME_BYTES] = "";
    char word[CONSTANT_NAME_BYTES] = "";
    char before[CONSTANT_NAME_BYTES] = "";
    for (int used = 0; sscanf(text, "%63s%n", word, &used) == 1; text += used) {
        if (strcmp(before, "family") == 0)
            memcpy(list->family, word, sizeof word);
        else if (strcmp(before, "measured") == 0)
            memcpy(entry, word, sizeof word);
        else if (strchr(word, '=') && strncmp(word, "family=", strlen("family=")) != 0)
            TOOL_TRY(add_setting(entry, word, list));
        memcpy(before, word, sizeof word);
    }
    return TOOL_OK;
}

tool_status constants_of(const clgemm_context *context, constant_list *list) {
    size_t length = 0;
    TOOL_TRY(tool_library(clgemm_context_constants(context, NULL, 0, &length)));
    char *text = malloc(length + 1);
    if (!text) return TOOL_NO_MEMORY();
    tool_status status = tool_library(clgemm_context_constants(context, text, length + 1, NULL));
    if (status == TOOL_OK) status = parse(text, list);
    free(text);
    return status;
}

void constants_free(constant_list *list) {
    free(list->items);
    *list = (constant_list){0};
}

// Holds those whose own name is listed or, `by_entry`, those whose entry is not.
static tool_status hold(constant_list *list, const char *names, bool by_entry) {
    const char **known = (const char **)malloc((size_t)(list->count + 1) * sizeof *known);
    if (!known) return TOOL_NO_MEMORY();
    int count = 0;
    for (int i = 0; i < list->count; i++) {
        const char *name = by_entry ? list->items[i].entry : list->items[i].name;
        bool is_listed = name[0] && tool_names_include(names, name, strlen(name));
        list->items[i].is_held |= is_listed != by_entry;
        int seen = 0;
        while (seen < count && strcmp(known[seen], name) != 0) seen++;
        if (seen == count && name[0]) known[count++] = name;
    }
    tool_status status =
        tool_names_require_known(by_entry ? "entry" : "constant", names, known, count);
    free((void *)known);
    return status;
}

tool_status constants_hold(constant_list *list, const char *names) {
    return hold(list, names, false);
}

tool_status constants_hold_all_but(constant_list *list, const char *entries) {
    return hold(list, entries, true);
}

void constants_print(const constant_list *list, int digits, cg_text *text) {
    cg_text_format(text, "family %s", list->family);
    const char *entry = "";
    size_t column = WIDTH;
    for (const constant *each = list->items; each < list->items + list->count; each++) {
        if (strcmp(each->entry, entry) != 0) {
            cg_text_format(text, "\n%smeasured %s family=%s", *entry ? "" : "\n", each->entry,
                           list->family);
            entry = each->entry;
        }
        if (!*entry && column >= WIDTH) {
            cg_text_format(text, "\n   ");
            column = 0;
        }
        char rounded[32];
        snprintf(rounded, sizeof rounded, "%.*e", digits - 1, each->value);
        size_t before = text->length;
        cg_text_format(text, " %s=%.12g", each->name,
                       each->is_held ? each->value : strtod(rounded, NULL));
        column += text->length - before;
    }
    cg_text_format(text, "\n");
}
