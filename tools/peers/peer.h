// A library that can be timed on a problem.
#ifndef CLGEMM_TOOL_PEER_H
#define CLGEMM_TOOL_PEER_H

#include "common/model.h"
#include "peers/reason.h"
#include "peers/space.h"

enum { PEER_TEXT_BYTES = 128, COPY_ALIGNMENT = 512 };

// Where the tensors lie. There are `copies` of each that rotates, `pitch` bytes apart.
typedef struct {
    place slots[TOOL_SLOTS];
    size_t pitch[TOOL_SLOTS]; // 0 for one that does not rotate
    size_t copies;
    cl_mem workspace; // for clgemm itself
} operand_set;

static inline size_t pitch_of_copies(size_t bytes) {
    return (bytes + COPY_ALIGNMENT - 1) / COPY_ALIGNMENT * COPY_ALIGNMENT;
}

// The slots of A, B, C and D are their roles.
static inline place input_copy(const operand_set *operands, unsigned slot, size_t copy) {
    place where = operands->slots[slot];
    where.offset += copy * operands->pitch[slot];
    return where;
}

typedef struct {
    const tool_session *session;
    const clgemm_problem *problem;
    const operand_set *operands; // from prepare() on
    const char *recipe;          // for clgemm itself; NULL leaves the choice to the selector
    size_t workspace_bytes;      // what accepts() asks to find among the operands
    bool is_broken;              // accepts() failed for some other cause than the kind of problem
    // A peer may offer several algorithms. The harness times them all, and sets the best.
    int variant_count, variant;
    void *state; // the peer's, `state_bytes` long and zeroed at first
} peer_job;

// A failure is false, and leaves a reason.
typedef struct {
    const char *name;
    space_kind space;
    size_t state_bytes;
    // NULL where the peer's header was missing at build time. Gives the library's version.
    bool (*open)(const tool_session *session, char version[PEER_TEXT_BYTES]);
    // Whether the problem is of a kind that the peer knows. It needs no operands.
    bool (*accepts)(peer_job *job);
    bool (*prepare)(peer_job *job);
    // Starts one call on the given copy of the inputs, and need not wait for it.
    bool (*launch)(const peer_job *job, size_t copy);
    // Called after accepts(), however far the job got. May be NULL.
    void (*release)(peer_job *job);
} peer;

extern const peer cublas_peer, cudnn_peer, clblast_peer, openblas_peer, clgemm_peer;

// The library itself, or the part of it that serves this kind of problem. That part needs no
// opening.
const peer *peer_for(const peer *library, const clgemm_problem *problem);

// The plan of a job that clgemm_peer has accepted.
const clgemm_plan *plan_of_job(const peer_job *job);
// Makes such a job run a plan for ranges instead, at these sizes. The caller keeps both.
void lend_plan_to_job(peer_job *job, const clgemm_plan *plan, const clgemm_arg *sizes, int count);
// Options that force `recipe`, or nothing if it is NULL or empty. They hold until the next call.
tool_status options_forcing(const tool_session *session, const char *recipe,
                            const clgemm_options **options);

#endif
