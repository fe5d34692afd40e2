#include "compat/host_blas/gain.h"

#include "compat/host_blas/settings.h"
#include "compat/host_blas/system.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum { LEAST_SIDE = 256 };

// Cautious figures for the way to a device and back, with the host's own copy.
static const double call_seconds = 200e-6, bytes_a_second = 6e9;

static double cube(double side) { return side * side * side; }

bool hb_might_gain(const hb_call *call) {
    int64_t threshold = hb_settings_get()->threshold;
    return hb_work_of(call) >= cube(threshold == HB_UNSET ? LEAST_SIDE : (double)threshold);
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// The better of two products, whose first wakes the threads. HUGE_VAL without memory.
static double time_system(clgemm_type type, int side) {
    static const double one = 1;
    size_t count = (size_t)side * (size_t)side;
    char *data = malloc(2 * (size_t)cg_bytes_of(type, (int64_t)count));
    double best = HUGE_VAL;
    if (!data) return best;
    for (size_t i = 0; i < count; i++) clgemm_encode(type, &one, 1, data, i);
    const hb_call call = {{CLGEMM_GEMM, type, CLGEMM_COL_MAJOR, .m = side, .n = side, .k = side,
                           .alpha = {1}, .a.ld = side, .b.ld = side, .c.ld = side},
                          {data, data, data + cg_bytes_of(type, (int64_t)count)}};
    for (int i = 0; i < 2; i++) {
        double start = seconds_now();
        hb_run_on_system(&call);
        best = fmin(best, seconds_now() - start);
    }
    free(data);
    return best;
}

// It is measured once. A fast BLAS gets a larger product, since it is slower on small ones.
static double rate_of_system(clgemm_type type) {
    enum { LARGEST_SIDE = 2048 };
    static const double enough_seconds = 2e-3;
    static _Atomic double rates[2];
    _Atomic double *kept = &rates[type == CLGEMM_F64];
    if (*kept > 0) return *kept;
    int side = LEAST_SIDE;
    double seconds = time_system(type, side);
    while (seconds < enough_seconds && side < LARGEST_SIDE) seconds = time_system(type, side *= 2);
    *kept = cube(side) / seconds;
    hb_log("the system's BLAS: %.0f GFLOP/s measured in %s", 2e-9 * *kept, clgemm_type_name(type));
    return *kept;
}

bool hb_gains(const hb_call *call, double rate) {
    if (hb_settings_get()->threshold != HB_UNSET) return true;
    double work = hb_work_of(call);
    return call_seconds + hb_bytes_of(call) / bytes_a_second + work / rate <
           work / rate_of_system(cg_real_type(call->blas.type));
}
