#include "bench/race.h"

#include "bench/interrupts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CALLS = 100000, PATIENCE = 3 };
// A driver's queue holds about a thousand launches, and a call may make several.
enum { MAX_HELD_CALLS = 256, HOLD_ATTEMPTS = 32 };
// Bursts this short fill no queue, so the host never waits for the device within one.
enum { HOST_BURST_CALLS = 32, HOST_BURSTS = 5 };

// A GPU that has rested runs faster, so every library gets the same rest before a round that is
// timed on the device's clock. It grows with the round, which keeps the card's load the same.
static const double rest_for_each_round = 5.0 / 3;
static const double least_rest_seconds = 2e-3, most_rest_seconds = 10e-3;

static void withdraw(contender *entrant, race_outcome outcome) {
    const char *cause = tool_error();
    entrant->outcome = outcome;
    snprintf(entrant->note, sizeof entrant->note, "%.*s", (int)strcspn(cause, "\n"), cause);
}

// A peer's failure counts as a refusal of the problem. Only clgemm's own fails the run.
static void break_down(contender *entrant) {
    withdraw(entrant, entrant->library == &clgemm_peer ? RACE_FAILED : RACE_REFUSED);
}

void contender_enter(contender *entrant, const peer *library, dataset *data, const char *recipe) {
    library = peer_for(library, data->problem);
    *entrant = (contender){.library = library,
                           .data = data,
                           .job = {.session = data->session,
                                   .problem = data->problem,
                                   .recipe = recipe,
                                   .variant_count = 1,
                                   .state = calloc(1, library->state_bytes)}};
    if (!entrant->job.state) {
        tool_set_error("out of memory on the host");
        withdraw(entrant, RACE_FAILED);
    } else if (!library->accepts(&entrant->job)) {
        withdraw(entrant, entrant->job.is_broken ? RACE_FAILED : RACE_REFUSED);
    }
}

void contender_leave(contender *entrant) {
    if (entrant->job.state && entrant->library->release) entrant->library->release(&entrant->job);
    free(entrant->job.state);
    entrant->job.state = NULL;
}

void contender_note(const contender *ours, char note[2 * NOTE_BYTES]) {
    static const char *const labels[] = {
        [RACE_REFUSED] = "rejected", [RACE_FAILED] = "FAILED", [RACE_WRONG] = "WRONG"};
    const size_t capacity = (size_t)2 * NOTE_BYTES;
    if (ours->outcome != RACE_TIMED) {
        snprintf(note, capacity, "%s: %s", labels[ours->outcome], ours->note);
        return;
    }
    const char *fallback = clgemm_plan_fallback(plan_of_job(&ours->job));
    if (fallback)
        snprintf(note, capacity, "fallback: %.*s", (int)strcspn(fallback, "\n"), fallback);
    else
        snprintf(note, capacity, "%s", ours->rounds ? "" : "one call, on the host's clock");
}

static int calls_in(double seconds, double call_seconds) {
    return (int)fmin(fmax(round(seconds / call_seconds), 1), MAX_CALLS);
}

static bool launch_calls(const contender *entrant, int calls) {
    dataset_view *view = &entrant->data->views[entrant->library->space];
    for (int i = 0; i < calls; i++) {
        if (!entrant->library->launch(&entrant->job, view->next_copy)) return false;
        if (++view->next_copy == view->operands.copies) view->next_copy = 0;
    }
    return true;
}

// Back-to-back calls and one wait, on the host's clock. Gives the time of one call.
static bool run_calls(const contender *entrant, int calls, double *seconds) {
    double start = tool_seconds();
    if (!launch_calls(entrant, calls) ||
        !space_of(entrant->library->space)->finish(entrant->job.session))
        return false;
    *seconds = (tool_seconds() - start) / calls;
    return true;
}

