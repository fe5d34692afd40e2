// The names and small facts that the rest of this folder shares.
#include "ops/problem.h"

#include <string.h>

const cg_name cg_slot_names[] = {
    {"a", 0},       {"b", 1},       {"c", 2},       {"d", 3},       {"bias", 4},    {"a_scale", 5},
    {"a_zero", 6},  {"b_scale", 7}, {"b_zero", 8},  {"d_scale", 9}, {"d_zero", 10}, {"a_sums", 11},
    {"b_sums", 12}, {"post0", 13},  {"post1", 14},  {"post2", 15},  {"post3", 16},  {"post4", 17},
    {"post5", 18},  {"post6", 19},  {"post7", 20},  {"post8", 21},  {"post9", 22},  {"post10", 23},
    {"post11", 24}, {"post12", 25}, {"post13", 26}, {"post14", 27}, {"post15", 28}, {NULL, 0}};
_Static_assert(CG_COUNT(cg_slot_names) == CG_SLOTS + 1, "every slot has a name");

const cg_name cg_math_names[] = {{"strict", CLGEMM_MATH_STRICT}, {"tf32", CLGEMM_MATH_TF32},
                                 {"bf16", CLGEMM_MATH_BF16},     {"f16", CLGEMM_MATH_F16},
                                 {"tf32x3", CLGEMM_MATH_TF32X3}, {"relaxed", CLGEMM_MATH_RELAXED},
                                 {"atomic", CLGEMM_MATH_ATOMIC}, {NULL, 0}};

const cg_name cg_pass_names[] = {{"forward", CLGEMM_CONV_FORWARD},
                                 {"data", CLGEMM_CONV_DATA},
                                 {"weights", CLGEMM_CONV_WEIGHTS},
                                 {NULL, 0}};

const cg_name cg_rounding_names[] = {
    {"nearest", CLGEMM_ROUND_NEAREST}, {"stochastic", CLGEMM_ROUND_STOCHASTIC}, {NULL, 0}};

void cg_problem_init(clgemm_problem *problem, clgemm_operation operation) {
    memset(problem, 0, sizeof *problem);
    problem->operation = operation;
    problem->epilogue.alpha = 1;
    for (int slot = 0; slot < CG_SLOTS; slot++)
        problem->tensors[slot].alignment = CG_DEFAULT_ALIGNMENT;
}

static bool same_values(const int64_t *a, const int64_t *b, int count) {
    return count == 0 || memcmp(a, b, (size_t)count * sizeof *a) == 0;
}

static bool same_tensor(const cg_tensor *a, const cg_tensor *b) {
    if (a->type != b->type || a->type == CLGEMM_NO_TYPE) return a->type == b->type;
    return a->rank == b->rank && a->block_rank == b->block_rank && a->packed == b->packed &&
           a->alignment == b->alignment && same_values(a->sizes, b->sizes, a->rank) &&
           same_values(a->strides, b->strides, a->rank) &&
           same_values(a->block, b->block, a->block_rank);
}

static bool same_geometry(const cg_geometry *a, const cg_geometry *b) {
    return a->dims == b->dims && a->groups == b->groups &&
           same_values(a->stride, b->stride, a->dims) &&
           same_values(a->dilation, b->dilation, a->dims) &&
           same_values(a->pad_begin, b->pad_begin, a->dims) &&
           same_values(a->pad_end, b->pad_end, a->dims);
}

static bool same_epilogue(const cg_epilogue *a, const cg_epilogue *b) {
    if (a->alpha != b->alpha || a->beta != b->beta || a->seed != b->seed ||
        a->rounding != b->rounding || a->post_count != b->post_count)
        return false;
    for (int i = 0; i < a->post_count; i++)
        if (a->post[i].op != b->post[i].op || a->post[i].p != b->post[i].p ||
            a->post[i].q != b->post[i].q)
            return false;
    return true;
}

bool cg_problem_equal(const clgemm_problem *a, const clgemm_problem *b) {
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (!same_tensor(&a->tensors[slot], &b->tensors[slot])) return false;
    return a->operation == b->operation && a->math == b->math &&
           same_geometry(&a->geometry, &b->geometry) && same_epilogue(&a->epilogue, &b->epilogue);
}

int cg_slot_of(int role) {
    if (role >= 0 && role < CG_POST_SLOT) return role;
    if (role < CLGEMM_POST_OPERAND || role >= CLGEMM_POST_OPERAND + CLGEMM_MAX_POST_OPS) return -1;
    return CG_POST_SLOT + role - CLGEMM_POST_OPERAND;
}

int cg_role_of(int slot) {
    return slot < CG_POST_SLOT ? slot : CLGEMM_POST_OPERAND + slot - CG_POST_SLOT;
}

const char *clgemm_role_name(clgemm_role role) {
    static const cg_name others[] = {{"workspace", CLGEMM_WORKSPACE},
                                     {"alpha", CLGEMM_ALPHA},
                                     {"beta", CLGEMM_BETA},
                                     {"seed", CLGEMM_SEED},
                                     {NULL, 0}};
    int slot = cg_slot_of((int)role);
    return slot >= 0 ? cg_slot_name(slot) : cg_name_of(others, (int)role);
}

int cg_owner_of(int slot) {
    switch (slot) {
    case CLGEMM_A:
    case CLGEMM_A_SCALE:
    case CLGEMM_A_ZERO:
    case CLGEMM_A_SUMS: return CLGEMM_A;
    case CLGEMM_B:
    case CLGEMM_B_SCALE:
    case CLGEMM_B_ZERO:
    case CLGEMM_B_SUMS: return CLGEMM_B;
    default: return CLGEMM_D;
    }
}

cg_conv_slots cg_conv_slots_of(clgemm_operation operation) {
    if (operation == CLGEMM_CONV_DATA) return (cg_conv_slots){CLGEMM_D, CLGEMM_B, CLGEMM_A};
    if (operation == CLGEMM_CONV_WEIGHTS) return (cg_conv_slots){CLGEMM_A, CLGEMM_D, CLGEMM_B};
    return (cg_conv_slots){CLGEMM_A, CLGEMM_B, CLGEMM_D};
}

int64_t cg_conv_output_size(const cg_geometry *geometry, int dim, int64_t input, int64_t filter) {
    int64_t padded = input + geometry->pad_begin[dim] + geometry->pad_end[dim];
    int64_t reach = (filter - 1) * geometry->dilation[dim] + 1;
    return padded < reach ? 0 : (padded - reach) / geometry->stride[dim] + 1;
}

int64_t cg_tensor_extent(const cg_tensor *tensor) {
    int64_t extent = 1;
    for (int d = 0; d < tensor->rank; d++) {
        if (tensor->sizes[d] == 0) return 0;
        extent = cg_sum(extent, cg_product(tensor->sizes[d] - 1, tensor->strides[d]));
    }
    return extent;
}

void cg_tensor_make_dense(cg_tensor *tensor, const int *order) {
    int64_t stride = 1;
    for (int i = tensor->rank - 1; i >= 0; i--) {
        int d = order ? order[i] : i;
        tensor->strides[d] = stride;
        stride = cg_product(stride, cg_max(tensor->sizes[d], 1));
    }
}
