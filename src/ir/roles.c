#include "ir/roles.h"

#include "base/words.h"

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

const char *clgemm_role_name(clgemm_role role) {
    static const cg_name others[] = {{"workspace", CLGEMM_WORKSPACE},
                                     {"alpha", CLGEMM_ALPHA},
                                     {"beta", CLGEMM_BETA},
                                     {"seed", CLGEMM_SEED},
                                     {NULL, 0}};
    int slot = cg_slot_of((int)role);
    return slot >= 0 ? cg_slot_name(slot) : cg_name_of(others, (int)role);
}
