// A product is one contraction.
#include "ops/gemm/gemm.h"
#include "ops/gemm/indices.h"
#include "ops/nest.h"

#include <string.h>

static void nest_gemm(const clgemm_problem *problem, cg_nest *nest) {
    const cg_tensor *d = &problem->tensors[CLGEMM_D];
    cg_move row = cg_along(d->rank - 2, 1);
    cg_move col = cg_along(d->rank - 1, 1);
    for (int i = 0; i < d->rank - 2; i++)
        cg_nest_add_loop(nest, CG_BATCH, d->sizes[i], cg_along(i, 1), cg_along(i, 1),
                         cg_along(i, 1));
    cg_nest_add_loop(nest, CG_M, cg_gemm_rows(problem), row, cg_stays(), row);
    cg_nest_add_loop(nest, CG_N, d->sizes[col.dim], cg_stays(), col, col);
    cg_nest_add_loop(nest, CG_K, problem->tensors[CLGEMM_A].sizes[col.dim], col, row, cg_stays());
}

// With fewer rows than this, a product wastes much of each tile, and reads B for little work.
enum { FEW_ROWS = 64 };

// Whether dimension `dim` of the batch could run along `axis` instead, because the input that lacks
// that axis is the same throughout. `follows` says if it would simply continue the axis.
static bool can_fold(const cg_contraction *contraction, int dim, int axis, bool *follows) {
    const cg_axis *along = &contraction->axes[axis];
    int last = along->dims - 1;
    int shared = axis == CG_M ? CLGEMM_B : CLGEMM_A;
    *follows = true;
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        const cg_operand *operand = &contraction->operands[slot];
        int64_t stride = operand->stride[CG_BATCH][dim];
        if (!operand->type) continue;
        if ((cg_owner_of(slot) == shared && stride != 0) || operand->block[axis] > 1) return false;
        *follows &= along->length == 1 || stride == operand->stride[axis][last] * along->size[last];
    }
    return along->length * contraction->axes[CG_BATCH].size[dim] <= CG_MAX_SIZE;
}

static void fold(cg_contraction *contraction, int dim, int axis, bool follows) {
    cg_axis *batch = &contraction->axes[CG_BATCH];
    cg_axis *along = &contraction->axes[axis];
    int64_t size = batch->size[dim];
    size_t later = (size_t)(batch->dims - 1 - dim) * sizeof(int64_t);
    if (!follows) along->size[along->dims++] = 1;
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        int64_t(*stride)[CG_AXIS_DIMS] = contraction->operands[slot].stride;
        if (along->size[along->dims - 1] == 1)
            stride[axis][along->dims - 1] = stride[CG_BATCH][dim];
        memmove(stride[CG_BATCH] + dim, stride[CG_BATCH] + dim + 1, later);
        stride[CG_BATCH][batch->dims - 1] = 0;
    }
    along->size[along->dims - 1] *= size;
    along->length *= size;
    memmove(batch->size + dim, batch->size + dim + 1, later);
    batch->size[--batch->dims] = 0;
    batch->length /= size;
    if (batch->dims == 0) batch->size[batch->dims++] = 1;
}

// Products that share B, such as query heads that share keys, are one taller product. That is free
// where their rows follow on in memory. Elsewhere it costs the axis a dimension, which only short
// products repay. Likewise for those that share A.
static void fold_batch(cg_contraction *contraction) {
    const cg_axis *batch = &contraction->axes[CG_BATCH];
    for (int axis = CG_M; axis <= CG_N; axis++) {
        const cg_axis *along = &contraction->axes[axis];
        for (int dim = 0; batch->length > 1 && dim < batch->dims; dim++) {
            bool follows = false;
            if (!can_fold(contraction, dim, axis, &follows)) continue;
            bool is_short = along->length < FEW_ROWS && along->dims < CG_AXIS_DIMS;
            if (is_short || (follows && axis == CG_M)) fold(contraction, dim--, axis, follows);
        }
    }
}

void cg_gemm_substitute_packed(cg_tensor *tensor, int input) {
    int k = tensor->rank - 1 - input;
    int outer = tensor->rank - 2 + input;
    int64_t pitch = cg_packed_pitch(tensor->type, tensor->sizes[k]);
    int64_t stride = cg_product(pitch, tensor->sizes[outer]);
    tensor->strides[k] = tensor->sizes[k] > 1;
    tensor->strides[outer] = tensor->sizes[outer] > 1 ? pitch : 0;
    for (int d = tensor->rank - 3; d >= 0; d--) {
        tensor->strides[d] = tensor->sizes[d] > 1 ? stride : 0;
        stride = cg_product(stride, tensor->sizes[d]);
    }
}

// The batch's loops must not step through the matrices that an index picks from.
static clgemm_status lower_indexed(const clgemm_problem *normal, cg_task_list *tasks) {
    if (cg_tensor_extent(&normal->tensors[CLGEMM_D]) == 0 || cg_gemm_rows(normal) == 0)
        return CLGEMM_SUCCESS;
    clgemm_problem unpicked = *normal;
    int dim = cg_gemm_matrix_dim(normal);
    for (int slot = 0; cg_gemm_has(normal, CLGEMM_B_INDEX) && slot < CG_SLOTS; slot++)
        if (cg_gemm_follows_b(normal, slot, dim)) unpicked.tensors[slot].strides[dim] = 0;
    cg_nest nest = {0};
    nest_gemm(&unpicked, &nest);
    CG_TRY(cg_lower_nest(&unpicked, &nest, tasks));
    cg_gemm_add_indices(normal, tasks->items[tasks->count - 1].contraction);
    return CLGEMM_SUCCESS;
}

clgemm_status cg_gemm_lower(const clgemm_problem *normal, cg_task_list *tasks) {
    clgemm_problem problem = *normal;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (problem.tensors[input].packed)
            cg_gemm_substitute_packed(&problem.tensors[input], input);
    if (cg_gemm_is_indexed(&problem) || problem.epilogue.gate)
        return lower_indexed(&problem, tasks);
    cg_nest nest = {0};
    nest_gemm(&problem, &nest);
    CG_TRY(cg_lower_nest(&problem, &nest, tasks));
    if (cg_tensor_extent(&problem.tensors[CLGEMM_D]) > 0)
        fold_batch(tasks->items[tasks->count - 1].contraction);
    return CLGEMM_SUCCESS;
}
