// Where libraries keep their operands and queue their work (OpenCL, the host or CUDA), behind one
// interface.
#ifndef CLGEMM_TOOL_SPACE_H
#define CLGEMM_TOOL_SPACE_H

#include "common/session.h"

typedef enum { SPACE_OPENCL, SPACE_HOST, SPACE_CUDA, SPACE_COUNT } space_kind;

typedef struct {
    void *buffer; // a cl_mem, or an address
    size_t offset;
} place;

// A failure is false or NULL, and leaves a reason. Only reads and writes are sure to block.
typedef struct {
    void *(*allocate)(const tool_session *session, size_t bytes);
    void (*release)(void *buffer);
    bool (*write)(const tool_session *session, place to, const void *data, size_t bytes);
    bool (*read)(const tool_session *session, place from, void *data, size_t bytes);
    bool (*fill)(const tool_session *session, place to, unsigned char byte, size_t bytes);
    // From the start of a buffer to a later part of it.
    bool (*copy)(const tool_session *session, place to, size_t bytes);
    bool (*finish)(const tool_session *session);
    // Device time; both are NULL on the host. Calls that follow hold() wait for `rest_seconds`, and
    // then run back to back. run_held() waits for them, and gives the time that they took on the
    // device, or 0 if the device started before the host had queued them all.
    bool (*hold)(const tool_session *session, double rest_seconds);
    bool (*run_held)(const tool_session *session, double *seconds);
} memory_space;

const memory_space *space_of(space_kind kind);

// Repeats the first `filled` bytes of a buffer until they reach `total`.
bool repeat_in_buffer(const tool_session *session, space_kind kind, void *buffer, size_t filled,
                      size_t total);

// For host and CUDA memory.
static inline void *address_of(place where) { return (char *)where.buffer + where.offset; }

#endif
