#include "ops/gemm/indices.h"

#include "ops/checks.h"

#include <inttypes.h>
#include <string.h>

bool cg_gemm_is_indexed(const clgemm_problem *problem) {
    for (int slot = CLGEMM_ROW_ENDS; slot <= CLGEMM_K_ORDER; slot++)
        if (cg_gemm_has(problem, slot)) return true;
    return false;
}

bool cg_gemm_follows_b(const clgemm_problem *problem, int slot, int dim) {
    if (cg_owner_of(slot) != CLGEMM_B && slot != CLGEMM_BIAS) return false;
    return (problem->epilogue.gate && dim == cg_gemm_batch_dims(problem)) ||
           (cg_gemm_picks_matrices(problem) && dim == cg_gemm_matrix_dim(problem));
}

// ---- Validation

static clgemm_status check_vector(const clgemm_problem *problem, int slot, int along,
                                  int64_t length, const char *reason) {
    for (int d = 0; cg_gemm_has(problem, slot) && d < problem->tensors[slot].rank; d++)
        CG_TRY(cg_check_size(problem, slot, d, d == along ? length : 1,
                             d == along ? reason : "it is a vector, so that"));
    return CLGEMM_SUCCESS;
}

static clgemm_status check_gate(const clgemm_problem *problem) {
    int dim = cg_gemm_batch_dims(problem);
    if (dim < 0) return CG_INVALID("with a gate, b is (2, k, n), but it has rank 2");
    if (cg_gemm_has(problem, CLGEMM_C))
        return CG_INVALID("a gated product takes no c; add it with a post-op");
    CG_TRY(cg_check_size(problem, CLGEMM_B, dim, 2,
                         "the gate and the up projection lie there, so it"));
    return cg_check_size(problem, CLGEMM_D, dim, 1, "a gate gives one result there, so it");
}

static clgemm_status check_matrices(const clgemm_problem *problem) {
    int dim = cg_gemm_matrix_dim(problem);
    bool is_grouped = cg_gemm_has(problem, CLGEMM_ROW_ENDS);
    if (is_grouped && cg_gemm_has(problem, CLGEMM_B_INDEX))
        return CG_INVALID("row_ends and b_index both pick matrices of b; give one of them");
    if (dim < 0)
        return CG_INVALID("b has no dimension for its matrices, which %s needs",
                          is_grouped ? "row_ends" : "b_index");
    int64_t matrices = problem->tensors[CLGEMM_B].sizes[dim];
    if (matrices == 0) return CG_INVALID("b has no matrices to pick from");
    for (int d = 0; d <= dim; d++) {
        if (d < dim)
            CG_TRY(cg_check_size(problem, CLGEMM_B, d, 1, "b is one list of matrices, so it"));
        if (is_grouped)
            CG_TRY(cg_check_size(problem, CLGEMM_D, d, 1, "a grouped product has no batch, so it"));
    }
    if (is_grouped)
        return check_vector(problem, CLGEMM_ROW_ENDS, dim, matrices, "the count of b's matrices");
    for (int d = dim + 1; d < problem->tensors[CLGEMM_D].rank; d++)
        CG_TRY(
            cg_check_size(problem, CLGEMM_B_INDEX, d, 1, "it has only batch dimensions, so that"));
    return cg_check_broadcast(problem, CLGEMM_B_INDEX, dim + 1);
}

// Tiles may start at any row, and indices may lead to any. So no scale can serve a block of rows.
static clgemm_status check_quantiser(const clgemm_problem *problem, int slot) {
    const cg_tensor *tensor = &problem->tensors[slot];
    const cg_tensor *owner = &problem->tensors[cg_owner_of(slot)];
    int row = tensor->rank - 2;
    if (cg_owner_of(slot) != CLGEMM_B && tensor->sizes[row] > 1 &&
        tensor->sizes[row] != owner->sizes[row])
        return CG_INVALID("%s has %" PRId64 " values for %" PRId64
                          " rows, but with indices it needs one for each row, or one for all",
                          cg_slot_name(slot), tensor->sizes[row], owner->sizes[row]);
    if (cg_owner_of(slot) == CLGEMM_A && cg_gemm_has(problem, CLGEMM_K_ORDER) &&
        tensor->sizes[row + 1] > 1)
        return CG_INVALID("%s changes along k, which k_order does not allow", cg_slot_name(slot));
    return CLGEMM_SUCCESS;
}

static clgemm_status check_rows(const clgemm_problem *problem) {
    const cg_tensor *a = &problem->tensors[CLGEMM_A];
    int row = a->rank - 2;
    int64_t m = cg_gemm_rows(problem);
    CG_TRY(check_vector(problem, CLGEMM_D_ROWS, row, m, "m"));
    CG_TRY(check_vector(problem, CLGEMM_A_ROWS, row, m, "m, the rows of the product,"));
    CG_TRY(check_vector(problem, CLGEMM_K_ORDER, row + 1, a->sizes[row + 1], "k"));
    if (cg_gemm_has(problem, CLGEMM_A_ROWS) && a->sizes[row] == 0 && m > 0)
        return CG_INVALID("a has no rows for a_rows to pick from");
    if (cg_gemm_has(problem, CLGEMM_K_ORDER) && cg_block_of(a->type))
        return CG_INVALID("a has a block format, which k_order cannot reorder");
    return CLGEMM_SUCCESS;
}

