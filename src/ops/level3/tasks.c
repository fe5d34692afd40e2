// Scaled copies and solves, as ir/triangles.h describes them.
#include "ops/level3/tasks.h"

#include <string.h>

// A dimension of size 1 broadcasts.
static cg_operand operand_of(const cg_matrix *matrix, clgemm_type type) {
    cg_operand operand = {.type = type,
                          .role = matrix->role,
                          .alignment = (int)cg_bytes_of(type, 1),
                          .base = cg_bytes_of(type, matrix->origin),
                          .extent = cg_matrix_extent(matrix),
                          .block = {1, 1, 1, 1}};
    memcpy(operand.stride[CG_BATCH], matrix->batch_stride, sizeof matrix->batch_stride);
    operand.stride[CG_M][0] = matrix->stride[CG_ROWS];
    operand.stride[CG_N][0] = matrix->stride[CG_COLS];
    return operand;
}

static void set_axes(const cg_matrix *d, cg_contraction *work) {
    cg_axis *batch = &work->axes[CG_BATCH];
    *batch = (cg_axis){.dims = CG_AXIS_DIMS, .length = 1};
    for (int i = 0; i < CG_AXIS_DIMS; i++) batch->length *= batch->size[i] = d->batch_size[i];
    work->axes[CG_M] = (cg_axis){1, {d->size[CG_ROWS]}, d->size[CG_ROWS]};
    work->axes[CG_N] = (cg_axis){1, {d->size[CG_COLS]}, d->size[CG_COLS]};
    work->axes[CG_K] = (cg_axis){1, {1}, 1};
}

static clgemm_status add_task(const cg_lowering *lowering, cg_task_kind kind,
                              const cg_update *update) {
    const cg_matrix *a = &update->a;
    const cg_matrix *d = &update->d;
    if (cg_matrix_elements(d) == 0) return CLGEMM_SUCCESS;
    cg_contraction *work = cg_tasks_memory(lowering->tasks, sizeof *work);
    if (!work) return CG_NO_MEMORY();
    memset(work, 0, sizeof *work);
    set_axes(d, work);
    work->operands[CLGEMM_A] = operand_of(a, lowering->type);
    work->operands[CLGEMM_D] = operand_of(d, lowering->type);
    if (cg_adds_c(update)) work->operands[CLGEMM_C] = operand_of(&update->c, lowering->type);
    cg_task task = cg_task_of(kind, work);
    task.alpha = update->alpha;
    task.beta = update->beta;
    task.triangles = (cg_triangles){.structure = a->structure,
                                    .stored = a->stored,
                                    .shift = a->shift,
                                    .conjugates = a->is_conjugated,
                                    .written = update->written,
                                    .has_real_diagonal = update->has_real_diagonal,
                                    .turned_at = d->is_expanded ? d->stride[CG_ROWS] / 2 : 0};
    return cg_tasks_add(lowering->tasks, task);
}

// The kernel is fastest where D lies along its rows.
clgemm_status cg_add_scaled_copy(const cg_lowering *lowering, const cg_update *update) {
    const cg_matrix *d = &update->d;
    bool is_by_column =
        d->is_expanded ? lowering->adjacent == CG_ROWS : cg_fastest_dim(d) == CG_ROWS;
    if (!is_by_column) return add_task(lowering, CG_TASK_SCALED_COPY, update);
    cg_update transposed = *update;
    transposed.a = cg_transposed(update->a);
    transposed.c = cg_transposed(update->c);
    transposed.d = cg_transposed(update->d);
    transposed.written = (cg_half)-update->written;
    return add_task(lowering, CG_TASK_SCALED_COPY, &transposed);
}

clgemm_status cg_add_solve(const cg_lowering *lowering, const cg_matrix *triangle,
                           const cg_matrix *x) {
    const cg_update solve = {
        .a = *triangle, .c = *x, .d = *x, .alpha = {CG_OWN_IF_ALPHA, 1}, .beta = cg_own_scalar(1)};
    return add_task(lowering, CG_TASK_SOLVE, &solve);
}
