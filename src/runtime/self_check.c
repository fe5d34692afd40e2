#include "runtime/self_check.h"

#include "runtime/known_answer.h"
#include "runtime/opencl.h"
#include "runtime/plan.h"

#include <stdlib.h>
#include <string.h>

// All that one check holds. It is too large for the stack of a caller's thread.
typedef struct {
    cg_miniature miniature;
    cg_known_answer answer;
    clgemm_plan *plan;
    cl_command_queue queue;
    size_t arg_count;
    clgemm_arg args[CG_BINDINGS];
} trial;

bool cg_wants_self_check(clgemm_self_check which, const cg_design *design) {
    bool is_portable = (design->recipe.mma == CG_MMA_FMA || design->recipe.mma == CG_MMA_DOT) &&
                       design->recipe.loop != CG_LOOP_DIRECT &&
                       !cg_uses_feed(design, CG_FEED_ASYNC);
    return which == CLGEMM_CHECK_ALL || (which == CLGEMM_CHECK_VENDOR && !is_portable);
}

static clgemm_status imitate(const cg_suspect *suspect, int likeness, cg_miniature *miniature,
                             bool *is_same_program) {
    const cg_device *device = &suspect->context->device;
    CG_TRY(cg_miniature_make(&device->facts, &suspect->original, (cg_likeness)likeness, miniature));
    cg_steps *steps = malloc(sizeof *steps);
    if (!steps) return CG_NO_MEMORY();
    clgemm_status status =
        cg_emit(&device->facts, &miniature->contraction, &miniature->design, steps);
    *is_same_program =
        status == CLGEMM_SUCCESS &&
        cg_same_hash(suspect->key, cg_program_key(device, &steps->steps[steps->product]));
    cg_steps_free(steps);
    free(steps);
    return status;
}

clgemm_status cg_choose_miniature(const cg_suspect *suspect, cg_miniature *miniature,
                                  bool *is_same_program) {
    int accepted = -1;
    for (int likeness = 0; likeness < CG_LIKENESSES; likeness++) {
        clgemm_status status = imitate(suspect, likeness, miniature, is_same_program);
        if (status == CLGEMM_OUT_OF_MEMORY || (status == CLGEMM_SUCCESS && *is_same_program))
            return status;
        if (status == CLGEMM_SUCCESS && accepted < 0) accepted = likeness;
    }
    return accepted < 0 ? CLGEMM_UNSUPPORTED
                        : imitate(suspect, accepted, miniature, is_same_program);
}

// What is no input starts with bits that no right result has, and NaN in most types.
static clgemm_status bind_need(trial *t, const cg_need *need) {
    unsigned char *data = malloc(need->bytes);
    if (!data) return CG_NO_MEMORY();
    memset(data, need->slot == CG_WORKSPACE_SLOT ? 0xFF : 0x7F, need->bytes);
    int role = need->slot == CG_WORKSPACE_SLOT ? CLGEMM_WORKSPACE : cg_role_of(need->slot);
    const cg_contraction *contraction = &t->miniature.contraction;
    for (int slot = 0; slot < CG_SLOTS && (!need->is_written || contraction->scatters); slot++)
        if (cg_has(contraction, slot) && contraction->operands[slot].role == role)
            cg_known_answer_fill(&t->answer, slot, data, need->bytes);
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(t->plan->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                   need->bytes, data, &code);
    free(data);
    CG_TRY(cg_opencl(code, "to allocate a buffer"));
    t->args[t->arg_count++] = clgemm_arg_buffer((clgemm_role)role, buffer, 0);
    return CLGEMM_SUCCESS;
}

static clgemm_status judge_output(trial *t, bool *is_right) {
    size_t i = 0;
    while (t->args[i].role != t->miniature.contraction.operands[CLGEMM_D].role) i++;
    size_t bytes = t->plan->needs[i].bytes;
    void *d = malloc(bytes);
    if (!d) return CG_NO_MEMORY();
    clgemm_status status = cg_opencl(
        clEnqueueReadBuffer(t->queue, t->args[i].value.buffer, CL_TRUE, 0, bytes, d, 0, NULL, NULL),
        "to read a result");
    if (status == CLGEMM_SUCCESS) status = cg_known_answer_compare(&t->answer, d, is_right);
    free(d);
    return status;
}

static clgemm_status run_trial(const cg_suspect *suspect, trial *t, bool *is_right) {
    const cg_device *device = &suspect->context->device;
    const cg_miniature *miniature = &t->miniature;
    bool is_same_program = false;
    CG_TRY(cg_choose_miniature(suspect, &t->miniature, &is_same_program));
    CG_TRY(cg_plan_of_design(suspect->context, &miniature->normal, &miniature->contraction,
                             &miniature->design, &t->plan));
    cg_known_answer_init(&miniature->contraction, &t->answer);
    for (int i = 0; i < t->plan->need_count; i++) CG_TRY(bind_need(t, &t->plan->needs[i]));
    cl_int code = CL_SUCCESS;
    t->queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    CG_TRY(cg_opencl(code, "to create a queue"));
    CG_TRY(clgemm_plan_enqueue(t->plan, t->queue, t->args, t->arg_count, 0, NULL, NULL));
    return judge_output(t, is_right);
}

static clgemm_status check(const void *subject, cg_verdict *verdict) {
    trial *t = calloc(1, sizeof *t);
    if (!t) return CG_NO_MEMORY();
    bool is_right = false;
    clgemm_status status = run_trial(subject, t, &is_right);
    if (status != CLGEMM_SUCCESS) cg_error_prefix("the self-check could not run");
    *verdict = is_right ? CG_PASSED : CG_FAILED;
    if (t->queue) {
        if (status != CLGEMM_SUCCESS) clFinish(t->queue); // leave no work behind in the process
        clReleaseCommandQueue(t->queue);
    }
    for (size_t i = 0; i < t->arg_count; i++) clReleaseMemObject(t->args[i].value.buffer);
    clgemm_plan_destroy(t->plan);
    free(t);
    return status;
}

clgemm_status cg_self_check(clgemm_self_check which, const cg_suspect *suspect) {
    clgemm_context *context = suspect->context;
    if (which == CLGEMM_CHECK_NONE) return CLGEMM_SUCCESS;
    // A launch for the sums of an empty product has no D to judge.
    const cg_axis *axes = suspect->original.lowering->items[suspect->original.index].axes;
    bool is_wanted = axes[CG_M].length > 0 && axes[CG_N].length > 0 &&
                     cg_wants_self_check(which, suspect->original.design);
    return cg_programs_verify(&context->programs, &context->device, suspect->key,
                              is_wanted ? check : NULL, suspect);
}
