// Reads and writes the files that a user names, which may be links, pipes or devices.
#ifndef CLGEMM_TOOL_FILES_H
#define CLGEMM_TOOL_FILES_H

#include "common/status.h"

// These read into an empty `text`, which the caller frees in any case. The first takes 16 MiB of
// 8-bit text, and drops a byte-order mark; the second takes any file, and 1 GiB from a pipe.
tool_status tool_read_file(const char *path, cg_text *text);
tool_status tool_read_large_file(const char *path, cg_text *text);
// Writes a temporary file and renames it, so a failure or a signal leaves the old file as it was.
tool_status tool_write_file(const char *path, const void *bytes, size_t count);
// Fails now if writing `path` would fail later. It leaves what is there.
tool_status tool_require_writable(const char *path);
// However the paths are spelt, and even if the file is yet to be written.
bool tool_is_same_file(const char *path, const char *other);

typedef tool_status (*tool_file_user)(const char *path, void *user);
// Calls `use` on a file of `contents` in the system's temporary folder, and then removes it.
tool_status tool_with_temporary(const cg_text *contents, tool_file_user use, void *user);

#endif
