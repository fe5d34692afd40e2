#include "runtime/self_check/trial.h"

#include "runtime/opencl.h"
#include "runtime/self_check/known_answer.h"

#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 64 };

typedef struct {
    const clgemm_plan *plan;
    const cg_known_inputs *inputs;
    cl_command_queue queue;
    unsigned char *data; // room for any one buffer
    int bound;           // of the plan's needs, in order
    clgemm_arg *args;    // for those needs, and then alpha and beta
} trial;

static size_t size_of(const cg_need *need) {
    return (size_t)cg_round_up((int64_t)need->bytes, GUARD_BYTES) + GUARD_BYTES;
}

static bool is_output(const cg_need *need) {
    return need->is_written && need->role != CLGEMM_WORKSPACE;
}

// The workspace, and the bytes after an input, are filled with 0xFF, which is NaN in most types.
static clgemm_status bind_next(trial *t) {
    const cg_need *need = &t->plan->needs[t->bound];
    if (need->bytes == 0) {
        t->args[t->bound++] = clgemm_arg_buffer((clgemm_role)need->role, NULL, 0);
        return CLGEMM_SUCCESS;
    }
    const cg_contraction *contraction = t->inputs->contraction;
    size_t size = size_of(need);
    memset(t->data, is_output(need) ? CG_BLANK : 0xFF, size);
    bool is_filled = !need->is_written || (need->role == CLGEMM_D && contraction->scatters);
    for (int slot = 0; is_filled && slot < CG_SLOTS; slot++)
        if (cg_has(contraction, slot) && contraction->operands[slot].role == need->role)
            cg_known_inputs_fill(t->inputs, slot, t->data, need->is_written ? size : need->bytes);
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(t->plan->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, size,
                                   t->data, &code);
    CG_TRY(cg_opencl(code, "to allocate a buffer"));
    t->args[t->bound++] = clgemm_arg_buffer((clgemm_role)need->role, buffer, 0);
    return CLGEMM_SUCCESS;
}

static clgemm_status launch(trial *t) {
    while (t->bound < t->plan->need_count) CG_TRY(bind_next(t));
    t->args[t->bound] = clgemm_arg_scalar(CLGEMM_ALPHA, t->inputs->alpha);
    t->args[t->bound + 1] = clgemm_arg_scalar(CLGEMM_BETA, t->inputs->beta);
    cl_int code = CL_SUCCESS;
    t->queue = clCreateCommandQueue(t->plan->context, t->plan->device, 0, &code);
    CG_TRY(cg_opencl(code, "to create a queue"));
    return clgemm_plan_enqueue(t->plan, t->queue, t->args, (size_t)t->bound + 2, 0, NULL, NULL);
}

static clgemm_status read_back(trial *t, int need) {
    return cg_opencl(clEnqueueReadBuffer(t->queue, t->args[need].value.buffer, CL_TRUE, 0,
                                         size_of(&t->plan->needs[need]), t->data, 0, NULL, NULL),
                     "to read a result");
}

// They all write to one buffer: the workspace, or the D of a plan that only packs.
static clgemm_status judge_copies(trial *t, const cg_steps *steps, int *culprit) {
    if (steps->copy_count == 0) return CLGEMM_SUCCESS;
    int role = steps->copies[0].contraction.operands[CLGEMM_D].role;
    CG_TRY(read_back(t, (int)(cg_plan_need(t->plan, role) - t->plan->needs)));
    for (int i = 0; i < steps->copy_count && *culprit == CG_NO_CULPRIT; i++)
        if (!cg_judge_copy(t->inputs, &steps->copies[i], t->data)) *culprit = i;
    return CLGEMM_SUCCESS;
}

static clgemm_status judge_outputs(trial *t, bool *is_right) {
    for (int i = 0; *is_right && i < t->bound; i++) {
        const cg_need *need = &t->plan->needs[i];
        int slot = cg_slot_of(need->role);
        if (!is_output(need) || need->bytes == 0 || !cg_has(t->inputs->contraction, slot)) continue;
        CG_TRY(read_back(t, i));
        CG_TRY(cg_judge_output(t->inputs, slot, t->data, size_of(need), is_right));
    }
    return CLGEMM_SUCCESS;
}

static clgemm_status run(trial *t, const cg_steps *steps, int *culprit) {
    CG_TRY(launch(t));
    CG_TRY(judge_copies(t, steps, culprit));
    if (*culprit != CG_NO_CULPRIT || steps->copy_count == steps->count) return CLGEMM_SUCCESS;
    bool is_right = true;
    CG_TRY(judge_outputs(t, &is_right));
    if (!is_right) *culprit = steps->product;
    return CLGEMM_SUCCESS;
}

clgemm_status cg_trial_run(const clgemm_plan *plan, const cg_steps *steps,
                           const cg_known_inputs *inputs, int *culprit) {
    size_t largest = GUARD_BYTES;
    for (int i = 0; i < plan->need_count; i++)
        if (size_of(&plan->needs[i]) > largest) largest = size_of(&plan->needs[i]);
    trial t = {.plan = plan,
               .inputs = inputs,
               .data = malloc(largest),
               .args = calloc((size_t)plan->need_count + 2, sizeof *t.args)};
    *culprit = CG_NO_CULPRIT;
    clgemm_status status = t.data && t.args ? run(&t, steps, culprit) : CG_NO_MEMORY();
    if (t.queue) {
        if (status != CLGEMM_SUCCESS) clFinish(t.queue); // leave no work behind in the process
        clReleaseCommandQueue(t.queue);
    }
    for (int i = 0; i < t.bound; i++)
        if (t.args[i].value.buffer) clReleaseMemObject(t.args[i].value.buffer);
    free(t.args);
    free(t.data);
    return status;
}
