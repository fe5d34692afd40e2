// Preloaded into the program, it makes the driver misbehave in the way that SABOTAGE names:
//   reduce  split-K's reduction kernel never runs
//   lone    kernels with one work-item to a group never run: very fast, and wrong
//   crash   the compiler crashes on every program that splits its sums
//   dawdle  each launch takes the host 2 ms, but for those of the kernel that holds the device
//   clock   events report a made-up clock, on which a launch takes 100 us; and as dawdle
//   wait    each launch waits until its kernel has run
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// ISO C has no cast from dlsym's result to a function.
#define FIND_REAL(name)                                                                            \
    __typeof__(name) *real_##name = NULL;                                                          \
    *(void **)&real_##name = dlsym(RTLD_NEXT, #name)

static bool is_wanted(const char *kind) {
    const char *wanted = getenv("SABOTAGE");
    return wanted && strcmp(wanted, kind) == 0;
}

// On the made-up clock, the kernel that holds the device outlasts any wait of the host's.
static const cl_ulong launch_ns = 100000, hold_ns = 1000000000000;
static cl_ulong now_ns;
static struct {
    cl_event event;
    cl_ulong start_ns;
} holds[2]; // the latest first

static void advance_clock(bool is_hold, const cl_event *event) {
    if (is_hold && event) {
        holds[1] = holds[0];
        holds[0].event = *event;
        holds[0].start_ns = now_ns;
    }
    now_ns += is_hold ? hold_ns : launch_ns;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): they vary among the headers
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
                              const size_t *offset, const size_t *items, const size_t *group,
                              cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    FIND_REAL(clEnqueueNDRangeKernel);
    FIND_REAL(clGetKernelInfo);
    FIND_REAL(clFinish);
    char name[64] = "";
    real_clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    bool is_skipped = (is_wanted("reduce") && strcmp(name, "clgemm_reduce") == 0) ||
                      (is_wanted("lone") && group && group[0] == 1);
    if (is_skipped && !event) return CL_SUCCESS;
    bool is_hold = strcmp(name, "delay") == 0;
    if ((is_wanted("dawdle") || is_wanted("clock")) && !is_hold)
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    cl_int code = real_clEnqueueNDRangeKernel(queue, kernel, dims, offset, items, group, wait_count,
                                              wait_list, event);
    if (is_wanted("clock")) advance_clock(is_hold, event);
    return code == CL_SUCCESS && is_wanted("wait") ? real_clFinish(queue) : code;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t capacity, void *value,
                               size_t *size) {
    FIND_REAL(clGetEventProfilingInfo);
    cl_int code = real_clGetEventProfilingInfo(event, name, capacity, value, size);
    if (code == CL_SUCCESS && value && is_wanted("clock"))
        *(cl_ulong *)value = holds[holds[0].event != event].start_ns +
                             (name == CL_PROFILING_COMMAND_END ? hold_ns : 0);
    return code;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                     const size_t *lengths, cl_int *code) {
    FIND_REAL(clCreateProgramWithSource);
    if (is_wanted("crash") && strstr(sources[0], "clgemm_reduce")) raise(SIGKILL);
    return real_clCreateProgramWithSource(context, count, sources, lengths, code);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
