#include "ir/roles.h"

#include "base/integers.h"

const cg_role_info cg_roles[] = {
    {"a", CLGEMM_A, CLGEMM_A, false},
    {"b", CLGEMM_B, CLGEMM_B, false},
    {"c", CLGEMM_C, CLGEMM_D, false},
    {"d", CLGEMM_D, CLGEMM_D, true},
    {"bias", CLGEMM_BIAS, CLGEMM_D, false},
    {"a_scale", CLGEMM_A_SCALE, CLGEMM_A, false},
    {"a_zero", CLGEMM_A_ZERO, CLGEMM_A, false},
    {"b_scale", CLGEMM_B_SCALE, CLGEMM_B, false},
    {"b_zero", CLGEMM_B_ZERO, CLGEMM_B, false},
    {"d_scale", CLGEMM_D_SCALE, CLGEMM_D, false},
    {"d_zero", CLGEMM_D_ZERO, CLGEMM_D, false},
    {"a_sums", CLGEMM_A_SUMS, CLGEMM_A, true},
    {"b_sums", CLGEMM_B_SUMS, CLGEMM_B, true},
    {"a_min", CLGEMM_A_MIN, CLGEMM_A, false},
    {"b_min", CLGEMM_B_MIN, CLGEMM_B, false},
    {"row_ends", CLGEMM_ROW_ENDS, CLGEMM_ROW_ENDS, false},
    {"b_index", CLGEMM_B_INDEX, CLGEMM_B_INDEX, false},
    {"a_rows", CLGEMM_A_ROWS, CLGEMM_A_ROWS, false},
    {"d_rows", CLGEMM_D_ROWS, CLGEMM_D_ROWS, false},
    {"k_order", CLGEMM_K_ORDER, CLGEMM_K_ORDER, false},
    {"post0", CLGEMM_POST_OPERAND + 0, CLGEMM_D, false},
    {"post1", CLGEMM_POST_OPERAND + 1, CLGEMM_D, false},
    {"post2", CLGEMM_POST_OPERAND + 2, CLGEMM_D, false},
    {"post3", CLGEMM_POST_OPERAND + 3, CLGEMM_D, false},
    {"post4", CLGEMM_POST_OPERAND + 4, CLGEMM_D, false},
    {"post5", CLGEMM_POST_OPERAND + 5, CLGEMM_D, false},
    {"post6", CLGEMM_POST_OPERAND + 6, CLGEMM_D, false},
    {"post7", CLGEMM_POST_OPERAND + 7, CLGEMM_D, false},
    {"post8", CLGEMM_POST_OPERAND + 8, CLGEMM_D, false},
    {"post9", CLGEMM_POST_OPERAND + 9, CLGEMM_D, false},
    {"post10", CLGEMM_POST_OPERAND + 10, CLGEMM_D, false},
    {"post11", CLGEMM_POST_OPERAND + 11, CLGEMM_D, false},
    {"post12", CLGEMM_POST_OPERAND + 12, CLGEMM_D, false},
    {"post13", CLGEMM_POST_OPERAND + 13, CLGEMM_D, false},
    {"post14", CLGEMM_POST_OPERAND + 14, CLGEMM_D, false},
    {"post15", CLGEMM_POST_OPERAND + 15, CLGEMM_D, false},
    {"v", CLGEMM_V, CG_V_SLOT, false},
    {"v_scale", CLGEMM_V_SCALE, CG_V_SLOT, false},
    {"mask", CLGEMM_MASK, CG_MASK_SLOT, false},
    {"sinks", CLGEMM_SINKS, CG_SINKS_SLOT, false},
    {"lengths", CLGEMM_LENGTHS, CG_LENGTHS_SLOT, false},
    {"pages", CLGEMM_PAGES, CG_PAGES_SLOT, false},
    {"log_sum_exp", CLGEMM_LOG_SUM_EXP, CG_LOG_SUM_EXP_SLOT, true},
    {"a_source", CLGEMM_A, CLGEMM_A, false},
    {"b_source", CLGEMM_B, CLGEMM_B, false},
    {"a_source_scale", CLGEMM_A_SCALE, CLGEMM_A, false},
    {"b_source_scale", CLGEMM_B_SCALE, CLGEMM_B, false},
    {"a_source_zero", CLGEMM_A_ZERO, CLGEMM_A, false},
    {"b_source_zero", CLGEMM_B_ZERO, CLGEMM_B, false},
    {"a_total", CLGEMM_WORKSPACE, CLGEMM_A, false},
    {"b_total", CLGEMM_WORKSPACE, CLGEMM_B, false},
};
_Static_assert(CG_COUNT(cg_roles) == CG_KERNEL_SLOTS, "each slot has a row");

int cg_slot_of(int role) {
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        if (cg_roles[slot].role == role) return slot;
    return -1;
}