clgemm_status cg_gemm_check_indices(const clgemm_problem *problem) {
    bool is_indexed = cg_gemm_is_indexed(problem);
    if (!is_indexed && !problem->epilogue.gate) return CLGEMM_SUCCESS;
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        clgemm_type type = problem->tensors[slot].type;
        if (type && cg_is_index(slot) && type != CLGEMM_S32)
            return CG_INVALID("%s has type %s, but indices are s32", cg_slot_name(slot),
                              clgemm_type_name(type));
        if (type && cg_is_sums(slot))
            return CG_INVALID("a product with indices or a gate has no %s", cg_slot_name(slot));
        if (type && is_indexed && cg_is_quantiser(slot)) CG_TRY(check_quantiser(problem, slot));
    }
    if (problem->epilogue.gate) CG_TRY(check_gate(problem));
    if (cg_gemm_picks_matrices(problem)) CG_TRY(check_matrices(problem));
    return check_rows(problem);
}

// ---- Lowering

// The tensor behind an operand, which for a min is not that of its slot.
static const cg_tensor *tensor_of(const clgemm_problem *normal, const cg_operand *operand) {
    return &normal->tensors[cg_slot_of(operand->role)];
}

// Makes one of the tensors' dimensions the first of the batch.
static void add_batch_dim(const clgemm_problem *normal, int dim, cg_contraction *contraction) {
    cg_axis *batch = &contraction->axes[CG_BATCH];
    size_t moved = batch->length > 1 ? (size_t)batch->dims * sizeof(int64_t) : 0;
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        cg_operand *operand = &contraction->operands[slot];
        if (!operand->type) continue;
        memmove(operand->stride[CG_BATCH] + 1, operand->stride[CG_BATCH], moved);
        operand->stride[CG_BATCH][0] = tensor_of(normal, operand)->strides[dim];
    }
    memmove(batch->size + 1, batch->size, moved);
    batch->dims = moved ? batch->dims + 1 : 1;
    batch->size[0] = normal->tensors[CLGEMM_B].sizes[dim];
    batch->length *= batch->size[0];
}

static void set_index(cg_contraction *contraction, int index, int axis, int64_t limit) {
    contraction->operands[index].lookup[axis] = (unsigned char)index;
    contraction->operands[index].limit = limit;
}

// Reads `owner` and its followers through `index`, along an axis that is their dimension `dim`.
static void look_up(const clgemm_problem *normal, int index, int owner, int axis, int dim,
                    cg_contraction *contraction) {
    if (!cg_has(contraction, index)) return;
    set_index(contraction, index, axis, normal->tensors[owner].sizes[dim]);
    contraction->operands[index].stride[axis][0] = normal->tensors[index].strides[dim];
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        cg_operand *operand = &contraction->operands[slot];
        if (!operand->type || cg_owner_of(slot) != owner) continue;
        operand->stride[axis][0] = tensor_of(normal, operand)->strides[dim];
        if (operand->stride[axis][0]) operand->lookup[axis] = (unsigned char)index;
    }
}

static void look_up_matrices(const clgemm_problem *normal, cg_contraction *contraction) {
    int dim = cg_gemm_matrix_dim(normal);
    set_index(contraction, CLGEMM_B_INDEX, CG_BATCH, normal->tensors[CLGEMM_B].sizes[dim]);
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        cg_operand *operand = &contraction->operands[slot];
        if (!operand->type || !cg_gemm_follows_b(normal, slot, dim)) continue;
        operand->extent = cg_tensor_extent(tensor_of(normal, operand));
        operand->matrix_stride = tensor_of(normal, operand)->strides[dim];
        if (operand->matrix_stride) operand->lookup[CG_BATCH] = CLGEMM_B_INDEX;
    }
}

void cg_gemm_add_indices(const clgemm_problem *normal, cg_contraction *contraction) {
    int row = normal->tensors[CLGEMM_D].rank - 2;
    contraction->can_add_atomically = false;
    if (cg_has(contraction, CLGEMM_B_INDEX)) look_up_matrices(normal, contraction);
    if (cg_has(contraction, CLGEMM_ROW_ENDS)) {
        add_batch_dim(normal, cg_gemm_matrix_dim(normal), contraction);
        set_index(contraction, CLGEMM_ROW_ENDS, CG_M, cg_gemm_rows(normal));
    }
    if (normal->epilogue.gate) add_batch_dim(normal, cg_gemm_batch_dims(normal), contraction);
    look_up(normal, CLGEMM_A_ROWS, CLGEMM_A, CG_M, row, contraction);
    look_up(normal, CLGEMM_D_ROWS, CLGEMM_D, CG_M, row, contraction);
    look_up(normal, CLGEMM_K_ORDER, CLGEMM_A, CG_K, row + 1, contraction);
}
