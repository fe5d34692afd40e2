// A mark is a lock file that says "a process is at work on this". If the process crashes, the file
// stays but the system releases its lock. A later process thus learns of the crash.
#ifndef CLGEMM_BASE_MARKS_H
#define CLGEMM_BASE_MARKS_H

#include "base/text.h"

typedef struct {
    cg_text path;
    int file; // negative if the mark could not be set
} cg_mark;

// Removes the mark at `path` if its process has ended, and says whether it has.
bool cg_mark_take_abandoned(const char *path);
// If the file cannot be made, there is simply no mark. Call cg_mark_remove() either way.
void cg_mark_set(const char *path, cg_mark *mark);
void cg_mark_remove(cg_mark *mark);

#endif
