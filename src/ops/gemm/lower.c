// A product is one contraction, and packing one of its inputs is one copy.
#include "ops/gemm/gemm.h"
#include "ops/nest.h"

static void nest_gemm(const clgemm_problem *problem, cg_nest *nest) {
    const cg_tensor *d = &problem->tensors[CLGEMM_D];
    cg_move row = cg_along(d->rank - 2, 1);
    cg_move col = cg_along(d->rank - 1, 1);
    for (int i = 0; i < d->rank - 2; i++)
        cg_nest_add_loop(nest, CG_BATCH, d->sizes[i], cg_along(i, 1), cg_along(i, 1),
                         cg_along(i, 1));
    cg_nest_add_loop(nest, CG_M, d->sizes[row.dim], row, cg_stays(), row);
    cg_nest_add_loop(nest, CG_N, d->sizes[col.dim], cg_stays(), col, col);
    cg_nest_add_loop(nest, CG_K, problem->tensors[CLGEMM_A].sizes[col.dim], col, row, cg_stays());
}

// A batch of products that share B, and whose rows follow on in memory, is one taller product.
static void fold_batch(cg_contraction *contraction) {
    cg_axis *batch = &contraction->axes[CG_BATCH];
    cg_axis *m = &contraction->axes[CG_M];
    if (batch->dims != 1 || m->dims != 1 || batch->length * m->length > CG_MAX_SIZE) return;
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        const cg_operand *operand = &contraction->operands[slot];
        if (cg_owner_of(slot) == CLGEMM_B && operand->stride[CG_BATCH][0] != 0) return;
        bool follows =
            m->length == 1 || operand->stride[CG_BATCH][0] == operand->stride[CG_M][0] * m->length;
        if (operand->type && (!follows || operand->block[CG_M] > 1)) return;
    }
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        cg_operand *operand = &contraction->operands[slot];
        if (m->length == 1) operand->stride[CG_M][0] = operand->stride[CG_BATCH][0];
        operand->stride[CG_BATCH][0] = 0;
    }
    m->length = m->size[0] = m->length * batch->length;
    batch->length = batch->size[0] = 1;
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

clgemm_status cg_gemm_lower(const clgemm_problem *normal, cg_task_list *tasks) {
    clgemm_problem problem = *normal;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (problem.tensors[input].packed)
            cg_gemm_substitute_packed(&problem.tensors[input], input);
    cg_nest nest = {0};
    nest_gemm(&problem, &nest);
    CG_TRY(cg_lower_nest(&problem, &nest, tasks));
    if (cg_tensor_extent(&problem.tensors[CLGEMM_D]) > 0)
        fold_batch(tasks->items[tasks->count - 1].contraction);
    return CLGEMM_SUCCESS;
}

static clgemm_status lower_pack(const clgemm_problem *normal, int input, cg_task_list *tasks) {
    if (cg_packed_elements(&normal->tensors[input], input) == 0) return CLGEMM_SUCCESS;
    cg_contraction *copy = cg_tasks_memory(tasks, sizeof *copy);
    if (!copy) return CG_NO_MEMORY();
    clgemm_problem pack;
    cg_problem_init(&pack, CLGEMM_GEMM);
    cg_tensor *to = &pack.tensors[CLGEMM_D];
    pack.tensors[CLGEMM_A] = *to = normal->tensors[input];
    pack.tensors[CLGEMM_A].packed = to->packed = false;
    to->alignment = CG_DEFAULT_ALIGNMENT;
    cg_gemm_substitute_packed(to, input);
    cg_nest nest = {0};
    for (int d = 0; d < to->rank; d++) {
        int matrix_axis = d == to->rank - 1 - input ? CG_K : CG_M;
        cg_nest_add_loop(&nest, d < to->rank - 2 ? CG_BATCH : matrix_axis, to->sizes[d],
                         cg_along(d, 1), cg_stays(), cg_along(d, 1));
    }
    cg_nest_to_contraction(&pack, &nest, copy);
    copy->operands[CLGEMM_A].role = input;
    copy->operands[CLGEMM_D].padded = true;
    copy->operands[CLGEMM_D].stride[CG_K][0] = 1;
    copy->operands[CLGEMM_D].extent = cg_packed_elements(to, input);
    return cg_tasks_add(tasks, cg_task_of(CG_TASK_COPY, copy));
}

clgemm_status cg_gemm_pack_a(const clgemm_problem *normal, cg_task_list *tasks) {
    return lower_pack(normal, CLGEMM_A, tasks);
}

clgemm_status cg_gemm_pack_b(const clgemm_problem *normal, cg_task_list *tasks) {
    return lower_pack(normal, CLGEMM_B, tasks);
}
