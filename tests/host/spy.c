#include "spy.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEVICE_SVM_CAPABILITIES = 0x1053 };

spy_state spy;

static struct {
    bool armed, stays;
    long skipped;
    const char *failed;
} fault;

void spy_fail_after(long skipped, bool stays) {
    fault.armed = true;
    fault.stays = stays;
    fault.skipped = skipped;
    fault.failed = NULL;
}

const char *spy_stop_failing(void) {
    fault.armed = false;
    return fault.failed;
}

static bool fails(const char *name) {
    if (!fault.armed || fault.skipped-- > 0) return false;
    if (!fault.failed) fault.failed = name;
    fault.armed = fault.stays;
    return true;
}

/* CMakeLists.txt finds the functions to wrap by the macros that start a line here. */
#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

/* A call that gives a code; `after` runs if it succeeds. */
#define WRAP_CALL(name, parameters, arguments, after)                                              \
    WRAP(cl_int, name, parameters) {                                                               \
        cl_int code = fails(#name) ? CL_OUT_OF_RESOURCES : __real_##name arguments;                \
        if (code == CL_SUCCESS) (void)(after);                                                     \
        return code;                                                                               \
    }

#define WRAP_RELEASE(name, type)                                                                   \
    WRAP(cl_int, name, (type object)) {                                                            \
        spy.references--;                                                                          \
        return __real_##name(object);                                                              \
    }

static void *refuse(cl_int *code) {
    if (code) *code = CL_OUT_OF_RESOURCES;
    return NULL;
}

static void *count(atomic_long *counter, void *made) {
    *counter += made != NULL;
    return made;
}

static void count_launch(const cl_event *event) {
    spy.launches++;
    spy.events += event != NULL;
    spy.references += event != NULL;
}

static void note_read(void) {
    if (spy.after_read) spy.after_read();
}

#define CREATE(name, ...)                                                                          \
    (fails(#name) ? refuse(code) : count(&spy.references, __real_##name(__VA_ARGS__, code)))

WRAP(void *, malloc, (size_t bytes)) {
    spy.allocations++;
    return fails("malloc") ? NULL : count(&spy.blocks, __real_malloc(bytes));
}

WRAP(void *, calloc, (size_t items, size_t bytes)) {
    spy.allocations++;
    return fails("calloc") ? NULL : count(&spy.blocks, __real_calloc(items, bytes));
}

WRAP(void *, realloc, (void *block, size_t bytes)) {
    spy.allocations++;
    if (fails("realloc")) return NULL;
    return block ? __real_realloc(block, bytes) : count(&spy.blocks, __real_realloc(NULL, bytes));
}

/* Check frees what it got from this. */
WRAP(char *, strdup, (const char *text)) { return count(&spy.blocks, __real_strdup(text)); }

WRAP(void, free, (void *block)) {
    spy.blocks -= block != NULL;
    __real_free(block);
}

WRAP(ssize_t, write, (int file, const void *bytes, size_t length)) {
    if (spy.writes_end_the_process)
        _exit(__real_write(file, bytes, length / 2) > 0 ? SPY_KILLED : 1);
    if (!spy.disk_is_full && !fails("write")) return __real_write(file, bytes, length);
    errno = ENOSPC;
    return -1;
}

#define QUERY(type) (type object, cl_uint name, size_t bytes, void *value, size_t *needed)
#define QUERY_ARGUMENTS (object, name, bytes, value, needed)

WRAP_CALL(clGetPlatformInfo, QUERY(cl_platform_id), QUERY_ARGUMENTS, 0)
WRAP_CALL(clGetContextInfo, QUERY(cl_context), QUERY_ARGUMENTS, 0)
WRAP_CALL(clGetCommandQueueInfo, QUERY(cl_command_queue), QUERY_ARGUMENTS, 0)
WRAP_CALL(clGetMemObjectInfo, QUERY(cl_mem), QUERY_ARGUMENTS, 0)
WRAP_CALL(clGetProgramInfo, QUERY(cl_program), QUERY_ARGUMENTS, 0)
WRAP_CALL(clGetEventInfo, QUERY(cl_event), QUERY_ARGUMENTS, 0)
WRAP_CALL(clGetEventProfilingInfo, QUERY(cl_event), QUERY_ARGUMENTS, 0)
WRAP_CALL(clGetKernelInfo, QUERY(cl_kernel), QUERY_ARGUMENTS, 0)
WRAP_CALL(clGetProgramBuildInfo,
          (cl_program program, cl_device_id object, cl_uint name, size_t bytes, void *value,
           size_t *needed),
          (program, object, name, bytes, value, needed), 0)
WRAP_CALL(clRetainContext, (cl_context object), (object), spy.references++)
WRAP_CALL(clRetainDevice, (cl_device_id object), (object), spy.references++)
WRAP_CALL(clRetainCommandQueue, (cl_command_queue object), (object), spy.references++)
WRAP_CALL(clRetainEvent, (cl_event object), (object), spy.references++)
WRAP_CALL(clFlush, (cl_command_queue queue), (queue), spy.flushes++)
WRAP_CALL(clFinish, (cl_command_queue queue), (queue), 0)
WRAP_CALL(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t bytes, const void *value),
          (kernel, index, bytes, value), 0)

/* Gives a code that was planted, once. */
static cl_int take_code(cl_int *planted) {
    cl_int code = *planted;
    if (code != CL_SUCCESS) *planted = CL_SUCCESS;
    return code;
}

WRAP(cl_int, clBuildProgram,
     (cl_program program, cl_uint length, const cl_device_id *devices, const char *options,
      void (*notify)(cl_program, void *), void *data)) {
    cl_int code = fails("clBuildProgram") ? CL_OUT_OF_RESOURCES : take_code(&spy.build_code);
    return code ? code : __real_clBuildProgram(program, length, devices, options, notify, data);
}

WRAP(cl_int, clEnqueueNDRangeKernel,
     (cl_command_queue queue, cl_kernel kernel, cl_uint dims, const size_t *offset,
      const size_t *items, const size_t *group, cl_uint waits, const cl_event *list,
      cl_event *event)) {
    cl_int code =
        fails("clEnqueueNDRangeKernel") ? CL_OUT_OF_RESOURCES : take_code(&spy.launch_code);
    if (code == CL_SUCCESS)
        code = __real_clEnqueueNDRangeKernel(queue, kernel, dims, offset, items, group, waits, list,
                                             event);
    if (code == CL_SUCCESS) count_launch(event);
    return code;
}

WRAP_CALL(clEnqueueMarkerWithWaitList,
          (cl_command_queue queue, cl_uint waits, const cl_event *list, cl_event *event),
          (queue, waits, list, event), spy.references += event != NULL)
WRAP_CALL(clEnqueueReadBuffer,
          (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
           void *to, cl_uint waits, const cl_event *list, cl_event *event),
          (queue, buffer, blocks, offset, bytes, to, waits, list, event), note_read())

WRAP_RELEASE(clReleaseContext, cl_context)
WRAP_RELEASE(clReleaseDevice, cl_device_id)
WRAP_RELEASE(clReleaseCommandQueue, cl_command_queue)
WRAP_RELEASE(clReleaseMemObject, cl_mem)
WRAP_RELEASE(clReleaseProgram, cl_program)
WRAP_RELEASE(clReleaseKernel, cl_kernel)
WRAP_RELEASE(clReleaseEvent, cl_event)

WRAP(cl_int, clGetDeviceInfo, QUERY(cl_device_id)) {
    if (fails("clGetDeviceInfo")) return CL_OUT_OF_RESOURCES;
    if (spy.lacks_svm && name == DEVICE_SVM_CAPABILITIES) return CL_INVALID_VALUE;
    const char *told = name == CL_DRIVER_VERSION ? spy.driver : NULL;
    if (name == CL_DEVICE_VERSION) told = spy.version;
    if (name == CL_DEVICE_NAME) told = spy.name;
    if (!told) return __real_clGetDeviceInfo QUERY_ARGUMENTS;
    if (needed) *needed = strlen(told) + 1;
    if (value) snprintf(value, bytes, "%s", told);
    return CL_SUCCESS;
}

WRAP(cl_command_queue, clCreateCommandQueue,
     (cl_context cl, cl_device_id device, cl_command_queue_properties properties, cl_int *code)) {
    return CREATE(clCreateCommandQueue, cl, device, properties);
}

WRAP(cl_mem, clCreateBuffer,
     (cl_context cl, cl_mem_flags flags, size_t bytes, void *host, cl_int *code)) {
    spy.buffers++;
    return CREATE(clCreateBuffer, cl, flags, bytes, host);
}

WRAP(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *code)) {
    return CREATE(clCreateKernel, program, name);
}

WRAP(cl_program, clCreateProgramWithBinary,
     (cl_context cl, cl_uint length, const cl_device_id *devices, const size_t *sizes,
      const unsigned char **binaries, cl_int *codes, cl_int *code)) {
    spy.binaries++;
    if (spy.refuses_binaries) return refuse(code);
    return CREATE(clCreateProgramWithBinary, cl, length, devices, sizes, binaries, codes);
}

/* The library passes one string, with no length. */
WRAP(cl_program, clCreateProgramWithSource,
     (cl_context cl, cl_uint length, const char **strings, const size_t *sizes, cl_int *code)) {
    spy.sources++;
    if (spy.before_build) spy.before_build();
    const char *at = spy.find ? strstr(strings[0], spy.find) : NULL;
    if (!at || (spy.only_with && !strstr(strings[0], spy.only_with)))
        return CREATE(clCreateProgramWithSource, cl, length, strings, sizes);
    const char *pieces[] = {strings[0], spy.replace, at + strlen(spy.find)};
    const size_t piece_sizes[] = {(size_t)(at - strings[0]), strlen(pieces[1]), strlen(pieces[2])};
    return CREATE(clCreateProgramWithSource, cl, 3, pieces, piece_sizes);
}
