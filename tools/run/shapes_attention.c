// PyTorch's attention: arrays are (batch, heads, length, dim), and may lack the first one or two.
#include "run/shapes.h"

#include <inttypes.h>

enum { SEQUENCE, HEAD, LENGTH, LINE, RANK };

static tool_status raise_rank(const run_request *request, run_operand *operand) {
    if (!operand->path)
        return TOOL_MISUSE("%s= is missing; arrays are given as in: clgemm run %s", operand->name,
                           request->way->usage);
    if (operand->shape.rank < 2 || operand->shape.rank > RANK)
        return TOOL_FAIL("%s has %d dimensions, but must be (batch, heads, length, dim)",
                         operand->name, operand->shape.rank);
    while (operand->shape.rank < RANK) run_insert_dimension(&operand->shape, 0);
    return TOOL_OK;
}

// Attention has no f64, and takes whole numbers only with a type that says so.
static clgemm_type usual_type(const run_request *request, const run_operand *operand) {
    if (operand->type) return operand->type;
    if (request->type) return request->type;
    if (operand->array.kind == TOOL_RAW) return CLGEMM_NO_TYPE;
    clgemm_type own = tool_array_type(&operand->array);
    return own == CLGEMM_F16 || own == CLGEMM_S8 ? own : CLGEMM_F32;
}

static void choose_types(run_request *request) {
    run_operand *operands = request->operands;
    run_operand *k = &operands[CLGEMM_B];
    run_operand *v = &operands[CG_V_SLOT];
    // As in a problem's text, V follows a type that is named for K.
    if (!v->type && v->array.kind == k->array.kind && v->array.item_bytes == k->array.item_bytes)
        v->type = k->type;
    k->type = usual_type(request, k);
    v->type = usual_type(request, v);
    clgemm_type q = operands[CLGEMM_A].type = usual_type(request, &operands[CLGEMM_A]);
    if (!operands[CLGEMM_D].type)
        operands[CLGEMM_D].type = clgemm_type_bits(q) > 8 ? q : CLGEMM_F32;
}

static tool_status add_keys(const run_request *request, cg_text *text) {
    const run_operand *table = &request->operands[CG_PAGES_SLOT];
    const int64_t *k = request->operands[CLGEMM_B].shape.sizes;
    int64_t pages = 1;
    if (table->path) {
        if (table->shape.rank < 1 || table->shape.rank > 2)
            return TOOL_FAIL("pages has %d dimensions, but must be (batch, pages)",
                             table->shape.rank);
        pages = table->shape.sizes[table->shape.rank - 1];
        cg_text_format(text, " page=%" PRId64 " pool=%" PRId64, k[LENGTH], k[SEQUENCE]);
    }
    if (pages > INT32_MAX || k[LENGTH] > INT32_MAX) return TOOL_FAIL("there are too many keys");
    cg_text_format(text, " kv_heads=%" PRId64 " keys=%" PRId64, k[HEAD], pages * k[LENGTH]);
    if (!table->path && k[SEQUENCE] != request->operands[CLGEMM_A].shape.sizes[SEQUENCE])
        run_add_sizes(text, "b_shape", k, RANK); // all sequences share the keys
    return TOOL_OK;
}

// The words state K's sizes through Q's, so a conflict would seem to lie in them, not in the files.
static tool_status compare_keys(const run_request *request) {
    const int64_t *q = request->operands[CLGEMM_A].shape.sizes;
    const int64_t *k = request->operands[CLGEMM_B].shape.sizes;
    if (k[LINE] != q[LINE])
        return TOOL_FAIL("the head size is %" PRId64 " in k, but %" PRId64 " in q", k[LINE],
                         q[LINE]);
    if (k[HEAD] && q[HEAD] % k[HEAD])
        return TOOL_FAIL("the %" PRId64 " heads of q are no multiple of the %" PRId64 " of k",
                         q[HEAD], k[HEAD]);
    if (request->operands[CG_PAGES_SLOT].path || k[SEQUENCE] == q[SEQUENCE] || k[SEQUENCE] == 1)
        return TOOL_OK;
    return TOOL_FAIL("the batch size is %" PRId64 " in k, but %" PRId64 " in q", k[SEQUENCE],
                     q[SEQUENCE]);
}

static tool_status shape_attention(run_request *request, cg_text *text) {
    static const int inputs[] = {CLGEMM_A, CLGEMM_B, CG_V_SLOT};
    static const int options[] = {CG_MASK_SLOT, CG_SINKS_SLOT, CG_LENGTHS_SLOT};
    run_operand *operands = request->operands;
    choose_types(request);
    for (int i = 0; i < CG_COUNT(inputs); i++) TOOL_TRY(raise_rank(request, &operands[inputs[i]]));
    TOOL_TRY(compare_keys(request));
    const int64_t *q = operands[CLGEMM_A].shape.sizes;
    cg_text_format(text,
                   "attention batch=%" PRId64 " heads=%" PRId64 " queries=%" PRId64 " dim=%" PRId64
                   " value_dim=%" PRId64,
                   q[SEQUENCE], q[HEAD], q[LENGTH], q[LINE], operands[CG_V_SLOT].shape.sizes[LINE]);
    TOOL_TRY(add_keys(request, text));
    for (int i = 0; i < CG_COUNT(options); i++)
        if (operands[options[i]].path) cg_text_format(text, " %s=yes", operands[options[i]].name);
    cg_text_add(text, cg_text_string(&request->words));
    return TOOL_OK;
}

static tool_shape saved_shape(const run_request *request, const tool_model *model, int slot) {
    tool_shape shape = run_shape_of(model, slot);
    while (shape.rank > request->operands[CLGEMM_A].array.shape.rank)
        run_remove_dimension(&shape, 0);
    if (slot != CLGEMM_D) run_remove_dimension(&shape, shape.rank - 1);
    return shape;
}

const run_operation run_attention = {.name = "attention",
                                     .tiny = "queries=1 keys=1 dim=1",
                                     .names = {"q", "k", "c", "o"},
                                     .usage = "attention q=Q.npy k=K.npy v=V.npy -o O.npy",
                                     .shape = shape_attention,
                                     .saved_shape = saved_shape};
