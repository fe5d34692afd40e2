#include "runtime/probe/measure.h"

#include "base/embedded.h"
#include "base/process.h"
#include "device/recognise.h"
#include "runtime/opencl.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_ITEMS = 256,
    ROUND_FMAS = 256,
    ITEM_LOADS = 8,
    VECTOR_BYTES = 16,
    BUFFER_BYTES = 128 << 20, // more than any cache holds
};

// A launch of a millisecond or less mostly fits in one of this program's turns on a shared GPU, and
// the device's clock leaves out the wait for that turn. The host's clock needs longer launches.
static const double enough_on_device_ns = 1e5, enough_on_host_ns = 3e6;

typedef struct {
    const cg_device *device;
    cl_command_queue queue;
    cl_program program;
    cl_mem buffer;
    cl_kernel multiply, fill, stream;
    size_t items;
    cl_uint blocks; // of the buffer; a work-group reads one
    bool uses_device_clock;
    int64_t start;
} probe;

// When a launch began and ended on each clock. The device's are 0 if its driver does not tell.
typedef struct {
    int64_t queued, finished;
    cl_ulong start, end;
} stamps;

static double block_bytes(const probe *p) { return (double)p->items * ITEM_LOADS * VECTOR_BYTES; }

static clgemm_status prepare(probe *p) {
    const cg_device *device = p->device;
    const char *source = cg_embedded_text("cl/probe/rates.cl");
    int64_t most_bytes = cg_min(device->facts.max_buffer_bytes / 2, BUFFER_BYTES);
    char options[128];
    snprintf(options, sizeof options, "-w -DROUND_FMAS=%d -DITEM_LOADS=%d -DOVER_VULKAN=%d %s",
             ROUND_FMAS, ITEM_LOADS, cg_runs_over_vulkan(&device->facts), device->driver.options);
    p->items = (size_t)cg_min(device->facts.max_group, MOST_ITEMS);
    p->blocks = (cl_uint)fmax((double)most_bytes / block_bytes(p), 1);
    cl_int code = CL_SUCCESS;
    p->queue = clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &code);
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

static cl_ulong stamp_of(cl_event event, cl_profiling_info name) {
    cl_ulong stamp = 0;
    return clGetEventProfilingInfo(event, name, sizeof stamp, &stamp, NULL) ? 0 : stamp;
}

static clgemm_status run(const probe *p, cl_kernel kernel, size_t groups, cl_uint count,
                         stamps *at) {
    size_t width = groups * p->items;
    cl_event event = NULL;
    *at = (stamps){.queued = cg_now()};
    cl_int code = clSetKernelArg(kernel, 0, sizeof(cl_mem), &p->buffer);
    if (!code) code = clSetKernelArg(kernel, 1, sizeof count, &count);
    if (!code)
        code =
            clEnqueueNDRangeKernel(p->queue, kernel, 1, NULL, &width, &p->items, 0, NULL, &event);
    if (!code) code = clFinish(p->queue);
    at->finished = cg_now();
    if (!code) {
        at->start = stamp_of(event, CL_PROFILING_COMMAND_START);
        at->end = stamp_of(event, CL_PROFILING_COMMAND_END);
    }
    if (event) clReleaseEvent(event);
    return cg_opencl(code, "to run the probe");
}

// Not every driver's profiling works. The device's clock must keep pace with the host's, and see
// that a launch takes time.
static clgemm_status choose_clock(probe *p) {
    static const double span_ns = 30e6, tolerance = 0.3;
    stamps first;
    stamps last;
    CG_TRY(run(p, p->multiply, 1, 0, &first));
    do CG_TRY(run(p, p->stream, p->blocks, p->blocks, &last));
    while (fabs((double)(last.finished - first.finished)) < span_ns);
    double pace = (double)(last.end - first.end) / (double)(last.finished - first.finished);
    p->uses_device_clock = last.start && last.end > last.start && fabs(pace - 1) < tolerance;
    return CLGEMM_SUCCESS;
}

static clgemm_status time_launch(void *self, cg_probe_launch launch, cg_probe_time *time) {
    const probe *p = self;
    stamps at;
    CG_TRY(run(p, launch.reads ? p->stream : p->multiply, (size_t)launch.groups,
               launch.reads ? p->blocks : (cl_uint)launch.rounds, &at));
    bool is_stamped = p->uses_device_clock && at.start && at.end >= at.start;
    time->launch_ns = is_stamped ? (double)(at.end - at.start) : (double)(at.finished - at.queued);
    time->elapsed_ns = (double)(at.finished - p->start);
    return CLGEMM_SUCCESS;
}

static clgemm_status measure(probe *p, cg_measurement *found) {
    stamps ignored;
    CG_TRY(prepare(p));
    // Some drivers finish compiling at a kernel's first launch.
    CG_TRY(run(p, p->multiply, 1, 0, &ignored));
    CG_TRY(run(p, p->fill, p->blocks, p->blocks, &ignored));
    CG_TRY(run(p, p->stream, 1, 1, &ignored));
    p->start = cg_now();
    CG_TRY(choose_clock(p));
    const cg_stopwatch watch = {.time = time_launch,
                                .self = p,
                                .enough_ns =
                                    p->uses_device_clock ? enough_on_device_ns : enough_on_host_ns,
                                .round_fmas = (double)p->items * ROUND_FMAS,
                                .block_bytes = block_bytes(p),
                                .blocks = p->blocks};
    return cg_find_rates(&watch, found);
}

clgemm_status cg_measure_device(const cg_device *device, cg_measurement *found) {
    probe p = {.device = device};
    clgemm_status status = measure(&p, found);
    release(&p);
    return status;
}
