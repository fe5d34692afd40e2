// A timings file: a device's profile, the line `timings 1`, and then each problem followed by its
// candidates, a line each, as microseconds and a brief recipe.
#ifndef CLGEMM_TOOL_TIMINGS_H
#define CLGEMM_TOOL_TIMINGS_H

#include "common/files.h"
#include "common/problems.h"
#include "common/session.h"

tool_status timings_begin(cg_text *file, const tool_session *session, bool uses_device_clock);
void timings_add_problem(cg_text *file, const char *problem);
void timings_add_time(cg_text *file, double seconds, const char *brief);

typedef struct {
    int shape; // its place among the problems
    char *brief;
    double seconds; // the least, if it was timed more than once
} timing;

// Starts as {0}.
typedef struct {
    const char *profile_source; // the first file's path, not owned
    cg_text profile;
    tool_problems problems;
    int count;
    timing *items; // in order of shape
} timings;

// Adds a file, which must be of the same kind of device as those before it.
tool_status timings_read(const char *path, timings *all);
void timings_free(timings *all);

#endif
