// What is to be computed, as the caller described it.
#ifndef CLGEMM_OPS_PROBLEM_H
#define CLGEMM_OPS_PROBLEM_H

#include "base/text.h"
#include "ir/complex_scalars.h"
#include "ir/contraction.h"

enum { CG_ALL_MATH = 2 * CLGEMM_MATH_ATOMIC - 1, CG_ATTRIBUTE_BYTES = 128 };

typedef struct {
    int64_t sizes[CLGEMM_MAX_RANK], strides[CLGEMM_MAX_RANK], block[CLGEMM_MAX_RANK];
    clgemm_type type;
    int rank;
    int block_rank; // 0 where the block follows from the sizes
    int alignment;  // in bytes
    bool packed;
    bool has_any_length; // in a plan for ranges: its lines change in length from call to call
} cg_tensor;

struct clgemm_problem {
    clgemm_operation operation;
    unsigned math;
    // The operation's own settings, which only its folder reads. They start as zeros, and are
    // compared and hashed as bytes.
    unsigned char attributes[CG_ATTRIBUTE_BYTES];
    cg_epilogue epilogue;
    double alpha_imag, beta_imag;
    cg_tensor tensors[CG_TENSOR_SLOTS];
};

extern const cg_name cg_math_names[], cg_rounding_names[];

void cg_problem_init(clgemm_problem *problem, clgemm_operation operation);
// Checks a problem, and gives it in normal form: every tensor has the rank of D, every block is
// spelled out, and a dimension of size 1 has stride 0.
clgemm_status cg_problem_resolve(const clgemm_problem *problem, clgemm_problem *normal);
void cg_problem_print(const clgemm_problem *normal, cg_text *text);
bool cg_problem_equal(const clgemm_problem *a, const clgemm_problem *b);

static inline cg_scalars cg_scalars_of(const clgemm_problem *problem) {
    return (cg_scalars){problem->epilogue.alpha, problem->epilogue.beta, problem->alpha_imag,
                        problem->beta_imag};
}

static inline cg_tensor cg_no_tensor(void) {
    return (cg_tensor){.alignment = CG_DEFAULT_ALIGNMENT};
}
bool cg_same_values(const int64_t *a, const int64_t *b, int count);
// The elements from the first to the last, gaps included; CG_HUGE if that is too many.
int64_t cg_tensor_extent(const cg_tensor *tensor);
// The bytes of that extent.
int64_t cg_tensor_bytes(const cg_tensor *tensor);
// Sets dense strides. `order` lists the dimensions, slowest first; NULL is their own order.
void cg_tensor_make_dense(cg_tensor *tensor, const int *order);
// Lists the dimensions by their strides, slowest first.
void cg_tensor_order(const cg_tensor *tensor, int *order);
// The elements in the packed form of input A or B, in which k is adjacent and each line is padded.
int64_t cg_packed_elements(const cg_tensor *tensor, int input);

#endif
