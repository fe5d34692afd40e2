// Files that are written at the end of long work.
#ifndef CLGEMM_TOOL_OUTPUT_H
#define CLGEMM_TOOL_OUTPUT_H

#include "common/status.h"

// Fails now if writing `path` would fail later. It leaves what is there.
tool_status require_writable(const char *path);

#endif
