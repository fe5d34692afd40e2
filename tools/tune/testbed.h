// What measuring and tuning share: compiling candidates in parallel, then timing and checking them,
// within a time budget.
#ifndef CLGEMM_TOOL_TESTBED_H
#define CLGEMM_TOOL_TESTBED_H

#include "bench/interrupts.h"
#include "bench/programs.h"
#include "bench/recipes.h"
#include "bench/setup.h"
#include "tune/compilers.h"

// clang-format off
#define TESTBED_OPTIONS                                                                            \
    {"--jobs", "N", "processes that compile; by default one for each core, up to 16"},             \
    {"--clock", "WHOSE", "device or host; by default, the host's"},                                \
    TIMING_OPTIONS
// clang-format on

enum { MAX_TRIALS = 32 };

typedef struct {
    candidate_recipe candidate;
    uint64_t program;
    bool is_built;
    double seconds; // 0 unless it was timed and its result was right
} trial;

// A heat is one problem with the candidates that are timed against each other on it.
typedef struct {
    const char *text; // not owned, nor is the problem
    const clgemm_problem *problem;
    int count;
    trial trials[MAX_TRIALS];
} heat;

typedef struct {
    tool_session session;
    race_rules rules;
    dataset data;
    compiler_pool compilers;
    program_set built, broken;
    double start, deadline; // on tool_seconds()
    double compiling_seconds, timing_seconds;
    int timed, faults;
    cg_text fault_lines; // what did not build, did not run or was wrong, as comments
} testbed;

// Bad usage if the environment forces a recipe.
tool_status require_free_choice(void);
// Also checks the above. It leaves `seconds` alone if --seconds is not given.
tool_status testbed_read_budget(const tool_arguments *arguments, double *seconds);
// Reads --seconds, which replaces `seconds`, and TESTBED_OPTIONS. From here on, Ctrl-C only ends
// the budget. After a failure there is nothing to close.
tool_status testbed_open(const tool_arguments *arguments, race_rules rules, double seconds,
                         testbed *bed);
void testbed_close(testbed *bed);
bool testbed_has_time(const testbed *bed);
// The failure of a run that ended too soon.
tool_status testbed_nothing_timed(void);

// Appends a candidate to a heat that has room.
tool_status heat_add(const tool_session *session, const candidate_recipe *candidate, heat *to);
// Builds the heats' programs in order, and leaves enough of the budget to time them; if that stops
// it, `is_whole` is false and some trials are not built.
tool_status testbed_build(testbed *bed, heat *heats, int count, const char *label, bool *is_whole);
// Times the trials that are built. It fails only if the device has stopped working.
tool_status testbed_time(testbed *bed, heat *which, const race_rules *rules);

#endif
