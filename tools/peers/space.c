#include "peers/space.h"

#include "peers/cuda_space.h"
#include "peers/gate.h"
#include "peers/reason.h"

#include <stdlib.h>
#include <string.h>

static bool opencl_ok(cl_int code, const char *action) {
    return code == CL_SUCCESS || REFUSE("OpenCL error %d while %s", code, action);
}

static void *opencl_allocate(const tool_session *session, size_t bytes) {
    cl_mem buffer = NULL;
    return tool_session_allocate(session, "a buffer", bytes, &buffer) == TOOL_OK ? buffer : NULL;
}

static void opencl_release(void *buffer) { clReleaseMemObject(buffer); }

static bool opencl_write(const tool_session *session, place to, const void *data, size_t bytes) {
    return opencl_ok(clEnqueueWriteBuffer(session->queue, to.buffer, CL_TRUE, to.offset, bytes,
                                          data, 0, NULL, NULL),
                     "writing a buffer");
}

static bool opencl_read(const tool_session *session, place from, void *data, size_t bytes) {
    return opencl_ok(clEnqueueReadBuffer(session->queue, from.buffer, CL_TRUE, from.offset, bytes,
                                         data, 0, NULL, NULL),
                     "reading a buffer");
}

static bool opencl_fill(const tool_session *session, place to, unsigned char byte, size_t bytes) {
    // Runtimes copy the pattern piece by piece, so a longer one is faster.
    const unsigned char pattern[] = {byte, byte, byte, byte};
    size_t length = (to.offset | bytes) % sizeof pattern ? 1 : sizeof pattern;
    return opencl_ok(clEnqueueFillBuffer(session->queue, to.buffer, pattern, length, to.offset,
                                         bytes, 0, NULL, NULL),
                     "filling a buffer");
}

static bool opencl_copy(const tool_session *session, place to, size_t bytes) {
    return opencl_ok(clEnqueueCopyBuffer(session->queue, to.buffer, to.buffer, 0, to.offset, bytes,
                                         0, NULL, NULL),
                     "copying a buffer");
}

static bool opencl_finish(const tool_session *session) {
    return opencl_ok(clFinish(session->queue), "waiting for the queue");
}

static void *host_allocate(const tool_session *session, size_t bytes) {
    (void)session;
#ifdef _WIN32
    void *memory = malloc(bytes);
#else
    enum { PAGE = 4096 };
    void *memory = aligned_alloc(PAGE, (bytes + PAGE - 1) / PAGE * PAGE);
#endif
    if (!memory) tool_set_error("the host has no %zu bytes of memory", bytes);
    return memory;
}

static bool host_write(const tool_session *session, place to, const void *data, size_t bytes) {
    (void)session;
    memcpy(address_of(to), data, bytes);
    return true;
}

static bool host_read(const tool_session *session, place from, void *data, size_t bytes) {
    (void)session;
    memcpy(data, address_of(from), bytes);
    return true;
}

static bool host_fill(const tool_session *session, place to, unsigned char byte, size_t bytes) {
    (void)session;
    memset(address_of(to), byte, bytes);
    return true;
}

static bool host_copy(const tool_session *session, place to, size_t bytes) {
    return host_write(session, to, to.buffer, bytes);
}

static bool host_finish(const tool_session *session) {
    (void)session;
    return true;
}

const memory_space *space_of(space_kind kind) {
    static const memory_space opencl = {opencl_allocate, opencl_release, opencl_write,
                                        opencl_read,     opencl_fill,    opencl_copy,
                                        opencl_finish,   gate_hold,      gate_run_held};
    static const memory_space host = {host_allocate, free,        host_write, host_read, host_fill,
                                      host_copy,     host_finish, NULL,       NULL};
    if (kind == SPACE_CUDA) return &cuda_space;
    return kind == SPACE_HOST ? &host : &opencl;
}

bool repeat_in_buffer(const tool_session *session, space_kind kind, void *buffer, size_t filled,
                      size_t total) {
    for (; filled < total; filled *= 2) {
        size_t bytes = total - filled < filled ? total - filled : filled;
        if (!space_of(kind)->copy(session, (place){buffer, filled}, bytes)) return false;
    }
    return true;
}
