// Makes plans: walks down each contraction's ranking until a kernel builds and proves right.
#include "runtime/plan.h"

#include "base/process.h"
#include "emit/reach.h"
#include "runtime/context.h"
#include "runtime/known_faults.h"
#include "runtime/opencl.h"
#include "runtime/self_check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A plan's mutable parts lie beside it, so that a const plan can reach them.
typedef struct {
    clgemm_plan plan;
    cg_mutex turn;
    uint64_t token;
} plan_storage;

static clgemm_status begin_plan(const clgemm_context *context, int contractions,
                                clgemm_plan **plan) {
    const cg_device *device = &context->device;
    if (!device->context)
        return CG_FAIL(CLGEMM_UNSUPPORTED,
                       "a context made from a profile has no device to plan for");
    plan_storage *storage = calloc(1, sizeof *storage);
    if (!storage) return CG_NO_MEMORY();
    clgemm_plan *made = *plan = &storage->plan;
    atomic_init(&made->references, 1);
    cg_mutex_init(&storage->turn);
    storage->token = cg_unique_number();
    made->turn = &storage->turn;
    made->token = &storage->token;
    made->is_on_cpu = device->facts.kind == CG_KIND_CPU;
    made->reach = CG_HUGE;
    made->shares_host_memory = device->facts.integrated == CG_YES;
    made->launches = calloc((size_t)contractions * CG_MAX_STEPS + 1, sizeof *made->launches);
    if (!made->launches) return CG_NO_MEMORY();
    CG_TRY(cg_opencl(clRetainContext(device->context), "to retain the context"));
    made->context = device->context;
    CG_TRY(cg_opencl(clRetainDevice(device->id), "to retain the device"));
    made->device = device->id;
    return CLGEMM_SUCCESS;
}

static void drop_launches(clgemm_plan *plan, int kept) {
    while (plan->launch_count > kept) {
        cg_launch *launch = &plan->launches[--plan->launch_count];
        if (launch->kernel) clReleaseKernel(launch->kernel);
        free(launch->values);
    }
}

void clgemm_plan_destroy(clgemm_plan *plan) {
    if (!plan || atomic_fetch_sub(&plan->references, 1) > 1) return;
    drop_launches(plan, 0);
    if (plan->device) clReleaseDevice(plan->device);
    if (plan->context) clReleaseContext(plan->context);
    cg_mutex_destroy(plan->turn);
    cg_text_free(&plan->recipe);
    cg_text_free(&plan->fallback);
    free(plan->launches);
    free(plan);
}

static clgemm_status add_launch(clgemm_context *context, const cg_build_order *order, cg_hash key,
                                clgemm_plan *plan) {
    const cg_step *step = order->step;
    cg_launch *launch = &plan->launches[plan->launch_count++];
    *launch = (cg_launch){.global_size = step->groups * step->items,
                          .local_size = step->items,
                          .arguments = step->arguments,
                          .values = malloc((size_t)step->arguments.value_bytes)};
    if (!launch->values) return CG_NO_MEMORY();
    memcpy(launch->values, step->values, (size_t)step->arguments.value_bytes);
    return cg_programs_kernel(&context->programs, &context->device, order, key, &launch->kernel);
}

static const char *type_in(const cg_contraction *contraction, int slot) {
    return cg_has(contraction, slot) ? clgemm_type_name(contraction->operands[slot].type) : "-";
}

// Without a design, `contraction` is a copy that packs. `keys` gets those of the steps' programs.
static clgemm_status add_launches(clgemm_context *context, const cg_contraction *contraction,
                                  const cg_design *design, const cg_steps *steps,
                                  cg_caution caution, cg_hash *keys, clgemm_plan *plan) {
    for (int i = 0; i < steps->count; i++) {
        char label[sizeof(cg_disk_note){0}.kernel];
        snprintf(label, sizeof label, "%s %s,%s,%s%s", design ? design->recipe.entry : "pack",
                 type_in(contraction, CLGEMM_A), type_in(contraction, CLGEMM_B),
                 type_in(contraction, CLGEMM_D), i < steps->product ? " (preparation)" : "");
        cg_build_order order = {&steps->steps[i], steps, label, caution};
        keys[i] = cg_program_key(&context->device, order.step);
        CG_TRY(add_launch(context, &order, keys[i], plan));
    }
    return CLGEMM_SUCCESS;
}

