#include "ops/lower.h"

#include "ops/operation.h"

static clgemm_status append(cg_form *form, const clgemm_problem *normal, cg_task_list *tasks) {
    int first = tasks->count;
    CG_TRY(form(normal, tasks));
    cg_tasks_set_source(tasks, first, normal, form);
    return CLGEMM_SUCCESS;
}

clgemm_status cg_lower(cg_form *form, const clgemm_problem *normal, cg_task_list *tasks) {
    *tasks = (cg_task_list){0};
    clgemm_status status = append(form, normal, tasks);
    if (status == CLGEMM_SUCCESS)
        cg_place_temporaries(tasks);
    else
        cg_tasks_free(tasks);
    return status;
}

clgemm_status cg_lower_in_pieces(const clgemm_problem *normal, const int *pieces,
                                 cg_task_list *tasks) {
    const cg_operation *operation = cg_operation_of(normal);
    bool has_pieces = operation->lower_in_pieces &&
                      cg_tensor_extent(&normal->tensors[CLGEMM_D]) > 0 &&
                      (operation->share_of_piece(normal, CLGEMM_A, pieces[CLGEMM_A]) < 1 ||
                       operation->share_of_piece(normal, CLGEMM_B, pieces[CLGEMM_B]) < 1);
    if (!has_pieces) return cg_lower(operation->lower, normal, tasks);
    *tasks = (cg_task_list){0};
    clgemm_status status = operation->lower_in_pieces(normal, pieces, tasks);
    if (status != CLGEMM_SUCCESS) cg_tasks_free(tasks);
    return status;
}

static void relocate(const cg_subproblem *part, cg_operand *operand) {
    for (int i = 0; operand->type && i < part->location_count; i++) {
        const cg_location *location = &part->locations[i];
        if (operand->role != cg_role_of(location->slot)) continue;
        operand->role = location->role;
        operand->base += location->base;
        return;
    }
}

// A tensor is aligned only as far as its base, and the start of a temporary, allow.
static void limit_alignment(const cg_location *location, cg_tensor *tensor) {
    int64_t limit = tensor->alignment;
    if (cg_is_temporary(location->role)) limit = cg_min(limit, CG_TEMPORARY_ALIGNMENT);
    tensor->alignment = cg_power_of_two_in(location->base, (int)limit);
}

clgemm_status cg_lower_subproblem(const cg_subproblem *part, cg_task_list *tasks) {
    clgemm_problem *normal = cg_tasks_memory(tasks, sizeof *normal);
    if (!normal) return CG_NO_MEMORY();
    CG_TRY(cg_problem_resolve(part->problem, normal));
    for (int i = 0; i < part->location_count; i++)
        limit_alignment(&part->locations[i], &normal->tensors[part->locations[i].slot]);
    int first = tasks->count;
    CG_TRY(append(part->form ? part->form : cg_operation_of(normal)->lower, normal, tasks));
    for (int index = first; index < tasks->count; index++) {
        cg_task *task = &tasks->items[index];
        task->has_own_scalars |= part->has_own_scalars;
        for (int i = 0; i < task->operand_count; i++) relocate(part, &task->operands[i]);
    }
    return CLGEMM_SUCCESS;
}
