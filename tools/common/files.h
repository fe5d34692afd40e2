// Whole files.
#ifndef CLGEMM_TOOL_FILES_H
#define CLGEMM_TOOL_FILES_H

#include "common/text.h"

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

#endif
