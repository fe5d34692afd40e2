// Finds a GPU's width and rates from the times of launches, some of which other programs hold up.
#ifndef CLGEMM_RUNTIME_PROBE_RATES_H
#define CLGEMM_RUNTIME_PROBE_RATES_H

#include "base/error.h"

// As in cg_facts. It has no padding, and goes to disk as it is.
typedef struct {
    int32_t units, fma_rate, memory_rate;
} cg_measurement;

// Each work-group either reads a block of memory, or does `rounds` of arithmetic.
typedef struct {
    bool reads;
    int64_t groups, rounds;
} cg_probe_launch;

typedef struct {
    double launch_ns;
    double elapsed_ns; // since the probe began, waits included
} cg_probe_time;

typedef struct {
    clgemm_status (*time)(void *self, cg_probe_launch launch, cg_probe_time *time);
    void *self;
    double enough_ns;   // the shortest launch that this clock times well
    double round_fmas;  // of a work-group
    double block_bytes; // likewise
    int64_t blocks;     // that are together more than any cache holds
} cg_stopwatch;

// Fails if the stopwatch does, or if the times have not settled after about a second.
clgemm_status cg_find_rates(const cg_stopwatch *watch, cg_measurement *found);

#endif
