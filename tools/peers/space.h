// The kinds of memory in which libraries want their operands, behind one interface.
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
} memory_space;

const memory_space *space_of(space_kind kind);

// Repeats the first `filled` bytes of a buffer until they reach `total`.
bool repeat_in_buffer(const tool_session *session, space_kind kind, void *buffer, size_t filled,
                      size_t total);

// For host and CUDA memory.
static inline void *address_of(place where) { return (char *)where.buffer + where.offset; }

#endif
