#include "runtime/workspaces.h"

#include "runtime/opencl.h"
#include "runtime/plan.h"

#include <stdlib.h>

void cg_workspaces_init(cg_workspaces *workspaces) { cg_mutex_init(&workspaces->lock); }

// OpenCL keeps a released buffer until the work that uses it is done. Some drivers wait for that
// work here, so the lock must not be held.
static void release(const cg_workspace_buffer *place) {
    if (place->last_call) clReleaseEvent(place->last_call);
    if (place->buffer) clReleaseMemObject(place->buffer);
    if (place->queue) clReleaseCommandQueue(place->queue);
}

static cg_workspace_buffer vacate(cg_workspace_buffer *place) {
    cg_workspace_buffer held = *place;
    *place = (cg_workspace_buffer){0};
    return held;
}

static void release_retired(cg_retired *list) {
    while (list) {
        cg_retired *next = list->next;
        release(&list->held);
        free(list);
        list = next;
    }
}

void cg_workspaces_free(cg_workspaces *workspaces) {
    release_retired(workspaces->retired);
    for (int i = 0; i < CG_MAX_WORKSPACES; i++) release(&workspaces->buffers[i]);
    cg_mutex_destroy(&workspaces->lock);
}

size_t cg_workspaces_size(cg_workspaces *workspaces) {
    size_t bytes = 0;
    cg_lock(&workspaces->lock);
    for (int i = 0; i < CG_MAX_WORKSPACES; i++) bytes += workspaces->buffers[i].bytes;
    for (const cg_retired *each = workspaces->retired; each; each = each->next)
        bytes += each->held.bytes;
    cg_unlock(&workspaces->lock);
    return bytes;
}

// Waiting for a call that ended in an error would fail every later call too.
static void forget_ended_call(cg_workspace_buffer *place) {
    cl_int state = CL_QUEUED;
    if (place->last_call)
        clGetEventInfo(place->last_call, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                       NULL);
    if (state > CL_COMPLETE) return;
    clReleaseEvent(place->last_call);
    place->last_call = NULL;
    place->may_be_held = false;
}

// Whether a call can safely wait for the buffer's last call: that will end by itself, or the caller
// waits for it anyway.
static bool can_follow(const cg_workspace_buffer *place, cl_uint wait_count,
                       const cl_event *wait_list) {
    for (cl_uint i = 0; i < wait_count; i++)
        if (wait_list[i] == place->last_call) return true;
    return !place->may_be_held;
}

// Takes the buffers whose last calls have ended off the list, and returns them.
static cg_retired *take_ended(cg_retired **list) {
    cg_retired *ended = NULL;
    while (*list) {
        cg_retired *each = *list;
        forget_ended_call(&each->held);
        if (each->held.last_call) {
            list = &each->next;
            continue;
        }
        *list = each->next;
        each->next = ended;
        ended = each;
    }
    return ended;
}

// A buffer of this queue's that the call can use, or NULL.
static cg_workspace_buffer *usable_place(cg_workspaces *workspaces, cl_command_queue queue,
                                         cl_uint wait_count, const cl_event *wait_list) {
    for (int i = 0; i < CG_MAX_WORKSPACES; i++) {
        cg_workspace_buffer *each = &workspaces->buffers[i];
        if (each->queue != queue) continue;
        forget_ended_call(each);
        if (can_follow(each, wait_count, wait_list)) return each;
    }
    return NULL;
}

// The least recently used place of another queue; or of this queue, if it has its share already.
static cg_workspace_buffer *place_to_take(cg_workspaces *workspaces, cl_command_queue queue) {
    cg_workspace_buffer *oldest[2] = {NULL, NULL}; // of other queues, and of this one
    int own = 0;
    for (int i = 0; i < CG_MAX_WORKSPACES; i++) {
        cg_workspace_buffer *each = &workspaces->buffers[i];
        bool is_own = each->queue == queue;
        own += is_own;
        if (!oldest[is_own] || each->last_use < oldest[is_own]->last_use) oldest[is_own] = each;
    }
    return oldest[own >= CG_WORKSPACES_OF_A_QUEUE];
}

// Empties a place. What it held goes to `replaced`, unless releasing that might wait for ever.
static clgemm_status clear_place(cg_workspaces *workspaces, cg_workspace_buffer *place,
                                 cg_workspace_buffer *replaced) {
    forget_ended_call(place);
    if (!place->may_be_held) {
        *replaced = vacate(place);
        return CLGEMM_SUCCESS;
    }
    cg_retired *retired = malloc(sizeof *retired);
    if (!retired) return CG_NO_MEMORY();
    *retired = (cg_retired){vacate(place), workspaces->retired};
    workspaces->retired = retired;
    return CLGEMM_SUCCESS;
}

