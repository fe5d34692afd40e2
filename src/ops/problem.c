// The names and small facts that the rest of this folder shares.
#include "ops/problem.h"

#include <string.h>

const cg_name cg_math_names[] = {{"strict", CLGEMM_MATH_STRICT}, {"tf32", CLGEMM_MATH_TF32},
                                 {"bf16", CLGEMM_MATH_BF16},     {"f16", CLGEMM_MATH_F16},
                                 {"tf32x3", CLGEMM_MATH_TF32X3}, {"relaxed", CLGEMM_MATH_RELAXED},
                                 {"atomic", CLGEMM_MATH_ATOMIC}, {NULL, 0}};

const cg_name cg_rounding_names[] = {
    {"nearest", CLGEMM_ROUND_NEAREST}, {"stochastic", CLGEMM_ROUND_STOCHASTIC}, {NULL, 0}};

void cg_problem_init(clgemm_problem *problem, clgemm_operation operation) {
    memset(problem, 0, sizeof *problem);
    problem->operation = operation;
    problem->epilogue.alpha = 1;
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) problem->tensors[slot] = cg_no_tensor();
}

bool cg_same_values(const int64_t *a, const int64_t *b, int count) {
    return count == 0 || memcmp(a, b, (size_t)count * sizeof *a) == 0;
}

static bool same_tensor(const cg_tensor *a, const cg_tensor *b) {
    if (a->type != b->type || a->type == CLGEMM_NO_TYPE) return a->type == b->type;
    return a->rank == b->rank && a->block_rank == b->block_rank && a->packed == b->packed &&
           a->alignment == b->alignment && cg_same_values(a->sizes, b->sizes, a->rank) &&
           cg_same_values(a->strides, b->strides, a->rank) &&
           cg_same_values(a->block, b->block, a->block_rank);
}

static bool same_epilogue(const cg_epilogue *a, const cg_epilogue *b) {
    if (a->alpha != b->alpha || a->beta != b->beta || a->seed != b->seed ||
        a->rounding != b->rounding || a->gate != b->gate || a->post_count != b->post_count)
        return false;
    for (int i = 0; i < a->post_count; i++)
        if (a->post[i].op != b->post[i].op || a->post[i].p != b->post[i].p ||
            a->post[i].q != b->post[i].q)
            return false;
    return true;
}

bool cg_problem_equal(const clgemm_problem *a, const clgemm_problem *b) {
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        if (!same_tensor(&a->tensors[slot], &b->tensors[slot])) return false;
    return a->operation == b->operation && a->math == b->math && a->alpha_imag == b->alpha_imag &&
           a->beta_imag == b->beta_imag &&
           memcmp(a->attributes, b->attributes, sizeof a->attributes) == 0 &&
           same_epilogue(&a->epilogue, &b->epilogue);
}

int64_t cg_tensor_extent(const cg_tensor *tensor) {
    int64_t extent = 1;
    for (int d = 0; d < tensor->rank; d++) {
        if (tensor->sizes[d] == 0) return 0;
        extent = cg_sum(extent, cg_product(tensor->sizes[d] - 1, tensor->strides[d]));
    }
    return extent;
}

int64_t cg_tensor_bytes(const cg_tensor *tensor) {
    return cg_bytes_of(tensor->type, cg_tensor_extent(tensor));
}

void cg_tensor_make_dense(cg_tensor *tensor, const int *order) {
    int64_t stride = 1;
    for (int i = tensor->rank - 1; i >= 0; i--) {
        int d = order ? order[i] : i;
        tensor->strides[d] = stride;
        stride = cg_product(stride, cg_max(tensor->sizes[d], 1));
    }
}

void cg_tensor_order(const cg_tensor *tensor, int *order) {
    for (int d = 0; d < tensor->rank; d++) {
        int at = d;
        for (; at > 0 && tensor->strides[order[at - 1]] < tensor->strides[d]; at--)
            order[at] = order[at - 1];
        order[at] = d;
    }
}

int64_t cg_packed_elements(const cg_tensor *tensor, int input) {
    int k = tensor->rank - 1 - input;
    int64_t elements = cg_packed_pitch(tensor->type, tensor->sizes[k]);
    for (int d = 0; d < tensor->rank; d++)
        if (d != k) elements = cg_product(elements, tensor->sizes[d]);
    return elements;
}
