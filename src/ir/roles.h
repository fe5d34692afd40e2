// The tensors that a caller can bind. A role is a tensor's public number, and its slot is its row
// in the table of roles.
#ifndef CLGEMM_IR_ROLES_H
#define CLGEMM_IR_ROLES_H

#include "base/error.h"

// A contraction's operands come first: CLGEMM_A to CLGEMM_K_ORDER, whose slots equal their roles,
// and then those of the post-ops. A tensor that only another kind of task takes goes after them.
enum {
    CG_POST_SLOT = CLGEMM_K_ORDER + 1,
    CG_SLOTS = CG_POST_SLOT + CLGEMM_MAX_POST_OPS, // of a contraction
    CG_V_SLOT = CG_SLOTS,
    CG_V_SCALE_SLOT,
    CG_MASK_SLOT,
    CG_SINKS_SLOT,
    CG_LENGTHS_SLOT,
    CG_PAGES_SLOT,
    CG_LOG_SUM_EXP_SLOT,
    CG_TENSOR_SLOTS, // of a problem
    // The rest exist only in a contraction as its kernel sees it: see ir/conversion.h.
    CG_SOURCE_SLOT = CG_TENSOR_SLOTS,
    CG_KERNEL_SLOTS = CG_SOURCE_SLOT + 8 // the rows of the table
};

typedef struct {
    const char *name;
    int role;
    int owner; // the slot of the tensor whose shape it follows, which may be its own
    bool is_output;
} cg_role_info;

extern const cg_role_info cg_roles[];

// -1 for a role that is no tensor.
int cg_slot_of(int role);
static inline int cg_role_of(int slot) { return cg_roles[slot].role; }
static inline const char *cg_slot_name(int slot) { return cg_roles[slot].name; }
static inline int cg_owner_of(int slot) { return cg_roles[slot].owner; }
static inline bool cg_is_output(int slot) { return cg_roles[slot].is_output; }

// `input` is CLGEMM_A or CLGEMM_B.
static inline int cg_scale_of(int input) { return CLGEMM_A_SCALE + 2 * input; }
static inline int cg_zero_of(int input) { return CLGEMM_A_ZERO + 2 * input; }
static inline int cg_min_of(int input) { return CLGEMM_A_MIN + input; }
static inline int cg_sums_of(int input) { return CLGEMM_A_SUMS + input; }
static inline int cg_source_of(int input) { return CG_SOURCE_SLOT + input; }
static inline int cg_source_scale_of(int input) { return CG_SOURCE_SLOT + 2 + input; }
static inline int cg_source_zero_of(int input) { return CG_SOURCE_SLOT + 4 + input; }
static inline int cg_total_of(int input) { return CG_SOURCE_SLOT + 6 + input; }

static inline bool cg_is_scale(int slot) {
    return slot == CLGEMM_A_SCALE || slot == CLGEMM_B_SCALE || slot == CLGEMM_D_SCALE ||
           slot == CG_V_SCALE_SLOT;
}
static inline bool cg_is_min(int slot) { return slot == CLGEMM_A_MIN || slot == CLGEMM_B_MIN; }
// Whether it is a scale, a zero point or a min.
static inline bool cg_is_quantiser(int slot) {
    return (slot >= CLGEMM_A_SCALE && slot <= CLGEMM_D_ZERO) || cg_is_min(slot) ||
           slot == CG_V_SCALE_SLOT;
}
// Whether it holds a GEMM's indices into another tensor.
static inline bool cg_is_index(int slot) {
    return slot >= CLGEMM_ROW_ENDS && slot <= CLGEMM_K_ORDER;
}
// Whether it is neither A, B nor D, and follows no other tensor's shape. Only the operations that
// take such a tensor know what it means.
static inline bool cg_is_special(int slot) { return slot > CLGEMM_D && cg_owner_of(slot) == slot; }
static inline bool cg_is_sums(int slot) { return slot == CLGEMM_A_SUMS || slot == CLGEMM_B_SUMS; }
static inline bool cg_is_post_operand(int slot) { return slot >= CG_POST_SLOT && slot < CG_SLOTS; }

#endif
