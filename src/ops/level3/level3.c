// The routines' rows, their settings and their validation.
#include "ops/level3/level3.h"

#include "ops/checks.h"

static clgemm_status require_level3(const clgemm_problem *problem, const char *what) {
    if (!problem) return CG_INVALID("the problem is NULL");
    if (cg_is_level3(problem->operation)) return CLGEMM_SUCCESS;
    return CG_INVALID("a %s has no %s", cg_operation_of(problem)->noun, what);
}

static clgemm_status require_input(const clgemm_problem *problem, clgemm_role role) {
    CG_TRY(require_level3(problem, "conjugates"));
    if (role == CLGEMM_A || role == CLGEMM_B) return CLGEMM_SUCCESS;
    return CG_INVALID("role %d cannot be conjugated; only a and b can", (int)role);
}

static clgemm_status require_triangle(const clgemm_problem *problem) {
    CG_TRY(require_level3(problem, "triangle"));
    return problem->operation == CLGEMM_GEMM ? CG_INVALID("a gemm has no triangle; see gemmt")
                                             : CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_set_conjugate(clgemm_problem *problem, clgemm_role role,
                                           bool conjugate) {
    CG_TRY(require_input(problem, role));
    cg_level3_attributes attributes = cg_level3_attributes_of(problem);
    attributes.conjugates[role] = conjugate;
    cg_level3_keep(problem, attributes);
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_get_conjugate(const clgemm_problem *problem, clgemm_role role,
                                           bool *conjugate) {
    CG_TRY(require_input(problem, role));
    CG_TRY(clgemm_problem_validate(problem));
    if (conjugate)
        *conjugate = cg_level3_attributes_of(problem).conjugates[role] &&
                     cg_is_complex(problem->tensors[role].type);
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_set_triangle(clgemm_problem *problem, clgemm_side side,
                                          clgemm_uplo uplo, clgemm_diag diag) {
    CG_TRY(require_triangle(problem));
    if (!cg_has_square_a(problem->operation)) side = CLGEMM_LEFT;
    if (!cg_has_triangular_a(problem->operation)) diag = CLGEMM_NON_UNIT;
    if (side != CLGEMM_LEFT && side != CLGEMM_RIGHT)
        return CG_INVALID("%d is no clgemm_side", (int)side);
    if (uplo != CLGEMM_UPPER && uplo != CLGEMM_LOWER)
        return CG_INVALID("%d is no clgemm_uplo", (int)uplo);
    if (diag != CLGEMM_UNIT && diag != CLGEMM_NON_UNIT)
        return CG_INVALID("%d is no clgemm_diag", (int)diag);
    cg_level3_attributes attributes = cg_level3_attributes_of(problem);
    attributes.is_right = side == CLGEMM_RIGHT;
    attributes.is_upper = uplo == CLGEMM_UPPER;
    attributes.is_unit = diag == CLGEMM_UNIT;
    cg_level3_keep(problem, attributes);
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_get_triangle(const clgemm_problem *problem, clgemm_side *side,
                                          clgemm_uplo *uplo, clgemm_diag *diag) {
    CG_TRY(require_triangle(problem));
    CG_TRY(clgemm_problem_validate(problem));
    cg_level3_attributes attributes = cg_level3_attributes_of(problem);
    if (side) *side = attributes.is_right ? CLGEMM_RIGHT : CLGEMM_LEFT;
    if (uplo) *uplo = attributes.is_upper ? CLGEMM_UPPER : CLGEMM_LOWER;
    if (diag) *diag = attributes.is_unit ? CLGEMM_UNIT : CLGEMM_NON_UNIT;
    return CLGEMM_SUCCESS;
}

static int vector_dim(const clgemm_problem *problem, int slot) {
    (void)slot;
    return problem->tensors[CLGEMM_D].rank - 1;
}

static bool takes_all(int slot) { return slot <= CLGEMM_D; }
static bool takes_no_b(int slot) { return slot <= CLGEMM_D && slot != CLGEMM_B; }
static bool takes_no_c(int slot) { return slot <= CLGEMM_D && slot != CLGEMM_C; }

// The lowering keeps one dimension for itself, to batch the blocks of a triangle.
static clgemm_status check_rank(const clgemm_problem *problem, int slot) {
    int rank = problem->tensors[slot].rank;
    if (rank >= 2 && rank < CLGEMM_MAX_RANK) return CLGEMM_SUCCESS;
    return CG_INVALID("%s has rank %d, but must have from 2 to %d in a %s", cg_slot_name(slot),
                      rank, CLGEMM_MAX_RANK - 1, cg_operation_of(problem)->noun);
}

static clgemm_status check_types(const clgemm_problem *problem) {
    const char *noun = cg_operation_of(problem)->noun;
    clgemm_type type = problem->tensors[CLGEMM_A].type;
    if (cg_real_type(type) != CLGEMM_F32 && cg_real_type(type) != CLGEMM_F64)
        return CG_INVALID("a has type %s, but a %s takes f32, f64, c64 or c128",
                          clgemm_type_name(type), noun);
    for (int slot = CLGEMM_A; slot <= CLGEMM_D; slot++) {
        const cg_tensor *tensor = &problem->tensors[slot];
        if (tensor->type && tensor->type != type)
            return CG_INVALID("%s has type %s, but a has %s; all tensors of a %s have the same",
                              cg_slot_name(slot), clgemm_type_name(tensor->type),
                              clgemm_type_name(type), noun);
        if (tensor->packed)
            return CG_INVALID("%s of a %s cannot be packed", cg_slot_name(slot), noun);
    }
    const cg_epilogue *epilogue = &problem->epilogue;
    if (epilogue->post_count || epilogue->gate || epilogue->rounding != CLGEMM_ROUND_NEAREST)
        return CG_INVALID("a %s takes no post-ops, gate or stochastic rounding", noun);
    return CLGEMM_SUCCESS;
}

static clgemm_status check_matrix(const clgemm_problem *problem, int slot, const int64_t *sizes) {
    int row = problem->tensors[slot].rank - 2;
    CG_TRY(cg_check_size(problem, slot, row, sizes[0],
                         "the number of rows that the other sizes imply"));
    CG_TRY(cg_check_size(problem, slot, row + 1, sizes[1],
                         "the number of columns that the other sizes imply"));
    return cg_check_broadcast(problem, slot, row);
}

static clgemm_status check_sizes(clgemm_problem *problem) {
    CG_TRY(check_types(problem));
    cg_level3_attributes attributes = cg_level3_attributes_of(problem);
    const cg_tensor *d = &problem->tensors[CLGEMM_D];
    int row = d->rank - 2;
    cg_level3_sizes sizes =
        cg_level3_sizes_of(problem->operation, attributes.is_right, d->sizes[row],
                           d->sizes[row + 1], problem->tensors[CLGEMM_A].sizes[row + 1]);
    CG_TRY(check_matrix(problem, CLGEMM_D, sizes.of[CLGEMM_D]));
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        if (problem->tensors[input].type) CG_TRY(check_matrix(problem, input, sizes.of[input]));
        attributes.conjugates[input] &= cg_is_complex(problem->tensors[input].type);
    }
    cg_level3_keep(problem, attributes);
    return cg_check_axis("the product of the batch sizes", cg_product_of_sizes(d->sizes, 0, row));
}

static const cg_alternative in_panels[] = {
    {.lower = cg_level3_lower_in_panels, .applies = cg_level3_has_panels}};

#define ROUTINE(constant, word, description, word_list, tensors)                                   \
    .name = (word), .noun = (description), .first = (constant), .last = (constant),                \
    .takes_complex = true, .has_matrices = true, .vector_dim = vector_dim, .takes = (tensors),     \
    .check_rank = check_rank, .check_sizes = check_sizes, .words = (word_list),                    \
    .parse = cg_level3_parse, .print = cg_level3_print, .lower = cg_level3_lower,                  \
    .alternatives = in_panels, .alternative_count = CG_COUNT(in_panels)

const cg_operation cg_complex_gemm = {
    ROUTINE(CLGEMM_GEMM, "gemm", "complex product", cg_complex_gemm_words, takes_all)};
const cg_operation cg_gemmt = {
    ROUTINE(CLGEMM_GEMMT, "gemmt", "product into a triangle", cg_update_words, takes_all)};
const cg_operation cg_syrk = {
    ROUTINE(CLGEMM_SYRK, "syrk", "symmetric rank-k update", cg_update_words, takes_no_b)};
const cg_operation cg_herk = {
    ROUTINE(CLGEMM_HERK, "herk", "Hermitian rank-k update", cg_update_words, takes_no_b),
    .has_real_alpha = true, .has_real_beta = true};
const cg_operation cg_syr2k = {
    ROUTINE(CLGEMM_SYR2K, "syr2k", "symmetric rank-2k update", cg_update_words, takes_all)};
const cg_operation cg_her2k = {
    ROUTINE(CLGEMM_HER2K, "her2k", "Hermitian rank-2k update", cg_update_words, takes_all),
    .has_real_beta = true};
const cg_operation cg_symm = {
    ROUTINE(CLGEMM_SYMM, "symm", "symmetric product", cg_symmetric_words, takes_all)};
const cg_operation cg_hemm = {
    ROUTINE(CLGEMM_HEMM, "hemm", "Hermitian product", cg_symmetric_words, takes_all)};
const cg_operation cg_trmm = {
    ROUTINE(CLGEMM_TRMM, "trmm", "triangular product", cg_triangular_words, takes_no_c),
    .may_overwrite_b = true};
const cg_operation cg_trsm = {
    ROUTINE(CLGEMM_TRSM, "trsm", "triangular solve", cg_triangular_words, takes_no_c),
    .may_overwrite_b = true};