// Adds all the launches of the suspect's contraction, or none.
static clgemm_status add_checked(cg_suspect suspect, const cg_contraction *contraction,
                                 clgemm_self_check which, clgemm_plan *plan) {
    const cg_facts *facts = &suspect.context->device.facts;
    const cg_design *design = suspect.original.design;
    if (design) CG_TRY(cg_avoid_known_faults(facts, design));
    cg_steps *steps = malloc(sizeof *steps);
    if (!steps) return CG_NO_MEMORY();
    suspect.steps = steps;
    suspect.caution.ignores_checks = which == CLGEMM_CHECK_NONE;
    int before = plan->launch_count;
    clgemm_status status = design ? cg_emit(facts, contraction, design, steps)
                                  : cg_emit_pack(facts, contraction, steps);
    if (status == CLGEMM_SUCCESS)
        status = add_launches(suspect.context, contraction, design, steps, suspect.caution,
                              suspect.keys, plan);
    if (status == CLGEMM_SUCCESS) status = cg_self_check(which, &suspect);
    if (status == CLGEMM_SUCCESS)
        plan->reach =
            cg_min(plan->reach, cg_reach(facts, contraction, design ? design->workspace.size : 0));
    else
        drop_launches(plan, before);
    cg_steps_free(steps);
    free(steps);
    return status;
}

static clgemm_status add_design(clgemm_context *context, const cg_job *job, int index,
                                const cg_design *design, cg_caution caution, clgemm_plan *plan) {
    cg_suspect suspect = {
        context, {&job->normal, &job->lowering, index, design}, .caution = caution};
    clgemm_status status = add_checked(suspect, &job->lowering.items[index],
                                       (clgemm_self_check)job->options.self_check, plan);
    if (status != CLGEMM_SUCCESS) {
        cg_error_prefix("entry %s", design->recipe.entry);
        return status;
    }
    plan->workspace_bytes = (size_t)cg_max((int64_t)plan->workspace_bytes, design->workspace.size);
    plan->adds_to_d |= design->recipe.finish == CG_FINISH_ATOMIC;
    if (index == cg_largest_contraction(&job->lowering))
        cg_recipe_print(&design->recipe, &plan->recipe);
    return CLGEMM_SUCCESS;
}

// Walks down the ranking, and then once more for the kernels that an accident may have barred.
static clgemm_status add_runner_up(clgemm_context *context, const cg_job *job, int index,
                                   const cg_selection *selection, int64_t start,
                                   clgemm_plan *plan) {
    cg_saved_error first;
    cg_error_save(&first);
    clgemm_status status = CLGEMM_BUILD_FAILED;
    for (int turn = 1; turn < 2 * selection->accepted; turn++) {
        int rank = turn % selection->accepted;
        cg_caution caution = {.insists_since = turn < selection->accepted ? 0 : start};
        status = add_design(context, job, index, &selection->choices[rank]->design, caution, plan);
        if (status == CLGEMM_SUCCESS && rank > 0 && !plan->fallback.data)
            cg_text_add(&plan->fallback, first.message);
        if (status == CLGEMM_SUCCESS || status == CLGEMM_OUT_OF_MEMORY) return status;
    }
    const cg_facts *facts = &context->device.facts;
    if (selection->accepted > 1)
        cg_error_prefix("no kernel for this problem works on %s with driver %s", facts->name,
                        facts->driver);
    return status;
}

