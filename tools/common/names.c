#include "common/names.h"

#include "base/words.h"
#include "common/command.h"

#include <stdio.h>
#include <string.h>

static const char *after_first(const char *list) {
    const char *comma = strchr(list, ',');
    return comma ? comma + 1 : NULL;
}

bool tool_names_include(const char *list, const char *name, size_t length) {
    for (; list; list = after_first(list))
        if (strcspn(list, ",") == length && strncmp(list, name, length) == 0) return true;
    return false;
}

tool_status tool_names_require_known(const char *what, const char *list, const char *const *known,
                                     int count) {
    for (; list; list = after_first(list)) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(list, ","), list);
        int found = 0;
        while (found < count && strcmp(known[found], name) != 0) found++;
        if (found == count && name[0]) return tool_unknown(what, name, known, count);
    }
    return TOOL_OK;
}

tool_status tool_names_as_bits(const char *what, const char *list, const char *const *known,
                               int count, unsigned *bits) {
    TOOL_TRY(tool_names_require_known(what, list, known, count));
    if (list) *bits = 0;
    for (int i = 0; i < count; i++)
        if (tool_names_include(list, known[i], strlen(known[i]))) *bits |= 1U << i;
    return TOOL_OK;
}

bool tool_find_value(const char *text, const char *key, char *value, size_t capacity) {
    bool found = false;
    for (cg_span rest = cg_span_of(text), word, name; cg_next_word(&rest, &word);) {
        if (!cg_next_item(&word, '=', &name) || !word.start || !cg_span_is(name, key)) continue;
        snprintf(value, capacity, "%.*s", (int)word.length, word.start);
        found = true;
    }
    return found;
}
