#include "sweep/limit.h"

#include "common/names.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BYTES = 256, PROFILE_BYTES = 4096, MIB = 1 << 20 };

static const struct {
    const char *name, *probe_words;
    int products; // of the probe's type, for one of the problem's
} rate_table[RATES] = {[RATE_MEMORY] = {"memory", "type=f32", 1},
                       [RATE_F64] = {"f64", "type=f64", 1},
                       [RATE_F32] = {"f32", "type=f32", 1},
                       [RATE_TF32X3] = {"tf32x3", "type=f32 math=tf32x3", 1},
                       [RATE_TF32] = {"tf32", "type=f32 math=tf32", 1},
                       [RATE_BF16X3] = {"bf16x3", "type=bf16", 3},
                       [RATE_BF16] = {"bf16", "type=bf16", 1},
                       [RATE_F16] = {"f16", "type=f16", 1},
                       [RATE_FP8] = {"fp8", "type=e4m3", 1},
                       [RATE_INT8] = {"int8", "type=s8", 1}};

const char *rate_name(rate_kind rate) { return rate_table[rate].name; }

static unsigned bit_if(bool condition, rate_kind rate) { return (unsigned)condition << rate; }

// The rates at which one input can take part. Scales and zero points can be applied to a block's
// sum, so only the stored type counts.
static unsigned rates_of_input(clgemm_type type, unsigned math) {
    bool may_round = type == CLGEMM_F32;
    bool fits_f16 = cg_type_holds(CLGEMM_F16, type);
    bool fits_bf16 = cg_type_holds(CLGEMM_BF16, type);
    unsigned to_tf32 = CLGEMM_MATH_TF32 | CLGEMM_MATH_BF16 | CLGEMM_MATH_F16;
    return bit_if(true, RATE_F32) | bit_if(math & CLGEMM_MATH_TF32X3, RATE_TF32X3) |
           bit_if(fits_f16 || fits_bf16 || (may_round && math & to_tf32), RATE_TF32) |
           bit_if(fits_bf16 || (may_round && math & CLGEMM_MATH_BF16), RATE_BF16) |
           bit_if(fits_f16 || (may_round && math & CLGEMM_MATH_F16), RATE_F16) |
           bit_if(cg_type_holds(CLGEMM_E4M3, type) || type == CLGEMM_E5M2, RATE_FP8) |
           bit_if(cg_type(type)->is_integer, RATE_INT8);
}

// What is multiplied: the parts of a complex number, or the short codes of a block or a table.
static clgemm_type operand_type(const tool_model *model, int slot) {
    clgemm_type type = model->tensors[slot].type;
    return cg_block_of(type) || cg_type(type)->table ? CLGEMM_S8 : cg_real_type(type);
}

unsigned rates_of(const tool_model *model) {
    clgemm_type a = operand_type(model, CLGEMM_A);
    clgemm_type b = model->tensors[CLGEMM_B].type ? operand_type(model, CLGEMM_B) : a;
    unsigned both = rates_of_input(a, model->math) & rates_of_input(b, model->math);
    bool has_f64 =
        a == CLGEMM_F64 || b == CLGEMM_F64 || model->tensors[CLGEMM_D].type == CLGEMM_F64;
    if (has_f64 && !(both >> RATE_INT8 & 1)) both = 1U << RATE_F64;
    bool can_split = (a == CLGEMM_F32 && cg_type_holds(CLGEMM_BF16, b)) ||
                     (b == CLGEMM_F32 && cg_type_holds(CLGEMM_BF16, a));
    return bit_if(true, RATE_MEMORY) | both | bit_if(can_split && !has_f64, RATE_BF16X3);
}

// A filter that is shorter than its stride leaves part of the input unread.
static double share_of_input_read(const tool_model *model) {
    if (model->operation != CLGEMM_CONV_FORWARD && model->operation != CLGEMM_CONV_WEIGHTS)
        return 1;
    int filter = model->operation == CLGEMM_CONV_FORWARD ? CLGEMM_B : CLGEMM_D;
    double share = 1;
    for (int d = 2; d < model->rank; d++)
        share *= fmin((double)model->tensors[filter].sizes[d] / (double)model->stride[d - 2], 1);
    return share;
}