static clgemm_status add_first_that_works(clgemm_context *context, const cg_job *job, int index,
                                          cg_selection *selection, clgemm_plan *plan) {
    CG_TRY(cg_selection_require(selection));
    int64_t start = cg_now();
    cg_caution caution = {.insists_since = job->options.allows_fallback ? 0 : start};
    clgemm_status status =
        add_design(context, job, index, &selection->choices[0]->design, caution, plan);
    if (status == CLGEMM_SUCCESS || status == CLGEMM_OUT_OF_MEMORY || !job->options.allows_fallback)
        return status;
    // Only now are the other entries worth ranking.
    cg_selection_free(selection);
    CG_TRY(cg_job_select(job, index, false, selection));
    return add_runner_up(context, job, index, selection, start, plan);
}

static cg_need *add_need(clgemm_plan *plan, int slot, int64_t bytes, int alignment) {
    cg_need *need = &plan->needs[plan->need_count++];
    *need = (cg_need){.slot = slot,
                      .bytes = (size_t)bytes,
                      .alignment = (size_t)alignment,
                      .is_written = slot == CG_WORKSPACE_SLOT || cg_is_output(slot),
                      .footprint = {.run = 8 * bytes}};
    return need;
}

static void add_tensor_need(clgemm_plan *plan, const clgemm_problem *problem, int slot) {
    const cg_tensor *tensor = &problem->tensors[slot];
    const cg_tensor *d = &problem->tensors[CLGEMM_D];
    if (!tensor->type) return;
    int64_t elements = tensor->packed ? cg_packed_elements(tensor, slot) : cg_tensor_extent(tensor);
    if (elements == 0) return;
    cg_need *need = add_need(plan, slot, cg_bytes_of(tensor->type, elements), tensor->alignment);
    need->has_nibbles = clgemm_type_bits(tensor->type) == 4;
    if (!tensor->packed) need->footprint = cg_footprint_of(tensor);
    need->may_be_d = (slot == CLGEMM_C || slot == CLGEMM_BIAS || slot >= CG_POST_SLOT) &&
                     clgemm_type_bits(tensor->type) == clgemm_type_bits(d->type) &&
                     memcmp(tensor->strides, d->strides, (size_t)d->rank * sizeof *d->strides) == 0;
}

static void describe_call(const clgemm_problem *problem, clgemm_plan *plan) {
    for (int slot = 0; plan->launch_count && slot < CG_SLOTS; slot++)
        add_tensor_need(plan, problem, slot);
    if (plan->workspace_bytes)
        add_need(plan, CG_WORKSPACE_SLOT, (int64_t)plan->workspace_bytes, CG_WORKSPACE_ALIGNMENT);
    plan->alpha = problem->epilogue.alpha;
    plan->beta = problem->epilogue.beta;
    plan->seed = problem->epilogue.seed;
    _Static_assert(CG_BINDINGS <= 32, "each slot has a bit");
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (!problem->tensors[slot].type) plan->absent |= 1U << slot;
}

static void log_plan(const cg_job *job, const clgemm_plan *plan) {
    cg_text line = {0};
    cg_text_add(&line, "clgemm: problem=\"");
    cg_problem_print(&job->normal, &line);
    cg_text_format(&line, "\" recipe=\"%s\" workspace=%zu", clgemm_plan_recipe(plan),
                   plan->workspace_bytes);
    const char *fallback = clgemm_plan_fallback(plan);
    if (fallback)
        cg_text_format(&line, " fallback=\"%.*s\"", (int)strcspn(fallback, "\n\""), fallback);
    if (!line.failed) fprintf(stderr, "%s\n", line.data);
    cg_text_free(&line);
}

static clgemm_status fill_plan(clgemm_context *context, const cg_job *job, clgemm_plan *plan) {
    for (int i = 0; i < job->lowering.count; i++) {
        cg_selection selection;
        CG_TRY(cg_job_select(job, i, true, &selection));
        clgemm_status status = add_first_that_works(context, job, i, &selection, plan);
        cg_selection_free(&selection);
        CG_TRY(status);
        plan->scalars_are_fixed |= cg_is_all_integer(&job->lowering.items[i]);
    }
    CG_TRY(cg_text_status(&plan->recipe));
    CG_TRY(cg_text_status(&plan->fallback));
    plan->workspace_limit = job->request.workspace_limit;
    describe_call(&job->normal, plan);
    if (context->verbose) log_plan(job, plan);
    return CLGEMM_SUCCESS;
}

