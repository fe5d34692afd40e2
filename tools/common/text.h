// Growing text, and the words in it.
#ifndef CLGEMM_TOOL_TEXT_H
#define CLGEMM_TOOL_TEXT_H

#include "common/status.h"

// Starts as {0}. After a failed allocation, `failed` is set and additions do nothing.
typedef struct {
    char *data; // terminated, once anything has been added
    size_t length, capacity;
    bool failed;
} tool_text;

void tool_text_append(tool_text *text, const void *bytes, size_t count);
void tool_text_format(tool_text *text, const char *format, ...) TOOL_PRINTF(2, 3);
// Never NULL.
const char *tool_text_string(const tool_text *text);
void tool_text_free(tool_text *text);

// The value of the last `key=value` among the words of `text`, such as a recipe. False if none.
bool tool_find_value(const char *text, const char *key, char *value, size_t capacity);

#endif