// Rows that each pick an expert at random are expected to leave some unread.
static double share_of_experts_read(const tool_model *model) {
    const tool_tensor *tensors = model->tensors;
    if (!tensors[CLGEMM_ROW_ENDS].type && !tensors[CLGEMM_B_INDEX].type) return 1;
    int64_t experts =
        tool_tensor_elements(&tensors[CLGEMM_B], model->rank - 2) / (model->gate ? 2 : 1);
    int64_t picks = tensors[CLGEMM_ROW_ENDS].type
                        ? tensors[CLGEMM_D].sizes[model->rank - 2]
                        : tool_tensor_elements(&tensors[CLGEMM_B_INDEX], model->rank);
    return 1 - pow(1 - 1 / (double)experts, (double)picks);
}

static double share_read(const tool_model *model, int slot) {
    if (slot == CLGEMM_A) return share_of_input_read(model);
    return cg_owner_of(slot) == CLGEMM_B ? share_of_experts_read(model) : 1;
}

// Each element counts once, and the gaps between rows do not.
static double bytes_moved(const tool_model *model) {
    double total = 0;
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        const tool_tensor *tensor = &model->tensors[slot];
        if (!tensor->type) continue;
        int64_t dense = cg_bytes_of(tensor->type, tool_tensor_elements(tensor, model->rank));
        total += fmin((double)dense, (double)tensor->bytes) * share_read(model, slot);
    }
    return total;
}

problem_limit limit_of(const device_rates *rates, const tool_model *model) {
    unsigned allowed = rates_of(model);
    problem_limit arithmetic = {HUGE_VAL, RATE_F32};
    for (rate_kind rate = RATE_F64; rate < RATES; rate++) {
        if (!(allowed >> rate & 1) || rates->per_second[rate] == 0) continue;
        double seconds = tool_model_flops(model) / rates->per_second[rate];
        if (seconds < arithmetic.seconds) arithmetic = (problem_limit){seconds, rate};
    }
    problem_limit memory = {bytes_moved(model) / rates->per_second[RATE_MEMORY], RATE_MEMORY};
    return memory.seconds > arithmetic.seconds ? memory : arithmetic;
}

// ---- How large a problem may be

static double number_in(const char *profile, const char *key) {
    char value[WORD_BYTES];
    return tool_find_value(profile, key, value, sizeof value) ? strtod(value, NULL) : 0;
}

static bool lists(const char *profile, const char *key, const char *name) {
    char value[WORD_BYTES];
    return tool_find_value(profile, key, value, sizeof value) &&
           tool_names_include(value, name, strlen(name));
}

tool_status bounds_read(const tool_arguments *arguments, const tool_session *session,
                        work_bounds *bounds) {
    enum { UNITS_OF_A_LARGE_GPU = 64 };
    // The largest problem takes a few milliseconds on a GPU, and tens on a CPU.
    static const work_bounds of_large_gpu = {2048.0 * MIB, 1.2e12, 2e11, false};
    static const work_bounds of_small_gpu = {256.0 * MIB, 4e10, 2e10, false};
    static const work_bounds of_cpu = {64.0 * MIB, 2.2e9, 2.2e9, false};
    char profile[PROFILE_BYTES];
    double shrink = 1;
    TOOL_TRY(tool_option_real(arguments, "--shrink", 0.01, 10000, &shrink));
    TOOL_TRY(tool_library(clgemm_context_profile(session->context, profile, sizeof profile, NULL)));
    *bounds = number_in(profile, "units") >= UNITS_OF_A_LARGE_GPU ? of_large_gpu : of_small_gpu;
    if (lists(profile, "kind", "cpu")) *bounds = of_cpu;
    bounds->bytes /= shrink;
    bounds->narrow_flops /= shrink;
    bounds->wide_flops /= shrink;
    bounds->has_f64 = lists(profile, "features", "f64");
    // Each tensor's buffer keeps the largest size that it has had, and all must fit together.
    double largest_buffer = number_in(profile, "max_buffer_bytes");
    if (largest_buffer > 0) bounds->bytes = fmin(bounds->bytes, largest_buffer / 4);
    return TOOL_OK;
}

static double most_flops(const work_bounds *bounds, unsigned rates) {
    return rates >> RATE_BF16 ? bounds->narrow_flops : bounds->wide_flops;
}