// An outgrown buffer lives until its work is done. Growing by at least a quarter keeps those few.
static size_t grown_size(const cg_workspace_buffer *place, const clgemm_plan *plan) {
    int64_t quarter_more = (int64_t)(place->bytes + place->bytes / 4);
    return (size_t)cg_max((int64_t)plan->workspace_bytes,
                          cg_min(quarter_more, plan->workspace_limit));
}

static clgemm_status prepare(cg_workspace_buffer *place, const clgemm_plan *plan,
                             cl_command_queue queue, cl_mem *outgrown) {
    if (!place->queue) {
        cl_command_queue_properties properties = 0;
        CG_TRY(cg_opencl(
            clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL),
            "to describe the queue"));
        CG_TRY(cg_opencl(clRetainCommandQueue(queue), "to retain the queue"));
        place->queue = queue;
        place->in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    }
    if (place->bytes >= plan->workspace_bytes) return CLGEMM_SUCCESS;
    cl_int code = CL_SUCCESS;
    size_t bytes = grown_size(place, plan);
    // Without CL_MEM_ALLOC_HOST_PTR, PoCL allocates at the first launch, and aborts if it cannot.
    cl_mem_flags flags = CL_MEM_READ_WRITE | (plan->is_on_cpu ? CL_MEM_ALLOC_HOST_PTR : 0);
    cl_mem larger = clCreateBuffer(plan->context, flags, bytes, NULL, &code);
    CG_TRY(cg_opencl(code, "to allocate workspace"));
    if (place->buffer) *outgrown = place->buffer;
    place->buffer = larger;
    place->bytes = bytes;
    return CLGEMM_SUCCESS;
}

static clgemm_status enqueue_after_last(cg_workspace_buffer *place, const clgemm_plan *plan,
                                        const clgemm_arg *args, size_t arg_count,
                                        cl_uint wait_count, const cl_event *wait_list,
                                        cl_event *event) {
    cl_event *waits = malloc(((size_t)wait_count + 1) * sizeof(cl_event));
    if (!waits) return CG_NO_MEMORY();
    for (cl_uint i = 0; i < wait_count; i++) waits[i] = wait_list[i];
    place->may_be_held |= wait_count > 0;
    if (place->last_call) waits[wait_count++] = place->last_call;
    cl_event done = NULL;
    clgemm_status status =
        clgemm_plan_enqueue(plan, place->queue, args, arg_count, wait_count, waits, &done);
    free(waits);
    CG_TRY(status);
    if (place->last_call) clReleaseEvent(place->last_call);
    place->last_call = done;
    if (!event) return CLGEMM_SUCCESS;
    CG_TRY(cg_opencl(clRetainEvent(done), "to retain an event"));
    *event = done;
    return CLGEMM_SUCCESS;
}

clgemm_status cg_enqueue_with_workspace(cg_workspaces *workspaces, const clgemm_plan *plan,
                                        cl_command_queue queue, clgemm_arg *args, size_t arg_count,
                                        cl_uint wait_count, const cl_event *wait_list,
                                        cl_event *event) {
    if (plan->workspace_bytes == 0)
        return clgemm_plan_enqueue(plan, queue, args, arg_count, wait_count, wait_list, event);
    CG_REQUIRE(queue);
    if (wait_count) CG_REQUIRE(wait_list);
    // The lock is held throughout, so that the steps of two calls do not interleave in one buffer.
    cg_lock(&workspaces->lock);
    cg_retired *ended = take_ended(&workspaces->retired);
    cg_workspace_buffer replaced = {0};
    cg_workspace_buffer spoiled = {0};
    cg_workspace_buffer *place = usable_place(workspaces, queue, wait_count, wait_list);
    clgemm_status status = CLGEMM_SUCCESS;
    if (!place) {
        place = place_to_take(workspaces, queue);
        status = clear_place(workspaces, place, &replaced);
    }
    place->last_use = ++workspaces->clock;
    if (status == CLGEMM_SUCCESS) status = prepare(place, plan, queue, &replaced.buffer);
    args[arg_count++] = clgemm_arg_buffer(CLGEMM_WORKSPACE, place->buffer, 0);
    if (status == CLGEMM_SUCCESS && place->in_order)
        status = clgemm_plan_enqueue(plan, queue, args, arg_count, wait_count, wait_list, event);
    else if (status == CLGEMM_SUCCESS)
        status = enqueue_after_last(place, plan, args, arg_count, wait_count, wait_list, event);
    // After a failure the place is emptied: the queue may be another context's, or a kernel that
    // was already enqueued may still use the buffer.
    if (status != CLGEMM_SUCCESS) spoiled = vacate(place);
    cg_unlock(&workspaces->lock);
    release_retired(ended);
    release(&replaced);
    release(&spoiled);
    return status;
}
