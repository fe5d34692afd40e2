// One case on one entry with one type: whether the entry takes it, and running it.
#ifndef CLGEMM_TOOL_TRIAL_H
#define CLGEMM_TOOL_TRIAL_H

#include "check/cases.h"
#include "common/session.h"

typedef struct {
    const check_case *which;
    const check_type *type;
    bool is_native; // whether the entry multiplies the type as it is stored
    check_tile tile;
    char recipe[512];
} check_trial;

typedef struct {
    int passed, failed, skipped;
    int refused; // the library would not hand out the kernel, because this driver gets it wrong
} check_counts;

// Fills in the rest of a trial that has its case and type; TOOL_UNSUPPORTED if the entry rejects
// it. `more` is added to the recipe. Nothing is compiled.
tool_status check_trial_fit(const tool_session *session, const char *entry, const char *more,
                            check_trial *trial);
// Runs each size, and prints a line for each that fails or is refused. Fails only if the device is
// lost.
tool_status check_trial_run(const tool_session *session, const check_trial *trial, bool verbose,
                            check_counts *counts);
// Prints what would run.
void check_trial_list(const check_trial *trial);

#endif
