// The operation's row, and its validation.
#include "ops/gemm/gemm.h"

#include "ops/checks.h"

// A vector runs along the columns, unless it holds the sums of A's rows.
static int vector_dim(const clgemm_problem *problem, int slot) {
    return problem->tensors[CLGEMM_D].rank - (slot == CLGEMM_A_SUMS ? 2 : 1);
}

static bool takes(int slot) { return slot < CG_SLOTS && !cg_is_index(slot); }

static int block_dim(const clgemm_problem *problem, int slot) {
    return slot <= CLGEMM_B ? problem->tensors[slot].rank - 1 - slot : -1;
}

static clgemm_status check_rank(const clgemm_problem *problem, int slot) {
    int rank = problem->tensors[slot].rank;
    if (rank >= 2) return CLGEMM_SUCCESS;
    return CG_INVALID("%s has rank %d, but a matrix has at least 2", cg_slot_name(slot), rank);
}

static clgemm_status check_sizes(clgemm_problem *problem) {
    const cg_tensor *d = &problem->tensors[CLGEMM_D];
    int row = d->rank - 2;
    int col = d->rank - 1;
    CG_TRY(cg_check_size(problem, CLGEMM_A, row, d->sizes[row], "m, the rows of d,"));
    CG_TRY(cg_check_size(problem, CLGEMM_B, col, d->sizes[col], "n, the columns of d,"));
    CG_TRY(cg_check_size(problem, CLGEMM_B, row, problem->tensors[CLGEMM_A].sizes[col],
                         "k, the columns of a,"));
    CG_TRY(cg_check_broadcast(problem, CLGEMM_A, row));
    CG_TRY(cg_check_broadcast(problem, CLGEMM_B, row));
    return cg_check_axis("the product of the batch sizes", cg_product_of_sizes(d->sizes, 0, row));
}

const cg_operation cg_gemm = {
    .name = "gemm",
    .noun = "matrix product",
    .first = CLGEMM_GEMM,
    .last = CLGEMM_GEMM,
    .has_matrices = true,
    .vector_dim = vector_dim,
    .takes = takes,
    .block_dim = block_dim,
    .check_rank = check_rank,
    .check_sizes = check_sizes,
    .words = cg_gemm_words,
    .parse = cg_gemm_parse,
    .print = cg_gemm_print,
    .lower = cg_gemm_lower,
    .lower_in_pieces = cg_gemm_lower_in_pieces,
    .share_of_piece = cg_gemm_share_of_piece,
    .pack = {cg_gemm_pack_a, cg_gemm_pack_b},
    .shrink = cg_gemm_shrink,
    .make_bare = cg_make_bare_gemm,
};