// The same on the device's clock. If the host cannot queue the calls while the device is held, the
// time would be partly the host's, so it is thrown away and half as many calls are tried. A single
// call gets a longer rest.
static bool run_held_calls(const contender *entrant, int calls, double rest, double *seconds) {
    const memory_space *space = space_of(entrant->library->space);
    int most = entrant->host_seconds > 0 ? calls_in(rest / 2, entrant->host_seconds) : calls;
    calls = (int)fmin(fmin(calls, most), MAX_HELD_CALLS);
    for (int attempt = 0; attempt < HOLD_ATTEMPTS; attempt++) {
        double total = 0;
        if (!space->hold(entrant->job.session, rest)) return false;
        bool is_launched = launch_calls(entrant, calls);
        if (!space->run_held(entrant->job.session, &total) || !is_launched) return false;
        if (total > 0) {
            *seconds = total / calls;
            return true;
        }
        if (calls == 1) rest = fmin(2 * rest, most_rest_seconds);
        calls = (calls + 1) / 2;
    }
    return REFUSE("its calls cannot be queued ahead of the device; try --clock host");
}

// Times as many calls as fill `duration`. `seconds` starts as the expected time of one.
static bool time_calls(const contender *entrant, double duration, const race_rules *rules,
                       double *seconds) {
    int calls = calls_in(duration, *seconds);
    double rest = fmin(fmax(rest_for_each_round * duration, least_rest_seconds), most_rest_seconds);
    return rules->uses_device_clock && space_of(entrant->library->space)->hold
               ? run_held_calls(entrant, calls, rest, seconds)
               : run_calls(entrant, calls, seconds);
}

// The first call loads code, and is no measure of anything.
static bool warm_up(const contender *entrant, double *seconds) {
    for (int call = 0; call < 2; call++)
        if (!run_calls(entrant, 1, seconds)) return false;
    return true;
}

// The better of two short rounds, so that one hiccup does not cost a peer its best algorithm.
static bool try_variant(const contender *entrant, const race_rules *rules, double *seconds) {
    const double budget = rules->round_seconds / 3;
    const double best = entrant->seconds;
    if (!warm_up(entrant, seconds)) return false;
    if (*seconds > budget && (*seconds > 1.1 * best || *seconds > 4 * budget)) return true;
    for (int round = 0; round < 2; round++) {
        double again = *seconds;
        if (!time_calls(entrant, budget / 2, rules, &again)) return false;
        *seconds = fmin(*seconds, again);
    }
    return true;
}

static bool choose_variant(contender *entrant, const race_rules *rules) {
    peer_job *job = &entrant->job;
    int best = -1;
    entrant->seconds = HUGE_VAL;
    for (job->variant = 0; job->variant < job->variant_count; job->variant++) {
        double seconds = 0;
        if (!try_variant(entrant, rules, &seconds) || seconds >= entrant->seconds) continue;
        best = job->variant;
        entrant->seconds = seconds;
    }
    job->variant = best;
    return best >= 0;
}

static bool time_host(contender *entrant, const race_rules *rules) {
    double samples[HOST_BURSTS];
    int bursts = entrant->seconds < rules->round_seconds ? HOST_BURSTS : 1;
    int calls = (int)fmin(calls_in(rules->round_seconds, entrant->seconds), HOST_BURST_CALLS);
    for (int i = 0; i < bursts; i++) {
        double start = tool_seconds();
        if (!launch_calls(entrant, calls)) return false;
        samples[i] = (tool_seconds() - start) / calls;
        if (!space_of(entrant->library->space)->finish(entrant->job.session)) return false;
    }
    entrant->host_seconds = median_of(samples, bursts);
    return true;
}

// Other libraries may use Winograd's method, or add partial sums in the output's type, and so miss
// the bounds that hold for each element of ours. A wrong problem or layout gives an error near 1.
static double error_allowed_to_peers(const tool_model *model) {
    clgemm_type type = cg_real_type(model->tensors[CLGEMM_D].type);
    if (type == CLGEMM_S32) return 0;
    if (type == CLGEMM_F64) return 1e-10;
    bool is_narrow =
        type != CLGEMM_F32 || cg_real_type(model->tensors[CLGEMM_A].type) != CLGEMM_F32;
    return is_narrow || model->math ? 3e-2 : 1e-4;
}

