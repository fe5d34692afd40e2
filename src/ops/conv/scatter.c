// Dgrad as one product whose results overlap in dx, and are added to it atomically. A long stride
// then costs two launches, where the usual form has a phase for each position within the stride.
#include "ops/conv/conv.h"
#include "ops/conv/nests.h"
#include "ops/lower.h"

static clgemm_status lower_fill(const clgemm_problem *normal, cg_task_list *tasks) {
    if (cg_tensor_extent(&normal->tensors[CLGEMM_D]) == 0) return CLGEMM_SUCCESS;
    cg_contraction *fill = cg_tasks_memory(tasks, sizeof *fill);
    if (!fill) return CG_NO_MEMORY();
    cg_make_fill(normal, fill);
    return cg_tasks_add(tasks, cg_task_of(CG_TASK_CONTRACTION, fill));
}

bool cg_can_scatter(const clgemm_problem *normal) {
    return normal->operation == CLGEMM_CONV_DATA && cg_can_add_atomically(normal);
}

clgemm_status cg_lower_scatter(const clgemm_problem *normal, cg_task_list *tasks) {
    CG_TRY(lower_fill(normal, tasks));
    clgemm_problem product = *normal; // the fill has dealt with these two
    product.tensors[CLGEMM_C].type = product.tensors[CLGEMM_BIAS].type = CLGEMM_NO_TYPE;
    cg_nest nest = cg_scatter_nest(normal);
    return cg_lower_nest(&product, &nest, tasks);
}

bool cg_can_scatter_to_temporary(const clgemm_problem *normal) {
    return normal->operation == CLGEMM_CONV_DATA && (normal->math & CLGEMM_MATH_ATOMIC) &&
           !cg_needs_more_than_f32(normal) && !cg_can_scatter(normal);
}

// A dense f32 tensor, with its dimensions in the order of D's.
static cg_tensor accumulators_for(const cg_tensor *d) {
    int order[CLGEMM_MAX_RANK];
    cg_tensor accumulators = *d;
    accumulators.type = CLGEMM_F32;
    accumulators.alignment = CG_DEFAULT_ALIGNMENT;
    cg_tensor_order(d, order);
    cg_tensor_make_dense(&accumulators, order);
    return accumulators;
}

// Leaves alpha * product + beta * C + bias in the temporary.
static clgemm_status accumulate(const clgemm_problem *normal, const cg_tensor *accumulators,
                                int role, cg_task_list *tasks) {
    clgemm_problem problem = *normal;
    problem.epilogue =
        (cg_epilogue){.alpha = normal->epilogue.alpha, .beta = normal->epilogue.beta};
    problem.tensors[CLGEMM_D] = *accumulators;
    problem.tensors[CLGEMM_D_SCALE] = problem.tensors[CLGEMM_D_ZERO] = cg_no_tensor();
    for (int slot = CG_POST_SLOT; slot < CG_SLOTS; slot++) problem.tensors[slot] = cg_no_tensor();
    const cg_location d = {CLGEMM_D, role, 0};
    const cg_subproblem part = {&problem, cg_lower_scatter, &d, 1, .has_own_scalars = false};
    return cg_lower_subproblem(&part, tasks);
}

// A fill that takes the temporary as its bias applies the post-ops to it, and rounds it to D's
// type.
static clgemm_status finish(const clgemm_problem *normal, const cg_tensor *accumulators, int role,
                            cg_task_list *tasks) {
    clgemm_problem problem = *normal;
    problem.epilogue.alpha = 1;
    problem.epilogue.beta = 0;
    problem.tensors[CLGEMM_C] = cg_no_tensor();
    problem.tensors[CLGEMM_BIAS] = *accumulators;
    const cg_location bias = {CLGEMM_BIAS, role, 0};
    const cg_subproblem part = {&problem, lower_fill, &bias, 1, .has_own_scalars = true};
    return cg_lower_subproblem(&part, tasks);
}

clgemm_status cg_lower_scatter_to_temporary(const clgemm_problem *normal, cg_task_list *tasks) {
    const cg_tensor accumulators = accumulators_for(&normal->tensors[CLGEMM_D]);
    int role = 0;
    CG_TRY(cg_add_temporary(tasks, "dx in f32", cg_tensor_bytes(&accumulators), &role));
    CG_TRY(accumulate(normal, &accumulators, role, tasks));
    return finish(normal, &accumulators, role, tasks);
}
