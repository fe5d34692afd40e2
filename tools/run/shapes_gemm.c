// NumPy's matmul: vectors, broadcast batches, and operands that broadcast over the result.
#include "run/shapes.h"

#include "base/integers.h"

#include <inttypes.h>

static bool is_vector(const run_request *request, int input) {
    return request->operands[input].array.shape.rank == 1 ||
           (input == CLGEMM_A && run_indexes_vectors(request));
}

// Orients `shape` as its input is oriented: a vector becomes a row of A or a column of B, and a
// matrix follows trans=.
static bool orient(const run_request *request, int input, tool_shape *shape) {
    if (is_vector(request, input)) return run_insert_dimension(shape, shape->rank - !input);
    if (request->transposed[input]) run_transpose(shape);
    return true;
}

static tool_status write_sizes(const run_request *request, cg_text *text) {
    const tool_shape *a = &request->operands[CLGEMM_A].shape;
    const tool_shape *b = &request->operands[CLGEMM_B].shape;
    if (run_size_from_end(a, 1) != run_size_from_end(b, 2))
        return TOOL_FAIL("a has %" PRId64 " columns, but b has %" PRId64 " rows%s",
                         run_size_from_end(a, 1), run_size_from_end(b, 2),
                         run_size_from_end(a, 1) == run_size_from_end(b, 1) &&
                                 !request->transposed[CLGEMM_B]
                             ? "; trans=nt multiplies by the transpose of b"
                             : "");
    int64_t m = run_size_from_end(a, 2);
    tool_shape batch_of_b = *b;
    batch_of_b.rank -= 2;
    cg_text_add(text, "gemm");
    TOOL_TRY(run_write_indices(request, &m, &batch_of_b, text));
    cg_text_format(text, " m=%" PRId64 " n=%" PRId64 " k=%" PRId64, m, run_size_from_end(b, 1),
                   run_size_from_end(a, 1));
    int dims = (int)cg_max(a->rank - 2, batch_of_b.rank);
    int64_t batches[3][CLGEMM_MAX_RANK];
    for (int d = 0; d < dims; d++) {
        int64_t of_a = batches[0][d] = run_size_from_end(a, dims + 2 - d);
        int64_t of_b = batches[1][d] = run_size_from_end(&batch_of_b, dims - d);
        if (of_a != of_b && of_a != 1 && of_b != 1)
            return TOOL_FAIL("the batch sizes %" PRId64 " of a and %" PRId64
                             " of %s do not broadcast",
                             of_a, of_b, run_picks_matrices(request) ? "b_index" : "b");
        batches[2][d] = of_a == 1 ? of_b : of_a;
    }
    static const char *const keys[] = {"a_batch", "b_batch", "batch"};
    for (int i = 0; dims && i < CG_COUNT(keys); i++) run_add_sizes(text, keys[i], batches[i], dims);
    return TOOL_OK;
}

// A vector of scales runs along the dimension that has its length. If both do, and the last is k,
// NumPy's rule (the last) and the usual meaning (the other) disagree, so the user must say which.
static tool_status place_vector(run_request *request, int slot) {
    int owner = cg_owner_of(slot);
    tool_shape *shape = &request->operands[slot].shape;
    int64_t length = shape->sizes[0];
    int64_t rows = run_size_from_end(&request->operands[owner == CLGEMM_B].shape, 2);
    int64_t columns = run_size_from_end(&request->operands[owner != CLGEMM_A].shape, 1);
    bool ends_in_k = owner != CLGEMM_D && request->transposed[owner] == (owner == CLGEMM_B);
    bool is_ambiguous =
        rows == columns ? ends_in_k || length != rows : length != rows && length != columns;
    if (is_ambiguous && length != 1)
        return TOOL_FAIL("%s could run along the rows or the columns of %s; save it with shape "
                         "(%" PRId64 ", 1) or (1, %" PRId64 ")",
                         request->operands[slot].name, request->operands[owner].name, length,
                         length);
    bool is_by_row = rows == columns ? owner == CLGEMM_A : length == rows;
    run_insert_dimension(shape, is_by_row);
    return TOOL_OK;
}

static tool_status place_auxiliary(run_request *request, int slot) {
    tool_shape *shape = &request->operands[slot].shape;
    int owner = cg_owner_of(slot);
    if (shape->rank == 0 || cg_is_index(slot)) return TOOL_OK;
    if (run_is_bias_of_b(request, slot))
        return run_insert_dimension(shape, shape->rank - 1)
                   ? TOOL_OK
                   : TOOL_FAIL("bias has too many dimensions");
    bool lacks_row = owner != CLGEMM_B && is_vector(request, CLGEMM_A);
    bool lacks_column = owner != CLGEMM_A && is_vector(request, CLGEMM_B);
    if (shape->rank == 1 && cg_is_quantiser(slot) && !lacks_row && !lacks_column)
        return place_vector(request, slot);
    bool fits = true;
    if (owner != CLGEMM_D) fits = orient(request, owner, shape);
    if (owner == CLGEMM_D && lacks_column) fits = orient(request, CLGEMM_B, shape);
    if (owner == CLGEMM_D && lacks_row) fits = fits && orient(request, CLGEMM_A, shape);
    if (fits && run_place_for_gate(request, slot, shape)) return TOOL_OK;
    return TOOL_FAIL("%s has too many dimensions", request->operands[slot].name);
}

static tool_status shape_gemm(run_request *request, cg_text *text) {
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        run_operand *operand = &request->operands[input];
        if (operand->shape.rank == 0)
            return TOOL_FAIL("%s is a scalar, but must be a vector or a matrix", operand->name);
        orient(request, input, &operand->shape);
    }
    TOOL_TRY(write_sizes(request, text));
    cg_text_format(text, "%s", cg_text_string(&request->words));
    run_place_for_gate(request, CLGEMM_A, &request->operands[CLGEMM_A].shape);
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        if (run_is_auxiliary_input(request, slot)) TOOL_TRY(place_auxiliary(request, slot));
    return TOOL_OK;
}

// Sums are saved as a.sum(-1) and b.sum(-2) would be.
static tool_shape saved_shape(const run_request *request, const tool_model *model, int slot) {
    int owner = cg_owner_of(slot);
    tool_shape shape =
        slot == CLGEMM_D ? run_shape_of(model, slot) : request->operands[owner].shape;
    if (run_has_gate(request)) run_remove_dimension(&shape, shape.rank - 3);
    int batch_dims = (int)cg_max(request->operands[CLGEMM_A].array.shape.rank - 2,
                                 request->operands[CLGEMM_B_INDEX].array.shape.rank);
    if (run_picks_matrices(request) && batch_dims == 0) run_remove_dimension(&shape, 0);
    int column = shape.rank - 1;
    if (owner == CLGEMM_A || is_vector(request, CLGEMM_B)) run_remove_dimension(&shape, column);
    if (owner == CLGEMM_B || is_vector(request, CLGEMM_A)) run_remove_dimension(&shape, column - 1);
    return shape;
}

const run_operation run_gemm = {
    "gemm",     "m=1 n=1 k=1", {"a", "b", "c", "d"}, "gemm a=A.npy b=B.npy -o D.npy",
    shape_gemm, saved_shape};
