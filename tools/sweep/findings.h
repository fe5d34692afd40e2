// The results of a sweep: a row for each problem, the worst of them, and a summary.
#ifndef CLGEMM_TOOL_FINDINGS_H
#define CLGEMM_TOOL_FINDINGS_H

#include "bench/recipes.h"
#include "sweep/limit.h"

typedef enum {
    FOUND_TIMED,
    FOUND_TOO_SLOW, // to run, by the prediction, which then stands in for its time
    FOUND_REFUSED,
    FOUND_FAULT
} finding_kind;

typedef struct {
    const char *problem;
    finding_kind kind;
    double seconds, predicted_seconds;
    double planning_seconds; // which include compiling what the cache lacked
    problem_limit limit;
    char recipe[BRIEF_BYTES], note[2 * NOTE_BYTES];
} finding;

typedef struct {
    bool as_csv;
    int listed; // in each list of the worst
    int count;
    finding *items; // with room for every problem
} finding_list;

void findings_begin(const finding_list *list, const tool_session *session, const race_rules *rules,
                    const device_rates *rates);
// With --csv, prints the row at once, so that a crash keeps the earlier ones.
tool_status findings_add(finding_list *list, const finding *found);
// Reorders the list. Fails if a problem failed or was wrong, or if none was timed.
tool_status findings_end(finding_list *list, int problem_count);

#endif
