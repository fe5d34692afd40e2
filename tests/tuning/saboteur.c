// Preloaded into the program, it makes the driver misbehave in the way that SABOTAGE names:
//   reduce  split-K's reduction kernel never runs
//   lone    kernels with one work-item to a group never run: very fast, and wrong
//   crash   the compiler crashes on every program that splits its sums
//   dawdle  each launch takes the host 2 ms, but for those of the kernel that holds the device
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
    if (is_wanted("dawdle") && strcmp(name, "delay") != 0)
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    cl_int code = real_clEnqueueNDRangeKernel(queue, kernel, dims, offset, items, group, wait_count,
                                              wait_list, event);
    return code == CL_SUCCESS && is_wanted("wait") ? real_clFinish(queue) : code;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                     const size_t *lengths, cl_int *code) {
    FIND_REAL(clCreateProgramWithSource);
    if (is_wanted("crash") && strstr(sources[0], "clgemm_reduce")) raise(SIGKILL);
    return real_clCreateProgramWithSource(context, count, sources, lengths, code);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
