// What the tuning commands need of files, beyond reading and writing them whole.
#ifndef CLGEMM_TOOL_OUTPUT_H
#define CLGEMM_TOOL_OUTPUT_H

#include "common/files.h"

// Fails now if writing `path` would fail later. It leaves what is there.
tool_status require_writable(const char *path);
bool is_same_file(const char *path, const char *other);
// As tool_read_file(), but drops a byte-order mark, and refuses what is not 8-bit text.
tool_status read_text_file(const char *path, tool_text *text);
// Writes a new file in the system's temporary folder. The caller removes it, and frees `path`.
tool_status write_temporary(const tool_text *contents, tool_text *path);

#endif
