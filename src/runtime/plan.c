#include "runtime/plan.h"

#include "base/process.h"
#include "base/threads.h"
#include "ops/operation.h"
#include "runtime/opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)CG_TEMPORARY_ALIGNMENT == (int)CG_WORKSPACE_ALIGNMENT,
               "temporaries and scratch share the workspace");

// A plan's mutable parts lie beside it, so that a const plan can reach them.
typedef struct {
    clgemm_plan plan;
    cg_mutex turn;
    uint64_t token;
    cg_svm_kernels svm_kernels;
} plan_storage;

static cg_need *add_need(clgemm_plan *plan, int role, int64_t bytes, int alignment) {
    cg_need *need = &plan->needs[plan->need_count++];
    *need = (cg_need){.role = role,
                      .bytes = (size_t)bytes,
                      .alignment = (size_t)alignment,
                      .footprint = {.run = 8 * bytes}};
    return need;
}

static bool may_be_d(const clgemm_problem *normal, int slot) {
    const cg_tensor *tensor = &normal->tensors[slot];
    const cg_tensor *d = &normal->tensors[CLGEMM_D];
    bool is_overwritten = slot == CLGEMM_B && cg_operation_of(normal)->may_overwrite_b;
    return (is_overwritten || slot == CLGEMM_C || slot == CLGEMM_BIAS ||
            cg_is_post_operand(slot)) &&
           clgemm_type_bits(tensor->type) == clgemm_type_bits(d->type) &&
           cg_same_values(tensor->strides, d->strides, d->rank);
}

void cg_size_need(const clgemm_problem *normal, cg_need *need) {
    int slot = cg_slot_of(need->role);
    const cg_tensor *tensor = &normal->tensors[slot];
    int64_t elements = tensor->packed ? cg_packed_elements(tensor, slot) : cg_tensor_extent(tensor);
    int64_t bytes = cg_bytes_of(tensor->type, elements);
    need->bytes = (size_t)bytes;
    need->footprint =
        bytes && !tensor->packed ? cg_footprint_of(tensor) : (cg_footprint){.run = 8 * bytes};
}

static void add_tensor_need(clgemm_plan *plan, const clgemm_problem *normal, int slot,
                            bool is_used) {
    const cg_tensor *tensor = &normal->tensors[slot];
    cg_need *need = add_need(plan, cg_role_of(slot), 0, tensor->alignment);
    need->is_written = cg_is_output(slot);
    need->has_nibbles = cg_bits_of(tensor->type, 1) == 4;
    need->is_read = !need->is_written || need->has_nibbles;
    need->may_be_d = may_be_d(normal, slot);
    if (is_used) cg_size_need(normal, need);
}

static void add_copy_needs(clgemm_plan *plan, const clgemm_problem *normal, const cg_task *copy) {
    const cg_operand *to = &copy->operands[CLGEMM_D];
    add_tensor_need(plan, normal, cg_slot_of(copy->operands[CLGEMM_A].role), true);
    for (int slot = 0; slot < copy->operand_count; slot++)
        if (cg_is_index(slot) && copy->operands[slot].type)
            add_tensor_need(plan, normal, slot, true);
    add_need(plan, CLGEMM_D, cg_bytes_of(to->type, to->extent), CG_DEFAULT_ALIGNMENT)->is_written =
        true;
}

static clgemm_status add_needs(clgemm_plan *plan, const clgemm_problem *normal,
                               const cg_task *first, bool copies) {
    size_t most = 1; // the workspace
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        most += normal->tensors[slot].type != CLGEMM_NO_TYPE;
    plan->needs = calloc(most, sizeof *plan->needs);
    plan->bindings = calloc(most, sizeof *plan->bindings);
    if (!plan->needs || !plan->bindings) return CG_NO_MEMORY();
    if (copies && first) add_copy_needs(plan, normal, first);
    for (int slot = 0; !copies && slot < CG_TENSOR_SLOTS; slot++)
        if (normal->tensors[slot].type) add_tensor_need(plan, normal, slot, first != NULL);
    plan->refuses_other_roles = !copies;
    cg_need *workspace = add_need(plan, CLGEMM_WORKSPACE, 0, CG_WORKSPACE_ALIGNMENT);
    workspace->is_read = workspace->is_written = true;
    return CLGEMM_SUCCESS;
}

