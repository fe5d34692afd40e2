// A problem's random data, in each kind of memory that a contender asks for. The buffers outlive
// the problem, and are filled on the device from a short pattern, so a new problem costs little.
#ifndef CLGEMM_TOOL_DATASET_H
#define CLGEMM_TOOL_DATASET_H

#include "common/verify.h"
#include "peers/peer.h"

typedef struct {
    void *buffer;
    size_t bytes;
} held_buffer;

typedef struct {
    bool is_filled;
    size_t next_copy; // shared, so that no contender finds its inputs cached by another
    operand_set operands;
    held_buffer tensors[TOOL_SLOTS];
} dataset_view;

// Starts as {session, rotation_bytes}.
typedef struct {
    const tool_session *session;
    size_t rotation_bytes; // the copies of A and B together cover at least this
    const clgemm_problem *problem;
    bool has_model;
    tool_model model;
    dataset_view views[SPACE_COUNT];
    held_buffer workspace;
} dataset;

// More than the last-level cache of the session's device.
size_t usual_rotation_bytes(const tool_session *session);

// Forgets the last problem. Nothing is made until it is asked for.
void dataset_begin(dataset *data, const clgemm_problem *problem);
void dataset_free(dataset *data);

// Makes the operands of views[kind] ready.
bool dataset_provide(dataset *data, space_kind kind, size_t workspace_bytes);
// Overwrites the outputs, so that no earlier result can pass for the next.
bool dataset_spoil_outputs(const dataset *data, space_kind kind);
tool_status dataset_verify(const dataset *data, space_kind kind, int64_t effort,
                           tool_verdict *verdict);

#endif
