// Times contenders against each other, in alternating rounds, and checks what each computed.
#ifndef CLGEMM_TOOL_RACE_H
#define CLGEMM_TOOL_RACE_H

#include "bench/dataset.h"
#include "bench/ratios.h"

enum { MAX_ROUNDS = 99, NOTE_BYTES = 512 };

typedef struct {
    int rounds;
    int least_rounds; // where one call takes much longer than a round should
    double round_seconds;
    int64_t effort;         // of the check
    double deadline;        // on tool_seconds(), or 0
    double most_seconds;    // if not 0, a contender whose rounds would take longer gets none
    bool uses_device_clock; // which needs gate_create(); otherwise the host's clock times a round
    bool times_host;        // whether to fill in `host_seconds`
} race_rules;

typedef enum {
    RACE_READY,
    RACE_TIMED,
    RACE_REFUSED, // it does not take the problem
    RACE_FAILED,
    RACE_WRONG // timed, but the result is not right
} race_outcome;

typedef struct {
    const peer *library;
    dataset *data;
    peer_job job;
    race_outcome outcome;
    int rounds;            // 0 if a single call had to do
    char note[NOTE_BYTES]; // the cause, unless it is ready or timed
    double seconds;        // of one call: the median over the rounds
    double host_seconds;   // that the host spends in one call
    double error;          // relative, in the 2-norm
    double samples[MAX_ROUNDS];
} contender;

// Enters a library on the dataset's problem. For clgemm, this makes the plan.
void contender_enter(contender *entrant, const peer *library, dataset *data, const char *recipe);
void contender_leave(contender *entrant);
// What a reader should know of clgemm's outcome, before it leaves; empty if all went as usual.
void contender_note(const contender *ours, char note[2 * NOTE_BYTES]);

// Times those that are ready; the deadline or Ctrl-C leaves the unfinished ones so. It fails only
// if the OpenCL device has stopped working.
tool_status race(contender *entrants, int count, const race_rules *rules);

#endif
