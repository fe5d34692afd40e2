/* Preloaded, this makes one OpenCL call fail, of those with which tiles are moved and multiplied.
 */
#define _GNU_SOURCE /* for RTLD_NEXT */
#include <clgemm.h>
#include <dlfcn.h>
#include <stdatomic.h>

static atomic_int countdown;

/* Makes call number `turn` from now fail, or none for 0. Gives whether the last such was still to
 * come. */
int fail_call(int turn);
int fail_call(int turn) { return atomic_exchange(&countdown, turn) > 0; }

static bool fails(void) { return countdown > 0 && atomic_fetch_sub(&countdown, 1) == 1; }

#define FORWARD(name, ...)                                                                         \
    __typeof__(name) *real = NULL;                                                                 \
    *(void **)&real = dlsym(RTLD_NEXT, #name);                                                     \
    return real(__VA_ARGS__)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): they vary among the headers
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *code) {
    if (fails()) {
        *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return NULL;
    }
    FORWARD(clCreateBuffer, context, flags, size, host, code);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t size, const void *host, cl_uint count, const cl_event *after,
                            cl_event *event) {
    if (fails()) return CL_OUT_OF_RESOURCES;
    FORWARD(clEnqueueWriteBuffer, queue, buffer, blocks, offset, size, host, count, after, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, void *host, cl_uint count, const cl_event *after,
                           cl_event *event) {
    if (fails()) return CL_OUT_OF_RESOURCES;
    FORWARD(clEnqueueReadBuffer, queue, buffer, blocks, offset, size, host, count, after, event);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
                              const size_t *offset, const size_t *all, const size_t *group,
                              cl_uint count, const cl_event *after, cl_event *event) {
    if (fails()) return CL_OUT_OF_RESOURCES;
    FORWARD(clEnqueueNDRangeKernel, queue, kernel, dims, offset, all, group, count, after, event);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    if (fails()) return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    FORWARD(clWaitForEvents, count, events);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
