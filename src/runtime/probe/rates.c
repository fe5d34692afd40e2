#include "runtime/probe/rates.h"

#include "base/integers.h"

#include <math.h>

enum {
    MOST_ROUNDS = 1 << 15, // llvmpipe ends a kernel's loops after 65535 turns
    MOST_GROUPS = 1 << 20,
    MOST_GROWTH = 16,
    WAVES = 6,       // so many make the last, partly empty one matter little
    READ_LENGTH = 4, // times the shortest launch, since memory takes a while to reach its rate
    WITNESSES = 3
};

// An idle GPU needs the first of these to raise its clock.
static const double least_ns = 0.15e9, allowed_ns = 1.2e9;
static const double agreement = 0.04;

// Other programs only ever add to a time. So the shortest is the true one, once others confirm it.
typedef struct {
    cg_probe_launch launch;
    double shortest;
    int witnesses;
} trial;

enum { IDLE, ALONE, WIDE, READ, TRIALS };

static trial trial_of(bool reads, int64_t groups, int64_t rounds) {
    return (trial){{reads, groups, rounds}, HUGE_VAL, 0};
}

static void note_time(trial *t, double nanoseconds) {
    if (nanoseconds < t->shortest * (1 - agreement)) t->witnesses = 0;
    t->shortest = fmin(t->shortest, nanoseconds);
    t->witnesses += nanoseconds <= t->shortest * (1 + agreement);
}

static bool is_confirmed(const trial *t) { return t->witnesses >= WITNESSES; }

static double net_time(const trial *trials, int which) {
    return fmax(trials[which].shortest - trials[IDLE].shortest, 1);
}

// `size` times the power of two that should make a launch last `wanted`.
static int64_t grown(int64_t size, int64_t most, double lasted, double wanted) {
    int64_t factor = 1;
    while (factor < MOST_GROWTH && size * factor < most && lasted * (double)factor < wanted)
        factor *= 2;
    return size * factor;
}

// Starts anew the trials that are too short to tell a rate.
static void lengthen(const cg_stopwatch *watch, trial *trials) {
    const cg_probe_launch read = trials[READ].launch;
    int64_t groups =
        grown(read.groups, MOST_GROUPS, net_time(trials, READ), READ_LENGTH * watch->enough_ns);
    if (groups > read.groups) trials[READ] = trial_of(true, groups, 0);

    const cg_probe_launch wide = trials[WIDE].launch;
    double alone = net_time(trials, ALONE);
    int64_t rounds =
        grown(wide.rounds, MOST_ROUNDS, alone, fmax(watch->enough_ns, trials[IDLE].shortest));
    if (rounds > wide.rounds) {
        trials[ALONE] = trial_of(false, 1, rounds);
        trials[WIDE] = trial_of(false, wide.groups, rounds);
    } else if (is_confirmed(&trials[ALONE])) {
        groups = grown(wide.groups, MOST_GROUPS, net_time(trials, WIDE), WAVES * alone);
        if (groups > wide.groups) trials[WIDE] = trial_of(false, groups, rounds);
    }
}

static bool have_settled(const trial *trials) {
    return is_confirmed(&trials[ALONE]) && is_confirmed(&trials[WIDE]) &&
           is_confirmed(&trials[READ]);
}

static int32_t whole(double figure) { return (int32_t)fmin(fmax(round(figure), 1), 1 << 16); }

// One work-group keeps one unit busy. So the units are how many times as fast a wide grid is.
static cg_measurement rates_of(const cg_stopwatch *watch, const trial *trials) {
    double alone = net_time(trials, ALONE);
    return (cg_measurement){
        .units = whole((double)trials[WIDE].launch.groups * alone / net_time(trials, WIDE)),
        .fma_rate = whole((double)trials[ALONE].launch.rounds * watch->round_fmas / alone),
        .memory_rate = whole((double)trials[READ].launch.groups * watch->block_bytes /
                             net_time(trials, READ))};
}

// The trials take turns, so that all meet the same clock, and the same lulls in others' work.
clgemm_status cg_find_rates(const cg_stopwatch *watch, cg_measurement *found) {
    trial trials[TRIALS] = {[IDLE] = trial_of(false, 1, 0),
                            [ALONE] = trial_of(false, 1, 2),
                            [WIDE] = trial_of(false, 4, 2),
                            [READ] = trial_of(true, watch->blocks, 0)};
    cg_probe_time time = {0};
    while (time.elapsed_ns < least_ns || !have_settled(trials)) {
        for (trial *t = trials; t < trials + TRIALS; t++) {
            if (time.elapsed_ns > allowed_ns)
                return CG_FAIL(CLGEMM_UNSUPPORTED,
                               "the probe's times do not agree: the GPU is busy, or too slow");
            CG_TRY(watch->time(watch->self, t->launch, &time));
            note_time(t, time.launch_ns);
        }
        lengthen(watch, trials);
    }
    *found = rates_of(watch, trials);
    return CLGEMM_SUCCESS;
}
