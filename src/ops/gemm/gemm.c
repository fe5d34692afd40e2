// The operation's row, and its validation.
#include "ops/gemm/gemm.h"

#include "ops/checks.h"
#include "ops/gemm/indices.h"

// A vector runs along the columns, unless it has a value for each row or each matrix.
static int vector_dim(const clgemm_problem *problem, int slot) {
    if (slot == CLGEMM_ROW_ENDS || slot == CLGEMM_B_INDEX) return cg_gemm_matrix_dim(problem);
    bool is_by_row = slot == CLGEMM_A_SUMS || slot == CLGEMM_A_ROWS || slot == CLGEMM_D_ROWS;
    return problem->tensors[CLGEMM_D].rank - (is_by_row ? 2 : 1);
}

// B may have dimensions for its matrices and its gate, which D need not spell out.
static int rank_of(const clgemm_problem *problem) {
    int own = problem->tensors[CLGEMM_D].rank;
    if (!cg_gemm_picks_matrices(problem) && !problem->epilogue.gate) return own;
    return (int)cg_max(own, problem->tensors[CLGEMM_B].rank);
}

static bool takes(int slot) { return slot < CG_SLOTS; }

static clgemm_type default_type(const clgemm_problem *problem, int slot, clgemm_type type) {
    (void)problem, (void)slot, (void)type;
    return CLGEMM_S32;
}

static int64_t broadcast_size(const clgemm_problem *problem, int slot, int dim) {
    return problem->tensors[cg_gemm_follows_b(problem, slot, dim) ? CLGEMM_B : CLGEMM_D].sizes[dim];
}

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
    CG_TRY(cg_gemm_check_indices(problem));
    if (!cg_gemm_has(problem, CLGEMM_A_ROWS))
        CG_TRY(cg_check_size(problem, CLGEMM_A, row, cg_gemm_rows(problem),
                             cg_gemm_has(problem, CLGEMM_D_ROWS) ? "m, the length of d_rows,"
                                                                 : "m, the rows of d,"));
    CG_TRY(cg_check_size(problem, CLGEMM_B, col, d->sizes[col], "n, the columns of d,"));
    CG_TRY(cg_check_size(problem, CLGEMM_B, row, problem->tensors[CLGEMM_A].sizes[col],
                         "k, the columns of a,"));
    CG_TRY(cg_check_broadcast(problem, CLGEMM_A, row));
    CG_TRY(cg_check_broadcast(problem, CLGEMM_B, row));
    int64_t groups = cg_gemm_has(problem, CLGEMM_ROW_ENDS)
                         ? problem->tensors[CLGEMM_B].sizes[cg_gemm_matrix_dim(problem)]
                         : 1;
    return cg_check_axis("the product of the batch sizes",
                         cg_product(cg_product_of_sizes(d->sizes, 0, row),
                                    groups * (problem->epilogue.gate ? 2 : 1)));
}

clgemm_status clgemm_problem_set_gate(clgemm_problem *problem, clgemm_post_op activation) {
    CG_REQUIRE(problem);
    if (problem->operation != CLGEMM_GEMM) return CG_INVALID("only a gemm takes a gate");
    if (activation && !cg_post_op_of(activation))
        return CG_INVALID("%d is no clgemm_post_op", (int)activation);
    if (activation && (cg_is_binary(activation) || cg_post_op_parameters(activation)))
        return CG_INVALID("%s cannot be a gate, which takes no operand and no parameters",
                          cg_post_op_name(activation));
    problem->epilogue.gate = activation;
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_get_gate(const clgemm_problem *problem, clgemm_post_op *activation) {
    CG_TRY(clgemm_problem_validate(problem));
    if (activation) *activation = problem->epilogue.gate;
    return CLGEMM_SUCCESS;
}

const cg_operation cg_gemm = {
    .name = "gemm",
    .noun = "matrix product",
    .first = CLGEMM_GEMM,
    .last = CLGEMM_GEMM,
    .has_matrices = true,
    .vector_dim = vector_dim,
    .rank_of = rank_of,
    .broadcast_size = broadcast_size,
    .takes = takes,
    .default_type = default_type,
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
    .prepare_import = cg_gemm_prepare_import,
    .resize = cg_gemm_resize,
    .size_of = cg_gemm_size_of,
    .shrink = cg_gemm_shrink,
    .make_bare = cg_make_bare_gemm,
};
