#include "runtime/workspaces.h"

#include "runtime/opencl.h"
#include "runtime/plan.h"

#include <stdlib.h>

void cg_workspaces_init(cg_workspaces *workspaces) { cg_mutex_init(&workspaces->lock); }

// OpenCL keeps a released buffer until the work that uses it is done.
static void clear(cg_workspace_buffer *place) {
    if (place->last_call) clReleaseEvent(place->last_call);
    if (place->buffer) clReleaseMemObject(place->buffer);
    if (place->queue) clReleaseCommandQueue(place->queue);
    *place = (cg_workspace_buffer){0};
}

void cg_workspaces_free(cg_workspaces *workspaces) {
    for (int i = 0; i < CG_MAX_WORKSPACES; i++) clear(&workspaces->buffers[i]);
    cg_mutex_destroy(&workspaces->lock);
}

static cg_workspace_buffer *place_for(cg_workspaces *workspaces, cl_command_queue queue) {
    cg_workspace_buffer *oldest = workspaces->buffers;
    for (cg_workspace_buffer *each = oldest; each < workspaces->buffers + CG_MAX_WORKSPACES;
         each++) {
        if (each->queue == queue) return each;
        if (each->last_use < oldest->last_use) oldest = each;
    }
    clear(oldest);
    return oldest;
}

static clgemm_status prepare(cg_workspace_buffer *place, const clgemm_plan *plan,
                             cl_command_queue queue) {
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
    cl_mem larger =
        clCreateBuffer(plan->context, CL_MEM_READ_WRITE, plan->workspace_bytes, NULL, &code);
    CG_TRY(cg_opencl(code, "to allocate workspace"));
    if (place->buffer) clReleaseMemObject(place->buffer);
    place->buffer = larger;
    place->bytes = plan->workspace_bytes;
    return CLGEMM_SUCCESS;
}

static clgemm_status enqueue_after_last(cg_workspace_buffer *place, const clgemm_plan *plan,
                                        const clgemm_arg *args, size_t arg_count,
                                        cl_uint wait_count, const cl_event *wait_list,
                                        cl_event *event) {
    if (wait_count) CG_REQUIRE(wait_list);
    cl_event *waits = malloc(((size_t)wait_count + 1) * sizeof(cl_event));
    if (!waits) return CG_NO_MEMORY();
    for (cl_uint i = 0; i < wait_count; i++) waits[i] = wait_list[i];
    if (place->last_call) waits[wait_count++] = place->last_call;
    cl_event done = NULL;
    clgemm_status status =
        clgemm_plan_enqueue(plan, place->queue, args, arg_count, wait_count, waits, &done);
    free(waits);
    if (status != CLGEMM_SUCCESS) {
        clear(place); // a step that was enqueued may still use the buffer
        return status;
    }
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
    // The lock is held throughout, so that the steps of two calls do not interleave in one buffer.
    cg_lock(&workspaces->lock);
    cg_workspace_buffer *place = place_for(workspaces, queue);
    place->last_use = ++workspaces->clock;
    clgemm_status status = prepare(place, plan, queue);
    args[arg_count++] = clgemm_arg_buffer(CLGEMM_WORKSPACE, place->buffer, 0);
    if (status == CLGEMM_SUCCESS && place->in_order)
        status = clgemm_plan_enqueue(plan, queue, args, arg_count, wait_count, wait_list, event);
    else if (status == CLGEMM_SUCCESS)
        status = enqueue_after_last(place, plan, args, arg_count, wait_count, wait_list, event);
    cg_unlock(&workspaces->lock);
    return status;
}