double share_of_bounds(const work_bounds *bounds, const tool_model *model) {
    double bytes = 0;
    for (int slot = 0; slot < TOOL_SLOTS; slot++) bytes += (double)model->tensors[slot].bytes;
    return fmax(bytes / bounds->bytes,
                tool_model_flops(model) / most_flops(bounds, rates_of(model)));
}

// ---- Measuring

static double power_of_two_up_to(double value) { return exp2(floor(log2(value))); }

// Memory is probed by a matrix times a vector, and arithmetic by the largest cube within bounds.
static void write_probe(const work_bounds *bounds, rate_kind rate, char text[WORD_BYTES]) {
    enum { LONGEST_UNCHUNKED_SUM = 4096 };
    double n = power_of_two_up_to(rate == RATE_MEMORY ? sqrt(bounds->bytes / 2 / sizeof(float))
                                                      : cbrt(most_flops(bounds, 1U << rate) / 2));
    double k = fmin(n, LONGEST_UNCHUNKED_SUM);
    snprintf(text, WORD_BYTES, "gemm m=%.0f n=%.0f k=%.0f trans=nt %s", rate == RATE_MEMORY ? 1 : n,
             rate == RATE_MEMORY ? n * n / k : n, k, rate_table[rate].probe_words);
}

tool_status rates_add_probes(const work_bounds *bounds, unsigned wanted, device_rates *rates) {
    if (!bounds->has_f64) wanted &= ~(1U << RATE_F64);
    for (rate_kind rate = RATE_MEMORY; rate < RATES; rate++) {
        if (!(wanted >> rate & 1)) continue;
        char text[WORD_BYTES];
        write_probe(bounds, rate, text);
        rates->probed[rates->probes.count] = rate;
        TOOL_TRY(tool_problems_parse("a probe", text, strlen(text), "", &rates->probes));
    }
    return TOOL_OK;
}

// The driver's own copy tells the rate of memory where the library's kernel falls short of it.
static tool_status measure_copy(const tool_session *session, size_t bytes, double *per_second) {
    enum { ROUNDS = 3, COPIES = 4 };
    const memory_space *space = space_of(SPACE_OPENCL);
    void *buffer = space->allocate(session, 2 * bytes);
    if (!buffer) return TOOL_FAILED;
    bool good = space->fill(session, (place){buffer, 0}, 1, 2 * bytes) && space->finish(session);
    for (int round = 0; good && round < ROUNDS; round++) {
        double start = tool_seconds();
        for (int i = 0; good && i < COPIES; i++)
            good = space->copy(session, (place){buffer, bytes}, bytes);
        good = good && space->finish(session);
        *per_second = fmax(*per_second, 2.0 * COPIES * (double)bytes / (tool_seconds() - start));
    }
    space->release(buffer);
    return good ? TOOL_OK : TOOL_FAILED;
}

static tool_status measure_probe(dataset *data, const race_rules *rules, const tool_problem *probe,
                                 rate_kind rate, double *per_second) {
    contender entrant;
    dataset_begin(data, probe->problem);
    contender_enter(&entrant, &clgemm_peer, data, NULL);
    tool_status status = race(&entrant, 1, rules);
    contender_leave(&entrant);
    TOOL_TRY(status);
    if (entrant.outcome != RACE_TIMED)
        return TOOL_FAIL("cannot measure the rate of %s on %s: %s", rate_name(rate), probe->text,
                         entrant.outcome == RACE_READY ? "interrupted" : entrant.note);
    double work = rate == RATE_MEMORY ? bytes_moved(&data->model) : tool_model_flops(&data->model);
    *per_second = work / entrant.seconds / rate_table[rate].products;
    if (rate != RATE_MEMORY) return TOOL_OK;
    // As the inputs do, the copy must go through more memory than the cache holds.
    double bytes = fmax((double)data->model.tensors[CLGEMM_B].bytes, (double)data->rotation_bytes);
    bytes = fmin(bytes, (double)data->session->device.max_buffer_bytes / 4);
    return measure_copy(data->session, pitch_of_copies((size_t)bytes), per_second);
}

tool_status rates_measure(dataset *data, const race_rules *rules, device_rates *rates) {
    for (int i = 0; i < rates->probes.count; i++) {
        rate_kind rate = rates->probed[i];
        tool_progress("measuring the rate of %s", rate_name(rate));
        TOOL_TRY(
            measure_probe(data, rules, &rates->probes.items[i], rate, &rates->per_second[rate]));
    }
    return TOOL_OK;
}
