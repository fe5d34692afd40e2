// The level 3 routines but GEMM, on matrices or broadcast batches of them.
#include "run/shapes.h"

#include "base/integers.h"
#include "common/names.h"
#include "ir/level3.h"

#include <inttypes.h>
#include <strings.h>

static bool is_on_the_right(const run_request *request) {
    char side[8];
    return tool_find_value(cg_text_string(&request->words), "side", side, sizeof side) &&
           strcasecmp(side, "right") == 0;
}

static tool_status orient(run_request *request, int input) {
    run_operand *operand = &request->operands[input];
    int which = cg_transpose_of(request->operation, input);
    bool may_be_vector = input == CLGEMM_B && cg_has_square_a(request->operation);
    if (may_be_vector && operand->shape.rank == 1)
        run_insert_dimension(&operand->shape, !is_on_the_right(request));
    if (operand->shape.rank < 2)
        return TOOL_FAIL("%s must be a matrix, or a batch of them", operand->name);
    if (which >= 0 && request->transposed[which]) run_transpose(&operand->shape);
    return TOOL_OK;
}

static void write_batches(const tool_shape *a, const tool_shape *b, cg_text *text) {
    int dims = (int)cg_max(a->rank, b->rank) - 2;
    int64_t batches[3][CLGEMM_MAX_RANK];
    for (int d = 0; d < dims; d++) {
        batches[0][d] = run_size_from_end(a, dims + 2 - d);
        batches[1][d] = run_size_from_end(b, dims + 2 - d);
        batches[2][d] = batches[batches[0][d] == 1][d];
    }
    static const char *const keys[] = {"a_batch", "b_batch", "batch"};
    for (int i = 0; dims && i < CG_COUNT(keys); i++) run_add_sizes(text, keys[i], batches[i], dims);
}

// Sizes that disagree with these are found when the arrays are compared with the problem.
static tool_status shape_level3(run_request *request, cg_text *text) {
    bool lacks_b = cg_lacks_b(request->operation);
    const tool_shape *a = &request->operands[CLGEMM_A].shape;
    const tool_shape *b = lacks_b ? a : &request->operands[CLGEMM_B].shape;
    if (lacks_b && request->operands[CLGEMM_B].path)
        return TOOL_MISUSE("%s takes no b", request->way->name);
    TOOL_TRY(orient(request, CLGEMM_A));
    if (!lacks_b) TOOL_TRY(orient(request, CLGEMM_B));
    bool has_side = cg_has_square_a(request->operation);
    const tool_shape *sized = has_side ? b : a;
    cg_text_format(text, "%s %s=%" PRId64 " %s=%" PRId64, request->way->name, has_side ? "m" : "n",
                   run_size_from_end(sized, 2), has_side ? "n" : "k", run_size_from_end(sized, 1));
    write_batches(a, b, text);
    cg_text_add(text, cg_text_string(&request->words));
    tool_shape *c = &request->operands[CLGEMM_C].shape;
    if (request->operands[CLGEMM_B].array.shape.rank == 1 && c->rank == 1)
        run_insert_dimension(c, !is_on_the_right(request));
    return TOOL_OK;
}

static tool_shape saved_shape(const run_request *request, const tool_model *model, int slot) {
    tool_shape shape = run_shape_of(model, slot);
    if (request->operands[CLGEMM_B].array.shape.rank == 1)
        run_remove_dimension(&shape, shape.rank - 1 - is_on_the_right(request));
    return shape;
}

#define ROUTINE(name, tiny, files)                                                                 \
    { name, tiny, {"a", "b", "c", "d"}, name " " files " -o D.npy", shape_level3, saved_shape }

const run_operation run_level3[] = {
    ROUTINE("gemmt", "n=1 k=1", "a=A.npy b=B.npy"), ROUTINE("syrk", "n=1 k=1", "a=A.npy"),
    ROUTINE("herk", "n=1 k=1", "a=A.npy"),          ROUTINE("syr2k", "n=1 k=1", "a=A.npy b=B.npy"),
    ROUTINE("her2k", "n=1 k=1", "a=A.npy b=B.npy"), ROUTINE("symm", "m=1 n=1", "a=A.npy b=B.npy"),
    ROUTINE("hemm", "m=1 n=1", "a=A.npy b=B.npy"),  ROUTINE("trmm", "m=1 n=1", "a=A.npy b=B.npy"),
    ROUTINE("trsm", "m=1 n=1", "a=A.npy b=B.npy"),
};
