// The sizes of a miniature product.
#include "ops/shrink.h"

#include "ops/gemm/gemm.h"
#include "ops/gemm/indices.h"

// k stays a whole number of both inputs' blocks.
static int64_t grain_of_k(const clgemm_problem *problem) {
    return cg_max(cg_block_length(problem->tensors[CLGEMM_A].type),
                  cg_block_length(problem->tensors[CLGEMM_B].type));
}

enum { GROUPS = 4 }; // enough for uneven ones, and an empty one

// Indices follow what they index. The bias follows D, but has B's matrices and gate.
static void shrink_indices(const clgemm_problem *problem, cg_resizing *resizing) {
    int64_t(*sizes)[CLGEMM_MAX_RANK] = resizing->sizes;
    int row = problem->tensors[CLGEMM_D].rank - 2;
    int matrices = cg_gemm_matrix_dim(problem);
    if (cg_gemm_picks_matrices(problem)) {
        bool has_batch = problem->tensors[CLGEMM_D].sizes[matrices] > 1;
        sizes[CLGEMM_B][matrices] =
            has_batch ? sizes[CLGEMM_D][matrices]
                      : cg_min(problem->tensors[CLGEMM_B].sizes[matrices], GROUPS);
    }
    for (int d = 0; d < row; d++) {
        sizes[CLGEMM_B_INDEX][d] = sizes[CLGEMM_D][d];
        sizes[CLGEMM_ROW_ENDS][d] = sizes[CLGEMM_B][d];
        if (cg_gemm_follows_b(problem, CLGEMM_BIAS, d)) sizes[CLGEMM_D][d] = sizes[CLGEMM_B][d];
    }
    sizes[CLGEMM_A_ROWS][row] = sizes[CLGEMM_D_ROWS][row] =
        cg_resized(cg_gemm_rows(problem), resizing->axes[CG_M]);
    sizes[CLGEMM_K_ORDER][row + 1] = sizes[CLGEMM_A][row + 1];
}

void cg_gemm_shrink(clgemm_problem *problem, cg_resizing *resizing) {
    static const struct {
        int slot, row_axis, col_axis;
    } matrices[] = {{CLGEMM_A, CG_M, CG_K}, {CLGEMM_B, CG_K, CG_N}, {CLGEMM_D, CG_M, CG_N}};
    int64_t *modulus = &resizing->axes[CG_K].modulus;
    *modulus *= grain_of_k(problem) / cg_gcd(*modulus, grain_of_k(problem));
    if (cg_gemm_has(problem, CLGEMM_ROW_ENDS)) resizing->axes[CG_M].least *= GROUPS;
    for (int i = 0; i < CG_COUNT(matrices); i++) {
        const cg_tensor *tensor = &problem->tensors[matrices[i].slot];
        for (int d = 0; d < tensor->rank; d++) {
            int axis = d == tensor->rank - 1 ? matrices[i].col_axis : matrices[i].row_axis;
            resizing->sizes[matrices[i].slot][d] = cg_resized(
                tensor->sizes[d], resizing->axes[d < tensor->rank - 2 ? CG_BATCH : axis]);
        }
    }
    shrink_indices(problem, resizing);
}

// Both inputs have k adjacent, which every instruction can read.
clgemm_status cg_make_bare_gemm(const clgemm_problem *normal, const cg_resizing *resizing,
                                clgemm_problem *gemm) {
    int64_t m = cg_round_up(resizing->axes[CG_M].least, CG_WIDEST_VECTOR);
    int64_t n = cg_round_up(resizing->axes[CG_N].least, CG_WIDEST_VECTOR);
    int64_t k =
        cg_round_up(resizing->axes[CG_K].least, cg_max(CG_WIDEST_VECTOR, grain_of_k(normal)));
    const int64_t sizes[][2] = {[CLGEMM_A] = {m, k}, [CLGEMM_B] = {k, n}, [CLGEMM_D] = {m, n}};
    const int64_t by_column[] = {1, k};
    cg_problem_init(gemm, CLGEMM_GEMM);
    gemm->math = normal->math;
    for (int slot = CLGEMM_A; slot <= CLGEMM_D; slot++)
        if (slot != CLGEMM_C)
            CG_TRY(clgemm_problem_set_tensor(gemm, (clgemm_role)slot, normal->tensors[slot].type, 2,
                                             sizes[slot], slot == CLGEMM_B ? by_column : NULL));
    return CLGEMM_SUCCESS;
}
