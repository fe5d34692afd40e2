// The workspace of the one-call helpers: buffers for the queues used most recently. An in-order
// queue needs one, and an out-of-order queue gets a few. A call never waits for a buffer that the
// caller's events may hold back.
#ifndef CLGEMM_RUNTIME_WORKSPACES_H
#define CLGEMM_RUNTIME_WORKSPACES_H

#include "base/sync.h"
#include "clgemm.h"

enum { CG_MAX_WORKSPACES = 16, CG_WORKSPACES_OF_A_QUEUE = 4 };

typedef struct {
    cl_command_queue queue; // retained, so that no later queue can have its address
    bool in_order;
    cl_mem buffer;
    size_t bytes;
    cl_event last_call; // of an out-of-order queue; the buffer's next call must wait for it
    bool may_be_held;   // that call waits for the caller's events, so it may never end
    uint64_t last_use;
} cg_workspace_buffer;

// A buffer that was evicted while its last call might never end. It is kept until that call has
// ended.
typedef struct cg_retired {
    cg_workspace_buffer held;
    struct cg_retired *next;
} cg_retired;

typedef struct {
    cg_mutex lock;
    cg_retired *retired;
    uint64_t clock;
    cg_workspace_buffer buffers[CG_MAX_WORKSPACES];
} cg_workspaces;

void cg_workspaces_init(cg_workspaces *workspaces);
void cg_workspaces_free(cg_workspaces *workspaces);
size_t cg_workspaces_size(cg_workspaces *workspaces);
// As clgemm_plan_enqueue(), with a workspace added at args[arg_count], where there must be room.
clgemm_status cg_enqueue_with_workspace(cg_workspaces *workspaces, const clgemm_plan *plan,
                                        cl_command_queue queue, clgemm_arg *args, size_t arg_count,
                                        cl_uint wait_count, const cl_event *wait_list,
                                        cl_event *event);

#endif