static void check(contender *entrant, const race_rules *rules) {
    tool_verdict verdict = {0};
    tool_status status =
        dataset_verify(entrant->data, entrant->library->space, rules->effort, &verdict);
    entrant->error = verdict.error;
    if (status == TOOL_OK ||
        (verdict.wrong && entrant->library != &clgemm_peer && verdict.error > 0 &&
         verdict.error <= error_allowed_to_peers(&entrant->data->model)))
        entrant->outcome = RACE_TIMED;
    else if (verdict.wrong)
        withdraw(entrant, RACE_WRONG);
    else
        break_down(entrant);
}

// As warm_up(), but it stops at a call that leaves no time for rounds. That call is the measure.
static bool warm_up_within_bound(contender *entrant, const race_rules *rules) {
    // Two calls warm up, and one times the host. The first may be slow only for loading code.
    const int all_calls = 3 + rules->least_rounds;
    if (!dataset_spoil_outputs(entrant->data, entrant->library->space)) return false;
    for (int call = 0; call < 2 && entrant->outcome == RACE_READY; call++) {
        if (!run_calls(entrant, 1, &entrant->seconds)) return false;
        double needed = entrant->seconds * (call == 0 ? 1 : all_calls);
        if (needed > rules->most_seconds) check(entrant, rules);
    }
    return true;
}

static bool take_first_time(contender *entrant, const race_rules *rules) {
    if (entrant->job.variant_count > 1) return choose_variant(entrant, rules);
    return rules->most_seconds > 0 ? warm_up_within_bound(entrant, rules)
                                   : warm_up(entrant, &entrant->seconds);
}

static bool get_ready(contender *entrant, const race_rules *rules) {
    peer_job *job = &entrant->job;
    space_kind space = entrant->library->space;
    job->operands = &entrant->data->views[space].operands;
    if (!dataset_provide(entrant->data, space, job->workspace_bytes) ||
        !entrant->library->prepare(job))
        return false;
    if (!take_first_time(entrant, rules)) return false;
    if (entrant->outcome != RACE_READY) return true;
    if (rules->times_host && !time_host(entrant, rules)) return false;
    double affordable = PATIENCE * rules->rounds * rules->round_seconds / entrant->seconds;
    entrant->rounds = (int)fmin(fmax(affordable, rules->least_rounds), rules->rounds);
    return true;
}

static bool run_round(contender *entrant, int round, const race_rules *rules) {
    bool is_last = round == entrant->rounds - 1;
    if (is_last && !dataset_spoil_outputs(entrant->data, entrant->library->space)) return false;
    // An untimed call pays for switching from the other library's context, and wakes threads.
    double ignored = 0;
    if (entrant->seconds < 2 * rules->round_seconds && !run_calls(entrant, 1, &ignored))
        return false;
    if (!time_calls(entrant, rules->round_seconds, rules, &entrant->seconds)) return false;
    entrant->samples[round] = entrant->seconds;
    if (!is_last) return true;
    entrant->seconds = median_of(entrant->samples, entrant->rounds);
    check(entrant, rules);
    return true;
}

static bool may_run(const contender *entrant, const race_rules *rules) {
    return entrant->outcome == RACE_READY && !was_interrupted() &&
           (rules->deadline == 0 || tool_seconds() < rules->deadline);
}

tool_status race(contender *entrants, int count, const race_rules *rules) {
    for (contender *entrant = entrants; entrant < entrants + count; entrant++)
        if (may_run(entrant, rules) && !get_ready(entrant, rules)) break_down(entrant);
    for (int round = 0; round < rules->rounds; round++)
        for (contender *entrant = entrants; entrant < entrants + count; entrant++)
            if (may_run(entrant, rules) && !run_round(entrant, round, rules)) break_down(entrant);
    if (count == 0 || space_of(SPACE_OPENCL)->finish(entrants->job.session)) return TOOL_OK;
    return TOOL_FAIL("the device has stopped working: %s", tool_error());
}
