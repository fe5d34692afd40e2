#include "common/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool reserve(tool_text *text, size_t more) {
    if (more > SIZE_MAX / 4) text->failed = true;
    if (text->failed) return false;
    if (text->length + more < text->capacity) return true;
    size_t capacity = text->length + more + text->length / 2 + 64;
    char *data = realloc(text->data, capacity);
    text->failed = !data;
    if (!data) return false;
    text->data = data;
    text->capacity = capacity;
    return true;
}

void tool_text_append(tool_text *text, const void *bytes, size_t count) {
    if (!reserve(text, count)) return;
    if (count) memcpy(text->data + text->length, bytes, count);
    text->length += count;
    text->data[text->length] = 0;
}

void tool_text_format(tool_text *text, const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, values);
    va_end(values);
    if (!reserve(text, length)) return;
    va_start(values, format);
    vsnprintf(text->data + text->length, length + 1, format, values);
    va_end(values);
    text->length += length;
}

const char *tool_text_string(const tool_text *text) { return text->data ? text->data : ""; }

void tool_text_free(tool_text *text) {
    free(text->data);
    *text = (tool_text){0};
}

bool tool_find_value(const char *text, const char *key, char *value, size_t capacity) {
    static const char blanks[] = " \t\r\n";
    size_t skipped = strlen(key) + 1;
    bool found = false;
    for (text += strspn(text, blanks); *text; text += strspn(text, blanks)) {
        size_t length = strcspn(text, blanks);
        if (strncasecmp(text, key, skipped - 1) == 0 && text[skipped - 1] == '=') {
            snprintf(value, capacity, "%.*s", (int)(length - skipped), text + skipped);
            found = true;
        }
        text += length;
    }
    return found;
}
