// What is to be computed, as the caller described it.
#ifndef CLGEMM_OPS_PROBLEM_H
#define CLGEMM_OPS_PROBLEM_H

#include "base/integers.h"
#include "base/text.h"
#include "ir/post_ops.h"
#include "ir/types.h"

// Tensors are kept in slots: the named roles at their own values, then the post-op operands.
enum {
    CG_POST_SLOT = CLGEMM_B_SUMS + 1,
    CG_SLOTS = CG_POST_SLOT + CLGEMM_MAX_POST_OPS,
    CG_MAX_SPATIAL = 3,
    CG_DEFAULT_ALIGNMENT = 16,
    CG_ALL_MATH = 2 * CLGEMM_MATH_ATOMIC - 1,
};

// Kernels count along each axis in 32 bits, with room to step past the end.
#define CG_MAX_SIZE (((int64_t)1 << 31) - (1 << 20))

typedef struct {
    int64_t sizes[CLGEMM_MAX_RANK], strides[CLGEMM_MAX_RANK], block[CLGEMM_MAX_RANK];
    clgemm_type type;
    int rank;
    int block_rank; // 0 where the block follows from the sizes
    int alignment;  // in bytes
    bool packed;
} cg_tensor;

typedef struct {
    int dims; // 0 until it is set
    int64_t stride[CG_MAX_SPATIAL], dilation[CG_MAX_SPATIAL];
    int64_t pad_begin[CG_MAX_SPATIAL], pad_end[CG_MAX_SPATIAL];
    int64_t groups;
} cg_geometry;

// What happens to a finished sum, apart from the tensors that take part.
typedef struct {
    double alpha, beta;
    uint64_t seed;
    clgemm_rounding rounding;
    int post_count;
    cg_post_op post[CLGEMM_MAX_POST_OPS];
} cg_epilogue;

struct clgemm_problem {
    clgemm_operation operation;
    unsigned math;
    cg_geometry geometry;
    cg_epilogue epilogue;
    cg_tensor tensors[CG_SLOTS];
};

extern const cg_name cg_slot_names[], cg_math_names[], cg_pass_names[], cg_rounding_names[];

void cg_problem_init(clgemm_problem *problem, clgemm_operation operation);
// Checks a problem, and gives it in normal form: every tensor has the rank of D, every block is
// spelled out, and a dimension of size 1 has stride 0.
clgemm_status cg_problem_resolve(const clgemm_problem *problem, clgemm_problem *normal);
// `normal` is in normal form.
void cg_problem_print(const clgemm_problem *normal, cg_text *text);
bool cg_problem_equal(const clgemm_problem *a, const clgemm_problem *b);

// -1 for a role that is no tensor.
int cg_slot_of(int role);
int cg_role_of(int slot);
static inline const char *cg_slot_name(int slot) { return cg_slot_names[slot].name; }
// The tensor whose shape this one follows: A, B or D.
int cg_owner_of(int slot);
static inline int cg_scale_of(int input) { return CLGEMM_A_SCALE + 2 * input; }
static inline int cg_zero_of(int input) { return CLGEMM_A_ZERO + 2 * input; }
static inline bool cg_is_quantiser(int slot) {
    return slot >= CLGEMM_A_SCALE && slot <= CLGEMM_D_ZERO;
}
static inline int cg_sums_of(int input) { return CLGEMM_A_SUMS + input; }
static inline bool cg_is_output(int slot) {
    return slot == CLGEMM_D || slot == CLGEMM_A_SUMS || slot == CLGEMM_B_SUMS;
}

// Which of A, B and D are the input, the filter and the output of the forward convolution.
typedef struct {
    int x, w, y;
} cg_conv_slots;
cg_conv_slots cg_conv_slots_of(clgemm_operation operation);
// The output's size in one spatial dimension; less than 1 where the filter does not fit.
int64_t cg_conv_output_size(const cg_geometry *geometry, int dim, int64_t input, int64_t filter);

// The elements from the first to the last, gaps included; CG_HUGE if that is too many.
int64_t cg_tensor_extent(const cg_tensor *tensor);
// Sets dense strides. `order` lists the dimensions, slowest first; NULL is their own order.
void cg_tensor_make_dense(cg_tensor *tensor, const int *order);

#endif
