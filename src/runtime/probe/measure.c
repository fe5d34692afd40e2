#include "runtime/probe/measure.h"

#include "base/embedded.h"
#include "base/process.h"
#include "runtime/opencl.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_ITEMS = 256,
    ROUND_FMAS = 256,
    MOST_ROUNDS = 1 << 15, // llvmpipe ends a kernel's loops after 65535 turns
    ITEM_LOADS = 8,
    VECTOR_BYTES = 16,
    BUFFER_BYTES = 128 << 20, // more than any cache holds
    MOST_GROUPS = 1 << 20,
    WAVES = 8, // so many make the last, partly empty one matter little
    MOST_REPEATS = 8,
};

// A launch is timed on the host, since not every driver's profiling works. So it must be long.
static const double enough_ns = 3e6, allowed_ns = 1.2e9;

typedef struct {
    const cg_device *device;
    cl_command_queue queue;
    cl_program program;
    cl_mem buffer;
    cl_kernel multiply, fill, stream;
    size_t items;
    cl_uint blocks; // of the buffer; a work-group reads one
    double idle_ns; // of a launch that does nothing
    int64_t start;
} probe;

static double block_bytes(const probe *p) { return (double)p->items * ITEM_LOADS * VECTOR_BYTES; }

static clgemm_status prepare(probe *p) {
    const cg_device *device = p->device;
    const char *source = cg_embedded_text("cl/probe/rates.cl");
    int64_t most_bytes = cg_min(device->facts.max_buffer_bytes / 2, BUFFER_BYTES);
    char options[128];
    snprintf(options, sizeof options, "-w -DROUND_FMAS=%d -DITEM_LOADS=%d %s", ROUND_FMAS,
             ITEM_LOADS, device->driver.options);
    p->items = (size_t)cg_min(device->facts.max_group, MOST_ITEMS);
    p->blocks = (cl_uint)fmax((double)most_bytes / block_bytes(p), 1);
    cl_int code = CL_SUCCESS;
    p->queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    if (!code) p->program = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    if (!code) code = clBuildProgram(p->program, 1, &device->id, options, NULL, NULL);
    if (!code) p->multiply = clCreateKernel(p->program, "multiply", &code);
    if (!code) p->fill = clCreateKernel(p->program, "fill", &code);
    if (!code) p->stream = clCreateKernel(p->program, "stream", &code);
    if (!code)
        p->buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE,
                                   p->blocks * (size_t)block_bytes(p), NULL, &code);
    return cg_opencl(code, "to prepare the probe");
}

static void release(const probe *p) {
    const cl_kernel kernels[] = {p->multiply, p->fill, p->stream};
    for (int i = 0; i < CG_COUNT(kernels); i++)
        if (kernels[i]) clReleaseKernel(kernels[i]);
    if (p->buffer) clReleaseMemObject(p->buffer);
    if (p->program) clReleaseProgram(p->program);
    if (p->queue) clReleaseCommandQueue(p->queue);
}

static clgemm_status run(const probe *p, cl_kernel kernel, size_t groups, cl_uint count) {
    size_t width = groups * p->items;
    cl_int code = clSetKernelArg(kernel, 0, sizeof(cl_mem), &p->buffer);
    if (!code) code = clSetKernelArg(kernel, 1, sizeof count, &count);
    if (!code)
        code = clEnqueueNDRangeKernel(p->queue, kernel, 1, NULL, &width, &p->items, 0, NULL, NULL);
    if (!code) code = clFinish(p->queue);
    return cg_opencl(code, "to run the probe");
}

// The shortest of a few runs, less the time of an idle launch. Other programs may hold up a run, so
// there are more until two agree, while time is plentiful.
static clgemm_status time_of(const probe *p, cl_kernel kernel, size_t groups, cl_uint count,
                             double *nanoseconds) {
    static const double agreement = 0.05;
    double shortest = HUGE_VAL;
    for (int i = 0; i < MOST_REPEATS; i++) {
        int64_t before = cg_now();
        if ((double)(before - p->start) > allowed_ns)
            return CG_FAIL(CLGEMM_UNSUPPORTED, "the probe takes too long");
        CG_TRY(run(p, kernel, groups, count));
        double each = (double)(cg_now() - before);
        bool agrees = fabs(each - shortest) < agreement * each;
        shortest = fmin(shortest, each);
        if (agrees || (i > 0 && (double)(before - p->start) > allowed_ns / 4)) break;
    }
    *nanoseconds = fmax(shortest - p->idle_ns, 1);
    return CLGEMM_SUCCESS;
}

static int32_t whole(double figure) { return (int32_t)fmin(fmax(round(figure), 1), 1 << 16); }

// One work-group keeps one unit busy. So the units are how many times as fast a wide grid is.
static clgemm_status measure_arithmetic(const probe *p, cg_measurement *found) {
    cl_uint rounds = 1;
    double alone = 0;
    while (alone < fmax(enough_ns, p->idle_ns) && rounds < MOST_ROUNDS)
        CG_TRY(time_of(p, p->multiply, 1, rounds *= 2, &alone));
    size_t groups = WAVES / 2;
    double together = 0;
    while (together < WAVES * alone && groups < MOST_GROUPS)
        CG_TRY(time_of(p, p->multiply, groups *= 2, rounds, &together));
    double again = 0; // an idle GPU's clock was lower at first
    CG_TRY(time_of(p, p->multiply, 1, rounds, &again));
    alone = fmin(alone, again);
    found->units = whole((double)groups * alone / together);
    found->fma_rate = whole((double)p->items * rounds * ROUND_FMAS / alone);
    return CLGEMM_SUCCESS;
}

static clgemm_status measure_memory(const probe *p, cg_measurement *found) {
    CG_TRY(run(p, p->fill, p->blocks, p->blocks));
    for (size_t groups = p->blocks;; groups *= 2) {
        double nanoseconds = 0;
        CG_TRY(time_of(p, p->stream, groups, p->blocks, &nanoseconds));
        found->memory_rate = whole((double)groups * block_bytes(p) / nanoseconds);
        if (nanoseconds >= enough_ns || groups >= MOST_GROUPS) return CLGEMM_SUCCESS;
    }
}

static clgemm_status measure(probe *p, cg_measurement *found) {
    CG_TRY(prepare(p));
    // Some drivers finish compiling at a kernel's first launch.
    CG_TRY(run(p, p->multiply, 1, 0));
    CG_TRY(run(p, p->fill, 1, 1));
    CG_TRY(run(p, p->stream, 1, 1));
    p->start = cg_now();
    double idle = 0;
    CG_TRY(time_of(p, p->multiply, 1, 0, &idle));
    p->idle_ns = idle;
    CG_TRY(measure_arithmetic(p, found));
    return measure_memory(p, found);
}

clgemm_status cg_measure_device(const cg_device *device, cg_measurement *found) {
    probe p = {.device = device};
    clgemm_status status = measure(&p, found);
    release(&p);
    return status;
}