static clgemm_status hand_over(clgemm_status status, clgemm_plan *made, clgemm_plan **plan) {
    if (status == CLGEMM_SUCCESS)
        *plan = made;
    else
        clgemm_plan_destroy(made);
    return status;
}

clgemm_status clgemm_plan_create(clgemm_context *context, const clgemm_problem *problem,
                                 const clgemm_options *options, clgemm_plan **plan) {
    CG_REQUIRE(plan);
    cg_job job;
    CG_TRY(cg_job_begin(context, problem, options, &job));
    clgemm_plan *made = NULL;
    clgemm_status status = begin_plan(context, job.lowering.count, &made);
    if (status == CLGEMM_SUCCESS) status = fill_plan(context, &job, made);
    free(job.lowering.items);
    return hand_over(status, made, plan);
}

static size_t packed_bytes_of(const cg_contraction *copy) {
    const cg_operand *to = &copy->operands[CLGEMM_D];
    return (size_t)cg_bytes_of(to->type, to->extent);
}

static void describe_packing(const clgemm_problem *normal, const cg_contraction *copy,
                             clgemm_plan *plan) {
    add_tensor_need(plan, normal, copy->operands[CLGEMM_A].role);
    if (packed_bytes_of(copy))
        add_need(plan, CLGEMM_D, (int64_t)packed_bytes_of(copy), CG_DEFAULT_ALIGNMENT);
}

clgemm_status cg_plan_of_steps(clgemm_context *context, const cg_miniature *miniature,
                               const cg_design *design, const cg_steps *steps, cg_caution caution,
                               clgemm_plan **plan) {
    const cg_contraction *contraction = &miniature->contraction;
    cg_hash keys[CG_MAX_STEPS];
    clgemm_plan *made = NULL;
    clgemm_status status = begin_plan(context, 1, &made);
    if (status == CLGEMM_SUCCESS)
        status = add_launches(context, contraction, design, steps, caution, keys, made);
    if (status == CLGEMM_SUCCESS && design) {
        made->workspace_bytes = (size_t)design->workspace.size;
        describe_call(&miniature->normal, made);
    } else if (status == CLGEMM_SUCCESS) {
        describe_packing(&miniature->normal, contraction, made);
    }
    return hand_over(status, made, plan);
}

clgemm_status clgemm_plan_create_pack(clgemm_context *context, const clgemm_problem *problem,
                                      clgemm_role role, clgemm_plan **plan, size_t *packed_bytes) {
    CG_REQUIRE(context);
    CG_REQUIRE(problem);
    CG_REQUIRE(plan);
    CG_REQUIRE(packed_bytes);
    clgemm_problem normal;
    CG_TRY(cg_problem_resolve(problem, &normal));
    CG_TRY(clgemm_problem_set_packed(&normal, role, true));
    cg_contraction copy;
    cg_lower_pack(&normal, (int)role, &copy);
    normal.tensors[role].packed = false;

    // No other kernel packs.
    cg_suspect suspect = {
        context, {&normal, NULL, (int)role, NULL}, .caution.insists_since = cg_now()};
    clgemm_plan *made = NULL;
    clgemm_status status = begin_plan(context, 1, &made);
    if (status == CLGEMM_SUCCESS && packed_bytes_of(&copy))
        status = add_checked(suspect, &copy, (clgemm_self_check)context->defaults.self_check, made);
    if (status == CLGEMM_SUCCESS) {
        describe_packing(&normal, &copy, made);
        *packed_bytes = packed_bytes_of(&copy);
    }
    return hand_over(status, made, plan);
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
int clgemm_plan_launch_count(const clgemm_plan *plan) { return plan ? plan->launch_count : 0; }
