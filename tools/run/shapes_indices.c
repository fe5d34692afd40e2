// The arrays of a GEMM that picks matrices or rows by index, or that has a gate:
//   row_ends  a (m, k), b (groups, k, n)
//   b_index   a[i] @ b[index[i]], where a[i] is a matrix or a vector
//   gate      b (..., 2, k, n)
// The bias is (n), or has b's shape without k.
#include "common/names.h"
#include "run/shapes.h"

#include <inttypes.h>
#include <math.h>

static bool has(const run_request *request, int slot) { return request->operands[slot].path; }

bool run_has_gate(const run_request *request) {
    char name[2];
    return tool_find_value(cg_text_string(&request->words), "gate", name, sizeof name);
}

bool run_picks_matrices(const run_request *request) {
    return has(request, CLGEMM_ROW_ENDS) || has(request, CLGEMM_B_INDEX);
}

bool run_indexes_vectors(const run_request *request) {
    int rank = request->operands[CLGEMM_A].array.shape.rank;
    return has(request, CLGEMM_B_INDEX) && rank > 1 &&
           rank == request->operands[CLGEMM_B_INDEX].array.shape.rank + 1;
}

static tool_status check_indices(const run_request *request) {
    for (int slot = CLGEMM_ROW_ENDS; slot <= CLGEMM_K_ORDER; slot++) {
        const run_operand *index = &request->operands[slot];
        if (!index->path) continue;
        if (index->array.kind != TOOL_SIGNED && index->array.kind != TOOL_UNSIGNED)
            return TOOL_FAIL("%s must be an array of integers", index->name);
        if (slot != CLGEMM_B_INDEX && index->shape.rank != 1)
            return TOOL_FAIL("%s must be a vector", index->name);
    }
    return TOOL_OK;
}

// Takes B's dimensions for its matrices and its gate out of `batch_of_b`.
static tool_status write_matrices(const run_request *request, tool_shape *batch_of_b,
                                  cg_text *text) {
    if (run_has_gate(request)) {
        if (batch_of_b->rank == 0 || batch_of_b->sizes[batch_of_b->rank - 1] != 2)
            return TOOL_FAIL(
                "with a gate, b is (..., 2, k, n): the gate, and then the up projection");
        batch_of_b->rank--;
    }
    if (!run_picks_matrices(request)) return TOOL_OK;
    bool is_grouped = has(request, CLGEMM_ROW_ENDS);
    const run_operand *index = &request->operands[is_grouped ? CLGEMM_ROW_ENDS : CLGEMM_B_INDEX];
    if (batch_of_b->rank != 1 || batch_of_b->sizes[0] == 0)
        return TOOL_FAIL("with %s, b is one list of matrices: (matrices, %sk, n)", index->name,
                         run_has_gate(request) ? "2, " : "");
    cg_text_format(text, " %s=%" PRId64, index->name, batch_of_b->sizes[0]);
    *batch_of_b = is_grouped ? (tool_shape){0} : index->shape;
    return TOOL_OK;
}

// The result has room for every row that is named.
static int64_t rows_of_result(const tool_array *indices) {
    double rows = fmax((double)tool_array_elements(indices), 1);
    for (int64_t i = 0; i < tool_array_elements(indices); i++)
        rows = fmax(rows, tool_array_value(indices, i) + 1);
    return (int64_t)fmin(rows, INT32_MAX);
}

tool_status run_write_indices(const run_request *request, int64_t *m, tool_shape *batch_of_b,
                              cg_text *text) {
    const run_operand *operands = request->operands;
    TOOL_TRY(check_indices(request));
    if (has(request, CLGEMM_A_ROWS)) {
        cg_text_format(text, " a_rows=%" PRId64, *m);
        *m = operands[CLGEMM_A_ROWS].shape.sizes[0];
    }
    if (has(request, CLGEMM_D_ROWS))
        cg_text_format(text, " d_rows=%" PRId64, rows_of_result(&operands[CLGEMM_D_ROWS].array));
    if (has(request, CLGEMM_K_ORDER)) cg_text_add(text, " k_order=yes");
    return write_matrices(request, batch_of_b, text);
}

bool run_place_for_gate(const run_request *request, int slot, tool_shape *shape) {
    if (!run_has_gate(request) || cg_owner_of(slot) == CLGEMM_B || shape->rank <= 2) return true;
    return run_insert_dimension(shape, shape->rank - 2);
}

bool run_is_bias_of_b(const run_request *request, int slot) {
    return slot == CLGEMM_BIAS && (run_picks_matrices(request) || run_has_gate(request)) &&
           request->operands[slot].shape.rank > 1;
}
