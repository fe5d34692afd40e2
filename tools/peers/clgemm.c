// clgemm itself, so that one harness times every library.
#include "peers/peer.h"

#include <stdio.h>

typedef struct {
    clgemm_plan *plan;
    tool_model model;
    cl_mem packed[2]; // copies of the inputs that are bound packed
    size_t packed_pitch[2];
    const clgemm_plan *lent; // NULL, or a plan for ranges that runs in place of the job's own
    const clgemm_arg *sizes;
    int size_count;
} product;

static bool ok(clgemm_status status) { return tool_library(status) == TOOL_OK; }

tool_status options_forcing(const tool_session *session, const char *recipe,
                            const clgemm_options **options) {
    *options = session->options;
    return tool_library(
        clgemm_options_set_recipe(session->options, recipe && *recipe ? recipe : NULL));
}

const clgemm_plan *plan_of_job(const peer_job *job) { return ((const product *)job->state)->plan; }

void lend_plan_to_job(peer_job *job, const clgemm_plan *plan, const clgemm_arg *sizes, int count) {
    product *call = job->state;
    call->lent = plan;
    call->sizes = sizes;
    call->size_count = count;
    job->workspace_bytes = clgemm_plan_workspace_size(plan);
}

static bool open_library(const tool_session *session, char version[PEER_TEXT_BYTES]) {
    (void)session;
    snprintf(version, PEER_TEXT_BYTES, "clgemm %s", clgemm_version());
    return true;
}

static bool accepts(peer_job *job) {
    product *call = job->state;
    const clgemm_options *options = NULL;
    tool_status status = tool_model_describe(job->problem, &call->model);
    if (status == TOOL_OK) status = options_forcing(job->session, job->recipe, &options);
    if (status == TOOL_OK)
        status = tool_library(
            clgemm_plan_create(job->session->context, job->problem, options, &call->plan));
    job->is_broken = status == TOOL_FAILED;
    if (status != TOOL_OK) return false;
    job->workspace_bytes = clgemm_plan_workspace_size(call->plan);
    return true;
}

static bool run_packing(const peer_job *job, clgemm_role role, const clgemm_plan *plan) {
    product *call = job->state;
    const tool_session *session = job->session;
    size_t total = call->packed_pitch[role] * job->operands->copies;
    call->packed[role] = space_of(SPACE_OPENCL)->allocate(session, total);
    if (!call->packed[role]) return false;
    const clgemm_arg args[] = {clgemm_arg_buffer(role, job->operands->slots[role].buffer, 0),
                               clgemm_arg_buffer(CLGEMM_D, call->packed[role], 0)};
    return ok(clgemm_plan_enqueue(plan, session->queue, args, 2, 0, NULL, NULL)) &&
           repeat_in_buffer(session, SPACE_OPENCL, call->packed[role], call->packed_pitch[role],
                            total);
}

// An input that the problem declares packed is packed once, as weights are, outside the timing.
static bool pack(const peer_job *job, clgemm_role role) {
    product *call = job->state;
    if (!call->model.tensors[role].packed) return true;
    clgemm_plan *plan = NULL;
    size_t bytes = 0;
    if (!ok(clgemm_plan_create_pack(job->session->context, job->problem, role, &plan, &bytes)))
        return false;
    call->packed_pitch[role] = pitch_of_copies(bytes ? bytes : 1);
    bool good = run_packing(job, role, plan);
    clgemm_plan_destroy(plan);
    return good;
}

static bool prepare(peer_job *job) { return pack(job, CLGEMM_A) && pack(job, CLGEMM_B); }

static place locate(const peer_job *job, int slot, size_t copy) {
    const product *call = job->state;
    if (slot <= CLGEMM_B && call->packed[slot])
        return (place){call->packed[slot], copy * call->packed_pitch[slot]};
    return input_copy(job->operands, (unsigned)slot, copy);
}

static bool launch(const peer_job *job, size_t copy) {
    const product *call = job->state;
    clgemm_arg args[TOOL_SLOTS + 1 + CLGEMM_SIZE_K - CLGEMM_SIZE_BATCH + 1];
    size_t count = 0;
    for (int i = 0; i < call->size_count; i++) args[count++] = call->sizes[i];
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        const tool_tensor *tensor = &call->model.tensors[slot];
        if (!tensor->type) continue;
        place where = locate(job, slot, copy);
        args[count++] = clgemm_arg_buffer(tensor->role, where.buffer, where.offset);
    }
    if (job->workspace_bytes)
        args[count++] = clgemm_arg_buffer(CLGEMM_WORKSPACE, job->operands->workspace, 0);
    const clgemm_plan *plan = call->lent ? call->lent : call->plan;
    return ok(clgemm_plan_enqueue(plan, job->session->queue, args, count, 0, NULL, NULL));
}

static void release(peer_job *job) {
    const product *call = job->state;
    clgemm_plan_destroy(call->plan);
    for (int role = CLGEMM_A; role <= CLGEMM_B; role++)
        if (call->packed[role]) clReleaseMemObject(call->packed[role]);
}

const peer clgemm_peer = {"clgemm", SPACE_OPENCL, sizeof(product), open_library,
                          accepts,  prepare,      launch,          release};
