#include "runtime/one_call.h"

#include "ops/problem.h"
#include "runtime/enqueue.h"

// Every tensor, and the workspace, the parts of alpha and beta, and the seed.
enum { MAX_ARGS = CG_TENSOR_SLOTS + 6 };

int64_t cg_argument_alignment(const clgemm_context *context, const clgemm_arg *arg, bool is_used) {
    if (arg->memory == CLGEMM_MEMORY_SVM) {
        uint64_t address = (uintptr_t)arg->value.pointer + arg->offset;
        return cg_power_of_two_in((int64_t)(address & INT32_MAX), CG_DEFAULT_ALIGNMENT);
    }
    size_t alignment = 0;
    cg_address_alignment(context->device.facts.integrated == CG_YES,
                         is_used ? arg->value.buffer : NULL, arg->offset, CG_DEFAULT_ALIGNMENT,
                         &alignment);
    return (int64_t)alignment;
}

clgemm_status cg_plan_and_keep(clgemm_context *context, const clgemm_problem *problem, cg_hash key,
                               clgemm_plan **plan) {
    CG_TRY(clgemm_plan_create(context, problem, NULL, plan));
    cg_plan_cache_add(&context->plans, key, *plan);
    return CLGEMM_SUCCESS;
}

// Unused bytes are hashed too. At worst, equal problems then get separate plans.
static cg_hash hash_problem(const clgemm_problem *problem, const int64_t *alignments) {
    cg_hash hash = cg_hash_bytes((cg_hash){1, 0}, problem, offsetof(clgemm_problem, tensors));
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        if (problem->tensors[slot].type)
            hash = cg_hash_bytes(hash, &problem->tensors[slot], sizeof(cg_tensor));
    return cg_hash_bytes(hash, alignments, CG_TENSOR_SLOTS * sizeof *alignments);
}

static bool has_elements(const clgemm_problem *problem, int slot) {
    return problem->tensors[slot].type && cg_tensor_extent(&problem->tensors[slot]) > 0;
}

// Leaves 0 for a tensor that the problem lacks.
static void find_alignments(const clgemm_context *context, const clgemm_problem *problem,
                            const clgemm_arg *args, size_t arg_count, int64_t *alignments) {
    cg_scalars scalars = cg_scalars_of(problem);
    for (size_t i = 0; i < arg_count; i++) {
        if (args[i].role == CLGEMM_BETA) scalars.beta = args[i].value.scalar;
        if (args[i].role == CLGEMM_BETA_IMAG) scalars.beta_imag = args[i].value.scalar;
    }
    bool writes = false;
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) {
        alignments[slot] = problem->tensors[slot].type ? CG_DEFAULT_ALIGNMENT : 0;
        writes |= cg_is_output(slot) && has_elements(problem, slot);
    }
    for (size_t i = 0; i < arg_count; i++) {
        int slot = cg_slot_of(args[i].role);
        if (slot < 0 || !alignments[slot] || !cg_binds_memory(&args[i])) continue;
        bool is_used =
            writes && has_elements(problem, slot) && (slot != CLGEMM_C || cg_has_beta(scalars));
        alignments[slot] = cg_argument_alignment(context, &args[i], is_used);
    }
}

clgemm_status clgemm_run(clgemm_context *context, cl_command_queue queue,
                         const clgemm_problem *problem, const clgemm_arg *args, size_t arg_count,
                         cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    CG_REQUIRE(context);
    CG_REQUIRE(problem);
    if (arg_count) CG_REQUIRE(args);
    if (arg_count > MAX_ARGS)
        return CG_INVALID("there are %zu arguments, but only %d roles", arg_count, MAX_ARGS);
    int64_t alignments[CG_TENSOR_SLOTS];
    find_alignments(context, problem, args, arg_count, alignments);
    cg_hash hash = hash_problem(problem, alignments);
    clgemm_plan *plan = cg_plan_cache_find(&context->plans, hash);
    if (!plan) {
        clgemm_problem aligned = *problem;
        for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
            aligned.tensors[slot].alignment = (int)alignments[slot];
        CG_TRY(cg_plan_and_keep(context, &aligned, hash, &plan));
    }
    clgemm_arg all[MAX_ARGS + 1];
    bool has_workspace = false;
    for (size_t i = 0; i < arg_count; i++) {
        all[i] = args[i];
        if (args[i].role == CLGEMM_WORKSPACE) has_workspace = cg_binds_memory(&args[i]);
    }
    clgemm_status status =
        has_workspace
            ? clgemm_plan_enqueue(plan, queue, args, arg_count, wait_count, wait_list, event)
            : cg_enqueue_with_workspace(&context->workspaces, plan, queue, all, arg_count,
                                        wait_count, wait_list, event);
    clgemm_plan_destroy(plan);
    return status;
}
