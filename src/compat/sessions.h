// CLBlast's calls carry no handle, so what clgemm keeps between calls is found from the queue.
#ifndef CLGEMM_COMPAT_SESSIONS_H
#define CLGEMM_COMPAT_SESSIONS_H

#include "base/sync.h"

#include <clgemm.h>
#include <stdatomic.h>

// The state for one device in one cl_context. It retains the cl_context, so no other can take its
// address.
typedef struct {
    cl_context cl;
    cl_device_id device;
    clgemm_context *context;
    cg_mutex flip_lock;
    cl_kernel flip; // made on first use
    atomic_int references;
} cb_session;

// The session stays valid until it is released, whatever other threads do.
int cb_session_acquire(const cl_command_queue *queue, cb_session **session);
void cb_session_release(cb_session *session);
void cb_sessions_clear(void);

#endif
