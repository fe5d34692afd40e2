// Problems whose sizes may be ranges, as in m=1..2048.
#ifndef CLGEMM_TOOL_CACHE_RANGES_H
#define CLGEMM_TOOL_CACHE_RANGES_H

#include "common/problems.h"
#include "common/session.h"

enum { TOOL_MAX_RANGES = CLGEMM_SIZE_K - CLGEMM_SIZE_BATCH + 1 };

// A word such as batch=1..8x32.
typedef struct {
    const char *key;
    clgemm_range range;
    int64_t most;
    char rest[64]; // the batch's further dimensions, each after an x
} tool_range;

// Those of one problem.
typedef struct {
    int count;
    tool_range items[TOOL_MAX_RANGES];
} tool_ranges;

typedef struct {
    tool_problems problems; // at their greatest sizes
    int count;
    tool_ranges *ranges; // for each
} tool_ranged_problems;

// As tool_problems_read(). Free the list whatever the status.
tool_status tool_ranged_problems_read(const tool_arguments *arguments, tool_ranged_problems *list);
void tool_ranged_problems_free(tool_ranged_problems *list);

clgemm_status tool_plan_ranges(const tool_session *session, const tool_problem *most,
                               const tool_ranges *ranges, clgemm_plan **plan);

#endif
