// The problems that a command was asked about.
#ifndef CLGEMM_TOOL_PROBLEMS_H
#define CLGEMM_TOOL_PROBLEMS_H

#include "common/command.h"

typedef struct {
    clgemm_problem *problem;
    char *text; // as the user wrote it, with the command line's words after a file's
} tool_problem;

typedef struct {
    int count;
    tool_problem *items;
} tool_problems;

// The words as one problem, or each line of --file with the words added. Gives at least one.
tool_status tool_problems_read(const tool_arguments *arguments, tool_problems *problems);
// Adds each line of a workload held in memory; `name` is for messages. `problems` starts as {0}.
tool_status tool_problems_parse(const char *name, const char *bytes, size_t count,
                                const char *words, tool_problems *problems);
void tool_problems_free(tool_problems *problems);

#endif
