// NumPy's einsum of two arrays. The summed indices come first, so that the result's are the last
// dimensions, in its own order.
#include "run/shapes.h"

#include "common/names.h"
#include "ir/einsum_expression.h"

#include <inttypes.h>
#include <string.h>

enum { EXPRESSION_BYTES = 4 * CG_MOST_SUBSCRIPTS };

typedef struct {
    cg_einsum_expression expression;
    int count;
    char letters[3 * CG_MOST_SUBSCRIPTS + 1];
    int64_t lengths[CLGEMM_MAX_RANK];
} index_list;

static int position_of(const index_list *indices, char letter) {
    return (int)(strchr(indices->letters, letter) - indices->letters);
}

static tool_status read_expression(const run_request *request, cg_einsum_expression *expression) {
    char text[EXPRESSION_BYTES];
    *expression = (cg_einsum_expression){0};
    if (!tool_find_value(cg_text_string(&request->words), "expr", text, sizeof text))
        return TOOL_MISUSE("expr= is missing, as in: clgemm run %s", request->way->usage);
    return cg_einsum_read_expression(cg_span_of(text), expression) ? TOOL_USAGE : TOOL_OK;
}

static tool_status list_indices(index_list *indices) {
    const cg_einsum_expression *expression = &indices->expression;
    const char *result = expression->of[CLGEMM_D];
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        for (const char *letter = expression->of[input]; *letter; letter++)
            if (!strchr(result, *letter) && !strchr(indices->letters, *letter))
                indices->letters[indices->count++] = *letter;
    for (const char *letter = result; *letter; letter++) {
        if (!strchr(expression->of[CLGEMM_A], *letter) &&
            !strchr(expression->of[CLGEMM_B], *letter))
            return TOOL_MISUSE("the result has index %c, which neither input has", *letter);
        indices->letters[indices->count++] = *letter;
    }
    if (indices->count == 0) indices->letters[indices->count++] = 'i'; // for two scalars
    if (indices->count > CLGEMM_MAX_RANK)
        return TOOL_MISUSE("an einsum has at most %d indices", CLGEMM_MAX_RANK);
    for (int index = 0; index < indices->count; index++) indices->lengths[index] = 1;
    return TOOL_OK;
}

static tool_status measure(const run_operand *operand, const char *letters, index_list *indices) {
    const tool_shape *shape = &operand->array.shape;
    if (shape->rank != (int)strlen(letters))
        return TOOL_FAIL("%s has %d dimensions, but expr gives it '%s'", operand->name, shape->rank,
                         letters);
    for (int d = 0; d < shape->rank; d++) {
        int64_t *length = &indices->lengths[position_of(indices, letters[d])];
        if (shape->sizes[d] == 1) continue;
        if (*length != 1 && *length != shape->sizes[d])
            return TOOL_FAIL("index %c has size %" PRId64 " in %s, but %" PRId64 " before that",
                             letters[d], shape->sizes[d], operand->name, *length);
        *length = shape->sizes[d];
    }
    return TOOL_OK;
}

// Gives the operand a dimension for each index. Its own are the last of its owner's `letters`.
static tool_status spread(const index_list *indices, const char *letters, run_operand *operand) {
    const tool_shape *own = &operand->array.shape;
    int missing = (int)strlen(letters) - own->rank;
    if (missing < 0) return TOOL_FAIL("%s has too many dimensions", operand->name);
    tool_shape *shape = &operand->shape;
    *shape = (tool_shape){.rank = indices->count};
    for (int index = 0; index < indices->count; index++) shape->sizes[index] = 1;
    for (int d = 0; d < own->rank; d++) {
        if (own->sizes[d] == 1) continue;
        int index = position_of(indices, letters[missing + d]);
        shape->sizes[index] = own->sizes[d];
        shape->strides[index] += own->strides[d];
    }
    return TOOL_OK;
}

// An input that broadcasts along an index lacks its letter.
static void write_words(const run_request *request, const index_list *indices, cg_text *text) {
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        cg_text_add(text, input == CLGEMM_A ? " expr=" : ",");
        const char *letters = indices->expression.of[input];
        for (int d = 0; letters[d]; d++)
            if (request->operands[input].array.shape.sizes[d] != 1)
                cg_text_append(text, &letters[d], 1);
    }
    cg_text_format(text, ":%s", indices->expression.of[CLGEMM_D]);
    for (int index = 0; index < indices->count; index++)
        cg_text_format(text, "%s%c:%" PRId64, index ? "," : " sizes=", indices->letters[index],
                       indices->lengths[index]);
}

static tool_status shape_einsum(run_request *request, cg_text *text) {
    char sizes[2];
    if (tool_find_value(cg_text_string(&request->words), "sizes", sizes, sizeof sizes))
        return TOOL_MISUSE("sizes= is given, but with arrays, shapes come from the files");
    index_list indices = {0};
    TOOL_TRY(read_expression(request, &indices.expression));
    TOOL_TRY(list_indices(&indices));
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        TOOL_TRY(measure(&request->operands[input], indices.expression.of[input], &indices));
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        if ((slot <= CLGEMM_B || run_is_auxiliary_input(request, slot)) &&
            cg_owner_of(slot) <= CLGEMM_D)
            TOOL_TRY(spread(&indices, indices.expression.of[cg_owner_of(slot)],
                            &request->operands[slot]));
    cg_text_format(text, "einsum%s", cg_text_string(&request->words));
    write_words(request, &indices, text);
    return TOOL_OK;
}

static tool_shape saved_shape(const run_request *request, const tool_model *model, int slot) {
    cg_einsum_expression expression;
    read_expression(request, &expression); // shape_einsum() has checked it
    tool_shape shape = run_shape_of(model, slot);
    while (shape.rank > (int)strlen(expression.of[CLGEMM_D])) run_remove_dimension(&shape, 0);
    return shape;
}

const run_operation run_einsum = {.name = "einsum",
                                  .tiny = "expr=i,i sizes=i:1",
                                  .names = {"a", "b", "c", "d"},
                                  .usage = "einsum expr=bij,bjk:bik a=A.npy b=B.npy -o D.npy",
                                  .shape = shape_einsum,
                                  .saved_shape = saved_shape};
