// A problem's limit is the larger of two times: its bytes over the memory rate, and its arithmetic
// over the best rate that its types and permissions allow. Both rates are measured on the device.
#ifndef CLGEMM_TOOL_LIMIT_H
#define CLGEMM_TOOL_LIMIT_H

#include "bench/race.h"
#include "common/problems.h"

// The rates that can limit a problem. A set of them has a bit for each.
typedef enum {
    RATE_MEMORY,
    RATE_F64,
    RATE_F32,
    RATE_TF32X3,
    RATE_TF32,
    RATE_BF16X3, // f32 against a narrow input: three bf16 parts hold an f32 exactly
    RATE_BF16,
    RATE_F16,
    RATE_FP8,
    RATE_INT8,
    RATES
} rate_kind;

const char *rate_name(rate_kind rate);
// The rates that the problem may run at, with that of memory.
unsigned rates_of(const tool_model *model);

// The most that one problem may take on a device.
typedef struct {
    double bytes;
    double narrow_flops, wide_flops; // where operands may have 16 bits or fewer, and where not
    bool has_f64;
} work_bounds;

// By the class of the device, which need not be there, and by --shrink.
tool_status bounds_read(const tool_arguments *arguments, const tool_session *session,
                        work_bounds *bounds);
// Above 1, the problem exceeds them.
double share_of_bounds(const work_bounds *bounds, const tool_model *model);

// For each rate of a set, a probe: the large, plain problem on which it is measured.
typedef struct {
    tool_problems probes;
    rate_kind probed[RATES];
    double per_second[RATES]; // bytes or operations; 0 until it is measured
} device_rates;

// `rates` starts as {0}. The caller frees its probes in any case.
tool_status rates_add_probes(const work_bounds *bounds, unsigned wanted, device_rates *rates);
tool_status rates_measure(dataset *data, const race_rules *rules, device_rates *rates);

typedef struct {
    double seconds;
    rate_kind cause;
} problem_limit;

problem_limit limit_of(const device_rates *rates, const tool_model *model);

#endif
