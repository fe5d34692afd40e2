#include "sessions.h"

#include "status.h"

#include <stdlib.h>

// Bounded, because some programs make a cl_context for every call and never clear the cache.
enum { MAX_SESSIONS = 16 };

#ifdef _WIN32
static cg_mutex lock = SRWLOCK_INIT;
#else
static cg_mutex lock = PTHREAD_MUTEX_INITIALIZER;
#endif
static cb_session *sessions[MAX_SESSIONS]; // most recently used first

// Some drivers wait here for the work that uses a workspace, so the lock must not be held.
void cb_session_release(cb_session *session) {
    if (!session || atomic_fetch_sub(&session->references, 1) > 1) return;
    if (session->flip) clReleaseKernel(session->flip);
    clgemm_context_destroy(session->context);
    cg_mutex_destroy(&session->flip_lock);
    free(session);
}

static int create(cl_context cl, cl_device_id device, cb_session **session) {
    clgemm_context *context = NULL;
    CB_TRY(cb_translate(clgemm_context_create(cl, device, NULL, &context), CLGEMM_NO_TYPE));
    cb_session *made = malloc(sizeof *made);
    if (!made) {
        clgemm_context_destroy(context);
        return CL_OUT_OF_HOST_MEMORY;
    }
    *made = (cb_session){.cl = cl, .device = device, .context = context};
    cg_mutex_init(&made->flip_lock);
    atomic_init(&made->references, 1);
    *session = made;
    return CL_SUCCESS;
}

static bool serves(const cb_session *session, cl_context cl, cl_device_id device) {
    return session && session->cl == cl && session->device == device;
}

static int bring_to_front(cl_context cl, cl_device_id device, cb_session **dropped) {
    int at = 0;
    while (at < MAX_SESSIONS - 1 && !serves(sessions[at], cl, device)) at++;
    cb_session *session = sessions[at];
    if (!serves(session, cl, device)) {
        CB_TRY(create(cl, device, &session));
        *dropped = sessions[at];
    }
    for (; at > 0; at--) sessions[at] = sessions[at - 1];
    sessions[0] = session;
    return CL_SUCCESS;
}

int cb_session_acquire(const cl_command_queue *queue, cb_session **session) {
    if (!queue || !*queue) return CL_INVALID_COMMAND_QUEUE;
    cl_context cl = NULL;
    cl_device_id device = NULL;
    CB_TRY(clGetCommandQueueInfo(*queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &cl, NULL));
    CB_TRY(clGetCommandQueueInfo(*queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL));
    cb_session *dropped = NULL;
    cg_lock(&lock);
    int code = bring_to_front(cl, device, &dropped);
    if (code == CL_SUCCESS) {
        *session = sessions[0];
        atomic_fetch_add(&sessions[0]->references, 1);
    }
    cg_unlock(&lock);
    cb_session_release(dropped);
    return code;
}

void cb_sessions_clear(void) {
    cb_session *dropped[MAX_SESSIONS];
    cg_lock(&lock);
    for (int i = 0; i < MAX_SESSIONS; i++) {
        dropped[i] = sessions[i];
        sessions[i] = NULL;
    }
    cg_unlock(&lock);
    for (int i = 0; i < MAX_SESSIONS; i++) cb_session_release(dropped[i]);
}
