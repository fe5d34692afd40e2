// Plans that only copy: they pack an input, or import it from a checkpoint.
#include "ops/lower.h"
#include "ops/operation.h"
#include "runtime/planner.h"

// The list has one copy, or none if the tensor is empty.
static clgemm_status plan_form(clgemm_context *context, const clgemm_problem *normal, cg_form *form,
                               clgemm_plan **plan, size_t *bytes) {
    cg_task_list tasks;
    CG_TRY(cg_lower(form, normal, &tasks));
    clgemm_status status = cg_plan_copy(context, normal, &tasks, plan);
    const cg_operand *to = tasks.count ? &tasks.items->operands[CLGEMM_D] : NULL;
    if (status == CLGEMM_SUCCESS) *bytes = to ? (size_t)cg_bytes_of(to->type, to->extent) : 0;
    cg_tasks_free(&tasks);
    return status;
}

static clgemm_status begin(const clgemm_context *context, const clgemm_problem *problem,
                           clgemm_plan *const *plan, const size_t *packed_bytes,
                           clgemm_problem *normal) {
    CG_REQUIRE(context);
    CG_REQUIRE(problem);
    CG_REQUIRE(plan);
    CG_REQUIRE(packed_bytes);
    return cg_problem_resolve(problem, normal);
}

clgemm_status clgemm_plan_create_pack(clgemm_context *context, const clgemm_problem *problem,
                                      clgemm_role role, clgemm_plan **plan, size_t *packed_bytes) {
    clgemm_problem normal;
    CG_TRY(begin(context, problem, plan, packed_bytes, &normal));
    CG_TRY(clgemm_problem_set_packed(&normal, role, true)); // refuses a role that cannot be
    normal.tensors[role].packed = false;
    return plan_form(context, &normal, cg_operation_of(&normal)->pack[role], plan, packed_bytes);
}

clgemm_status clgemm_plan_create_import(clgemm_context *context, const clgemm_problem *problem,
                                        clgemm_role role, clgemm_checkpoint checkpoint,
                                        clgemm_plan **plan, size_t *packed_bytes) {
    clgemm_problem normal;
    CG_TRY(begin(context, problem, plan, packed_bytes, &normal));
    const cg_operation *operation = cg_operation_of(&normal);
    if (!operation->prepare_import) return CG_INVALID("only a gemm's weights can be imported");
    cg_form *form = NULL;
    CG_TRY(operation->prepare_import(&normal, role, checkpoint, &form));
    return plan_form(context, &normal, form, plan, packed_bytes);
}
