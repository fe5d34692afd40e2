#include "peers/gate.h"

#include <math.h>
#include <string.h>

// The gate goes before the timed commands. After them, the same kernel with no delay marks the end.
typedef enum { GATE, END_MARK, MARKS } mark;

enum { FIRST_TICKS = 1 << 10, MOST_TICKS = 1 << 26, MOST_GROWTH = 16, CALIBRATIONS = 6 };

static const double calibration_seconds = 10e-3;

typedef struct {
    cl_ulong start, end; // in nanoseconds
} interval;

// A tick is one turn of a chain that no compiler can shorten. Events give the times.
static const char portable_source[] =
    "kernel void delay(global uint *sink, uint mark, uint ticks) {\n"
    "    uint chain = ticks;\n"
    "    for (uint turn = 0; turn < ticks; turn++) chain = (chain ^ chain >> 7) * 9 + 1;\n"
    "    sink[mark] = chain;\n"
    "}\n";

// A tick is a nanosecond. The kernel reads the clock itself, so that the timed launches run on an
// ordinary queue, without profiling, as the CUDA peers' do.
static const char nvidia_source[] =
    "kernel void delay(global ulong *intervals, uint mark, uint ticks) {\n"
    "    ulong start;\n"
    "    __asm__ volatile(\"mov.u64 %0, %%globaltimer;\" : \"=l\"(start));\n"
    "    ulong now = start;\n"
    "    for (uint turn = 0; turn < ticks && now - start < ticks; turn++)\n"
    "        __asm__ volatile(\"mov.u64 %0, %%globaltimer;\" : \"=l\"(now));\n"
    "    intervals[2 * mark] = start;\n"
    "    intervals[2 * mark + 1] = now;\n"
    "}\n";

static struct {
    bool reads_own_clock;
    cl_program program;
    cl_kernel kernel;
    cl_mem output;
    double ticks_a_second;
    cl_uint ticks; // of the last gate
    cl_event events[MARKS];
    double held_since; // on the host's clock
} gate;

static void release_event(mark which) {
    if (gate.events[which]) clReleaseEvent(gate.events[which]);
    gate.events[which] = NULL;
}

static tool_status enqueue_mark(const tool_session *session, mark which) {
    const cl_uint index = which;
    const cl_uint ticks = which == GATE ? gate.ticks : 0;
    const size_t one = 1;
    release_event(which);
    cl_int code = clSetKernelArg(gate.kernel, 0, sizeof(cl_mem), (const void *)&gate.output);
    if (code == CL_SUCCESS) code = clSetKernelArg(gate.kernel, 1, sizeof index, &index);
    if (code == CL_SUCCESS) code = clSetKernelArg(gate.kernel, 2, sizeof ticks, &ticks);
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(session->queue, gate.kernel, 1, NULL, &one, &one, 0, NULL,
                                      gate.reads_own_clock ? NULL : &gate.events[which]);
    if (code == CL_SUCCESS) code = clFlush(session->queue);
    return tool_opencl(code, "launching the timing kernel");
}

static cl_int read_event_time(mark which, cl_profiling_info name, cl_ulong *time) {
    return clGetEventProfilingInfo(gate.events[which], name, sizeof *time, time, NULL);
}

static tool_status wait_for_marks(const tool_session *session, interval marks[MARKS]) {
    cl_int code = clFinish(session->queue);
    if (code == CL_SUCCESS && gate.reads_own_clock)
        code = clEnqueueReadBuffer(session->queue, gate.output, CL_TRUE, 0, MARKS * sizeof *marks,
                                   marks, 0, NULL, NULL);
    for (mark which = GATE; which < MARKS && !gate.reads_own_clock; which++) {
        if (code == CL_SUCCESS)
            code = read_event_time(which, CL_PROFILING_COMMAND_START, &marks[which].start);
        if (code == CL_SUCCESS)
            code = read_event_time(which, CL_PROFILING_COMMAND_END, &marks[which].end);
    }
    return tool_opencl(code, "reading the device's clock");
}

static double seconds_between(cl_ulong start, cl_ulong end) {
    return end > start ? 1e-9 * (double)(end - start) : 0;
}

// The length of a tick follows the device's clock rate, so each use of the gate corrects the next.
static void calibrate(double gate_seconds) {
    double most = MOST_GROWTH * gate.ticks_a_second;
    gate.ticks_a_second = gate_seconds > 0 ? fmin(gate.ticks / gate_seconds, most) : most;
}

bool gate_hold(const tool_session *session, double rest_seconds) {
    gate.ticks = (cl_uint)fmin(fmax(gate.ticks_a_second * rest_seconds, FIRST_TICKS), MOST_TICKS);
    gate.held_since = tool_seconds();
    return enqueue_mark(session, GATE) == TOOL_OK;
}

bool gate_run_held(const tool_session *session, double *seconds) {
    interval marks[MARKS] = {{0}};
    if (enqueue_mark(session, END_MARK) != TOOL_OK) return false;
    double queueing_seconds = tool_seconds() - gate.held_since;
    if (wait_for_marks(session, marks) != TOOL_OK) return false;
    double gate_seconds = seconds_between(marks[GATE].start, marks[GATE].end);
    calibrate(gate_seconds);
    // The gate cannot have started before it was queued, so it outlasted the queueing if it was
    // longer.
    bool was_held = gate_seconds > queueing_seconds;
    *seconds = was_held ? seconds_between(marks[GATE].end, marks[END_MARK].start) : 0;
    return true;
}

static tool_status enable_profiling(tool_session *session) {
    cl_int code = CL_SUCCESS;
    cl_command_queue queue =
        clCreateCommandQueue(session->cl, session->device.id, CL_QUEUE_PROFILING_ENABLE, &code);
    TOOL_TRY(tool_opencl(code, "clCreateCommandQueue"));
    clReleaseCommandQueue(session->queue);
    session->queue = queue;
    return TOOL_OK;
}

static tool_status build_kernel(const tool_session *session) {
    const char *source = gate.reads_own_clock ? nvidia_source : portable_source;
    cl_int code = CL_SUCCESS;
    gate.program = clCreateProgramWithSource(session->cl, 1, &source, NULL, &code);
    if (code == CL_SUCCESS) code = clBuildProgram(gate.program, 0, NULL, "", NULL, NULL);
    if (code == CL_SUCCESS) gate.kernel = clCreateKernel(gate.program, "delay", &code);
    return tool_opencl(code, "building the timing kernel");
}

tool_status gate_create(tool_session *session) {
    // The platform decides, since Mesa on the same card takes no PTX.
    gate.reads_own_clock = strcmp(session->device.platform, "NVIDIA CUDA") == 0;
    gate.ticks_a_second = FIRST_TICKS / calibration_seconds;
    if (!gate.reads_own_clock) TOOL_TRY(enable_profiling(session));
    TOOL_TRY(build_kernel(session));
    TOOL_TRY(tool_session_allocate(session, "the timing kernel", MARKS * sizeof(interval),
                                   &gate.output));
    for (int i = 0; i < CALIBRATIONS; i++) {
        double ignored = 0;
        if (!gate_hold(session, calibration_seconds) || !gate_run_held(session, &ignored))
            return TOOL_FAILED;
    }
    return TOOL_OK;
}

void gate_destroy(void) {
    for (mark which = GATE; which < MARKS; which++) release_event(which);
    if (gate.output) clReleaseMemObject(gate.output);
    if (gate.kernel) clReleaseKernel(gate.kernel);
    if (gate.program) clReleaseProgram(gate.program);
    memset(&gate, 0, sizeof gate);
}
