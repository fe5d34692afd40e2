// What the index tensors and a gate add to a GEMM.
#ifndef CLGEMM_OPS_GEMM_INDICES_H
#define CLGEMM_OPS_GEMM_INDICES_H

#include "ops/operation.h"

static inline bool cg_gemm_has(const clgemm_problem *problem, int slot) {
    return problem->tensors[slot].type != CLGEMM_NO_TYPE;
}
// Whether each row or batch item takes one of B's matrices.
static inline bool cg_gemm_picks_matrices(const clgemm_problem *problem) {
    return cg_gemm_has(problem, CLGEMM_ROW_ENDS) || cg_gemm_has(problem, CLGEMM_B_INDEX);
}
bool cg_gemm_is_indexed(const clgemm_problem *problem);

// These take a problem whose tensors have their full rank.

// The batch dimensions, without the gate's.
static inline int cg_gemm_batch_dims(const clgemm_problem *problem) {
    return problem->tensors[CLGEMM_D].rank - 2 - (problem->epilogue.gate != 0);
}
// Where B has the matrices that are picked.
static inline int cg_gemm_matrix_dim(const clgemm_problem *problem) {
    return cg_gemm_batch_dims(problem) - 1;
}
// m, which is not D's rows if those are scattered.
static inline int64_t cg_gemm_rows(const clgemm_problem *problem) {
    const cg_tensor *rows =
        &problem->tensors[cg_gemm_has(problem, CLGEMM_D_ROWS) ? CLGEMM_D_ROWS : CLGEMM_D];
    return rows->sizes[rows->rank - 2];
}

// Whether the tensor has B's size in this dimension, where D has another.
bool cg_gemm_follows_b(const clgemm_problem *problem, int slot, int dim);
clgemm_status cg_gemm_check_indices(const clgemm_problem *problem);
// Completes a contraction that was lowered without the groups, the gate and the lookups.
void cg_gemm_add_indices(const clgemm_problem *normal, cg_contraction *contraction);

#endif