static clgemm_status retain_device(clgemm_plan *plan, const cg_device *device) {
    CG_TRY(cg_opencl(clRetainContext(device->context), "to retain the context"));
    plan->context = device->context;
    CG_TRY(cg_opencl(clRetainDevice(device->id), "to retain the device"));
    plan->device = device->id;
    return CLGEMM_SUCCESS;
}

clgemm_status cg_plan_begin(const cg_device *device, const clgemm_problem *normal,
                            const cg_task *first, bool copies, clgemm_plan **plan) {
    if (!device->context)
        return CG_FAIL(CLGEMM_UNSUPPORTED,
                       "a context made from a profile has no device to plan for");
    plan_storage *storage = calloc(1, sizeof *storage);
    if (!storage) return CG_NO_MEMORY();
    clgemm_plan *made = &storage->plan;
    atomic_init(&made->references, 1);
    cg_mutex_init(&storage->turn);
    storage->token = cg_unique_number();
    made->turn = &storage->turn;
    made->token = &storage->token;
    made->svm_kernels = &storage->svm_kernels;
    made->is_on_cpu = device->facts.kind == CG_KIND_CPU;
    made->reach = CG_HUGE;
    made->shares_host_memory = device->facts.integrated == CG_YES;
    made->scalars = cg_scalars_of(normal);
    made->has_complex_alpha = cg_takes_imaginary(normal, false);
    made->has_complex_beta = cg_takes_imaginary(normal, true);
    made->seed = normal->epilogue.seed;
    clgemm_status status = add_needs(made, normal, first, copies);
    if (status == CLGEMM_SUCCESS) status = retain_device(made, device);
    if (status == CLGEMM_SUCCESS)
        *plan = made;
    else
        clgemm_plan_destroy(made);
    return status;
}

cg_need *cg_plan_need(const clgemm_plan *plan, int role) {
    for (int i = 0; i < plan->need_count; i++)
        if (plan->needs[i].role == role) return &plan->needs[i];
    return NULL;
}

void cg_plan_reserve(clgemm_plan *plan, int64_t workspace_bytes) {
    if (workspace_bytes <= (int64_t)plan->workspace_bytes) return;
    cg_need *workspace = cg_plan_need(plan, CLGEMM_WORKSPACE);
    workspace->bytes = plan->workspace_bytes = (size_t)workspace_bytes;
    workspace->footprint.run = 8 * workspace_bytes;
}

void cg_plan_drop_launches(clgemm_plan *plan, int kept) {
    while (plan->launch_count > kept) {
        cg_launch *launch = &plan->launches[--plan->launch_count];
        if (launch->kernel) clReleaseKernel(launch->kernel);
        free(launch->buffers);
        free(launch->values);
    }
}

void clgemm_plan_destroy(clgemm_plan *plan) {
    if (!plan || atomic_fetch_sub(&plan->references, 1) > 1) return;
    if (plan->sizer) plan->sizer->destroy(plan->sizer);
    cg_plan_drop_launches(plan, 0);
    cg_svm_kernels_free(plan->svm_kernels);
    if (plan->device) clReleaseDevice(plan->device);
    if (plan->context) clReleaseContext(plan->context);
    cg_mutex_destroy(plan->turn);
    cg_text_free(&plan->recipe);
    cg_text_free(&plan->fallback);
    free(plan->launches);
    free(plan->needs);
    free(plan->bindings);
    free(plan);
}

// A temporary lies at its own offset in the workspace, and a task's scratch above the live ones.
static clgemm_status locate(const clgemm_plan *plan, const cg_task_steps *work,
                            const cg_buffer_argument *argument, cg_launch_buffer *buffer) {
    int role = argument->role;
    int64_t base = argument->base;
    if (role == CLGEMM_WORKSPACE) base += work->task->workspace_start;
    if (cg_is_temporary(role) && work->temporaries) {
        base += work->temporaries[role - CG_FIRST_TEMPORARY].offset;
        role = CLGEMM_WORKSPACE;
    }
    const cg_need *need = cg_plan_need(plan, role);
    if (!need) return CG_INVALID("a task takes role %d, but the problem has no such tensor", role);
    *buffer = (cg_launch_buffer){(int)(need - plan->needs), argument->offset_at, base};
    return CLGEMM_SUCCESS;
}

