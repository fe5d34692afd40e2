// A problem's tensors on the device.
#ifndef CLGEMM_TOOL_BUFFERS_H
#define CLGEMM_TOOL_BUFFERS_H

#include "common/session.h"
#include "common/verify.h"

typedef struct {
    const tool_session *session;
    const tool_model *model;
    bool guarded;
    cl_mem tensors[TOOL_SLOTS]; // as the model describes them, never packed
    size_t offsets[TOOL_SLOTS]; // in bytes; 0 unless guarded
    cl_mem packed[2];
    cl_mem workspace;
    size_t workspace_bytes;
} tool_buffers;

// Fails if the tensors are more than the device's memory. It allocates nothing.
tool_status tool_buffers_require_room(const tool_session *session, const tool_model *model);
// Uploads the inputs, packs those that are bound packed, and fills the outputs with NaN. `guarded`
// also puts NaN around every tensor and between its lines, and binds each at the least alignment
// that the problem promises; that takes time in proportion to the sizes. A failure leaves nothing
// to free.
tool_status tool_buffers_create(const tool_session *session, const tool_model *model, bool guarded,
                                tool_buffers *buffers);
void tool_buffers_free(tool_buffers *buffers);

// Grows the workspace to suit `plan`, and fills it and the outputs with NaN again, so that no
// earlier result can pass for this plan's. Call it once before a plan's first enqueue.
tool_status tool_buffers_prepare(tool_buffers *buffers, const clgemm_plan *plan);
// Enqueues one call, and does not wait.
// Fills an output with zeros in place of poison, for a problem that may leave some of it unwritten.
tool_status tool_buffers_clear(const tool_buffers *buffers, int slot);
tool_status tool_buffers_enqueue(const tool_buffers *buffers, const clgemm_plan *plan);
// Waits, and compares the outputs with the reference; if guarded, also checks that nothing else
// was written.
tool_status tool_buffers_verify(const tool_buffers *buffers, int64_t effort, tool_verdict *verdict);
// A tool_reader whose source is a tool_buffers.
tool_status tool_buffers_read(const void *buffers, int slot, size_t first, size_t count,
                              void *bytes);

#endif
