// Whole files and growing text.
#ifndef CLGEMM_TOOL_FILES_H
#define CLGEMM_TOOL_FILES_H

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

// These read into an empty `text`, which the caller frees in any case. The first takes 16 MiB of
// 8-bit text, and drops a byte-order mark; the second takes any file, and 1 GiB from a pipe.
tool_status tool_read_file(const char *path, tool_text *text);
tool_status tool_read_large_file(const char *path, tool_text *text);
// Writes aside and renames, so that a failure leaves what was there.
tool_status tool_write_file(const char *path, const void *bytes, size_t count);
// Fails now if writing `path` would fail later. It leaves what is there.
tool_status tool_require_writable(const char *path);
// However the paths are spelt, and even if the file is yet to be written.
bool tool_is_same_file(const char *path, const char *other);
// Writes a new file in the system's temporary folder. The caller removes it, and frees `path`.
tool_status tool_write_temporary(const tool_text *contents, tool_text *path);

// The value of the last `key=value` among the words of `text`, such as a recipe. False if none.
bool tool_find_value(const char *text, const char *key, char *value, size_t capacity);

#endif