clgemm_status cg_describe_launch(const clgemm_plan *plan, const cg_task_steps *work,
                                 const cg_step *step, cg_launch_buffer *buffers,
                                 cg_launch *launch) {
    const cg_arguments *arguments = &step->arguments;
    *launch = (cg_launch){.groups = step->groups,
                          .items = step->items,
                          .groups_at_once =
                              step->groups_in_launch ? step->groups_in_launch : step->groups,
                          .buffer_count = arguments->buffer_count,
                          .scalars_are_double = arguments->scalars_are_double,
                          .alpha = work->task->alpha,
                          .beta = work->task->beta,
                          .value_bytes = (size_t)arguments->value_bytes};
    memcpy(launch->scalar_at, arguments->scalar_at, sizeof launch->scalar_at);
    if (work->task->has_own_scalars)
        launch->scalar_at[CG_ALPHA] = launch->scalar_at[CG_BETA] = CG_UNUSED;
    for (int i = 0; i < launch->buffer_count; i++)
        CG_TRY(locate(plan, work, &arguments->buffers[i], &buffers[i]));
    return CLGEMM_SUCCESS;
}

static clgemm_status add_launch(clgemm_plan *plan, const cg_task_steps *work, const cg_step *step) {
    cg_launch_buffer *buffers = calloc((size_t)step->arguments.buffer_count, sizeof *buffers);
    if (!buffers) return CG_NO_MEMORY();
    cg_launch *launch = &plan->launches[plan->launch_count++];
    clgemm_status status = cg_describe_launch(plan, work, step, buffers, launch);
    launch->buffers = buffers;
    CG_TRY(status);
    launch->values = malloc(launch->value_bytes);
    if (!launch->values) return CG_NO_MEMORY();
    memcpy(launch->values, step->values, launch->value_bytes);
    return CLGEMM_SUCCESS;
}

static const char *type_in(const cg_task *task, int slot) {
    clgemm_type type = task->operands[slot].type;
    return type ? clgemm_type_name(type) : "-";
}

typedef struct {
    cg_programs *programs;
    const cg_device *device;
    const cg_task_steps *work;
    cg_launch *launches; // one for each step
    cg_hash *keys;
} building;

static clgemm_status build_step(void *subject, int index) {
    const building *b = subject;
    const cg_task_steps *work = b->work;
    char label[sizeof(cg_disk_note){0}.kernel];
    snprintf(label, sizeof label, "%s %s,%s,%s%s",
             work->design ? work->design->recipe.entry : "pack", type_in(work->task, CLGEMM_A),
             type_in(work->task, CLGEMM_B), type_in(work->task, CLGEMM_D),
             index < work->steps->product ? " (preparation)" : "");
    cg_build_order order = {&work->steps->steps[index], work->steps, label, work->caution};
    cg_hash key = cg_program_key(b->device, order.step);
    if (b->keys) b->keys[index] = key;
    return cg_programs_kernel(b->programs, b->device, &order, key, &b->launches[index].kernel);
}

clgemm_status cg_plan_add_launches(clgemm_plan *plan, cg_programs *programs,
                                   const cg_device *device, const cg_task_steps *work,
                                   cg_hash *keys) {
    const cg_steps *steps = work->steps;
    cg_launch *launches =
        realloc(plan->launches, (size_t)(plan->launch_count + steps->count) * sizeof *launches);
    if (!launches) return CG_NO_MEMORY();
    plan->launches = launches;
    building b = {programs, device, work, launches + plan->launch_count, keys};
    for (int i = 0; i < steps->count; i++) CG_TRY(add_launch(plan, work, &steps->steps[i]));
    // The steps after the product share its program, so only those before it gain from a thread.
    int threads = (int)cg_min(plan->threads, steps->product + 1);
    return cg_in_parallel(threads, steps->count, build_step, &b, NULL);
}

size_t clgemm_plan_workspace_size(const clgemm_plan *plan) {
    return plan ? plan->workspace_bytes : 0;
}
const char *clgemm_plan_recipe(const clgemm_plan *plan) {
    return plan ? cg_text_string(&plan->recipe) : NULL;
}
const char *clgemm_plan_fallback(const clgemm_plan *plan) {
    return plan ? plan->fallback.data : NULL;
}

int clgemm_plan_launch_count(const clgemm_plan *plan) {
    size_t count = 0;
    for (int i = 0; plan && i < plan->launch_count; i++) {
        const cg_launch *launch = &plan->launches[i];
        count += cg_has_later_launches(launch, 0)
                     ? (launch->groups - 1) / launch->groups_at_once + 1
                     : 1;
    }
    return (int)count;
}
