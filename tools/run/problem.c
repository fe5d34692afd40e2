// Builds the problem: a draft from its text, into which the arrays' shapes and types then go.
#include "run/shapes.h"

#include "common/names.h"

#include <stdlib.h>
#include <string.h>

static bool same_sizes(const tool_shape *shape, const tool_model *model, int slot) {
    int missing = model->rank - shape->rank;
    for (int d = 0; d < model->rank; d++)
        if (model->tensors[slot].sizes[d] != (d < missing ? 1 : shape->sizes[d - missing]))
            return false;
    return missing >= 0;
}

static tool_status parse_draft(run_request *request, clgemm_problem **problem) {
    cg_text text = {0};
    tool_status status = request->way->shape(request, &text);
    if (run_level3_type(request))
        cg_text_format(&text, " type=%s", clgemm_type_name(run_level3_type(request)));
    char beta[2];
    // A file for C implies beta=1, or it would be ignored.
    if (request->operands[CLGEMM_C].path &&
        !tool_find_value(cg_text_string(&request->words), "beta", beta, sizeof beta))
        cg_text_format(&text, " beta=1");
    for (int slot = CLGEMM_D + 1; slot < TOOL_SLOTS; slot++)
        if (request->operands[slot].path && tool_is_output(slot))
            cg_text_format(&text, " %s=yes", request->operands[slot].name);
    if (status == TOOL_OK && text.failed) status = TOOL_NO_MEMORY();
    if (status == TOOL_OK && clgemm_problem_parse(text.data, problem) != CLGEMM_SUCCESS)
        status = TOOL_MISUSE("%s", clgemm_last_error());
    cg_text_free(&text);
    return status;
}

// With output padding, dy is shorter than the words say. If the library refuses the array's sizes,
// the draft keeps its own, and check_draft() reports them.
static void adopt_size_of_dy(const run_request *request, clgemm_problem *problem) {
    const tool_shape *dy = &request->operands[CLGEMM_A].shape;
    tool_shape usual;
    clgemm_type type = CLGEMM_NO_TYPE;
    if (clgemm_problem_get_tensor(problem, CLGEMM_A, &type, &usual.rank, usual.sizes,
                                  usual.strides) ||
        dy->rank != usual.rank)
        return;
    clgemm_problem_set_tensor(problem, CLGEMM_A, type, dy->rank, dy->sizes, usual.strides);
    if (clgemm_problem_validate(problem) != CLGEMM_SUCCESS)
        clgemm_problem_set_tensor(problem, CLGEMM_A, type, usual.rank, usual.sizes, usual.strides);
}

static bool has_quantiser(const run_request *request, int owner) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        if (request->operands[slot].path && cg_is_quantiser(slot) && cg_owner_of(slot) == owner)
            return true;
    return false;
}

static tool_status check_draft(const run_request *request, const tool_model *draft) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        const run_operand *operand = &request->operands[slot];
        const tool_tensor *tensor = &draft->tensors[slot];
        if (slot <= CLGEMM_B && tensor->type && !same_sizes(&operand->shape, draft, slot))
            return TOOL_FAIL("the other sizes need %s to be %s", operand->name,
                             tool_tuple_of(tensor->sizes, draft->rank).text);
        if (operand->block && !has_quantiser(request, slot))
            return TOOL_MISUSE("%s_block is given, but no scales or zero points", operand->name);
        if (slot == CLGEMM_C && tensor->type && !operand->path)
            return TOOL_MISUSE("beta is not 0, so c=C.npy is needed");
        if (cg_is_post_operand(slot) && tensor->type && !operand->path)
            return TOOL_MISUSE("post-op %d needs an operand, as in post=add:R.npy or %s=R.npy",
                               slot - TOOL_POST_SLOT, operand->name);
    }
    return TOOL_OK;
}

// One block serves scales and zero points, but for the dimensions in which either has one value.
static tool_status set_block(const run_request *request, const tool_model *draft, int slot,
                             clgemm_problem *problem) {
    int owner = cg_owner_of(slot);
    const char *text = request->operands[owner].block;
    const tool_shape *shape = &request->operands[slot].shape;
    char *end = NULL;
    int64_t block[2] = {strtoll(text, &end, 10), 0};
    if (*end == 'x') block[1] = strtoll(end + 1, &end, 10);
    if (*end || block[0] < 1 || block[1] < 1 || request->operation != CLGEMM_GEMM)
        return TOOL_MISUSE("%s_block is '%s', but must be rows by columns of a gemm, such as 32x1",
                           request->operands[owner].name, text);
    for (int i = 0; i < 2; i++) {
        int d = shape->rank - 2 + i;
        int64_t whole = draft->tensors[owner].sizes[draft->rank - 2 + i];
        if ((d < 0 || shape->sizes[d] == 1) && whole) block[i] = whole;
    }
    return tool_library(clgemm_problem_set_block(problem, tool_role_of(slot), 2, block));
}

static tool_status set_auxiliary(run_request *request, const tool_model *draft, int slot,
                                 clgemm_problem *problem) {
    run_operand *operand = &request->operands[slot];
    tool_shape *shape = &operand->shape;
    while (shape->rank > draft->rank && shape->sizes[0] == 1) run_remove_dimension(shape, 0);
    // A tensor as large as its owner is read fastest if it lies the same way.
    int owner = cg_owner_of(slot);
    bool is_alike = shape->rank == draft->rank && same_sizes(shape, draft, owner);
    TOOL_TRY(tool_library(
        clgemm_problem_set_tensor(problem, tool_role_of(slot), operand->type, shape->rank,
                                  shape->sizes, is_alike ? draft->tensors[owner].strides : NULL)));
    if (!cg_is_quantiser(slot) || !request->operands[owner].block) return TOOL_OK;
    return set_block(request, draft, slot, problem);
}

static tool_status set_tensors(run_request *request, const tool_model *draft,
                               clgemm_problem *problem) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        run_operand *operand = &request->operands[slot];
        const tool_tensor *tensor = &draft->tensors[slot];
        if (run_is_auxiliary_input(request, slot))
            TOOL_TRY(set_auxiliary(request, draft, slot, problem));
        else if (tensor->type)
            TOOL_TRY(tool_library(clgemm_problem_set_tensor(problem, tensor->role, operand->type,
                                                            draft->rank, tensor->sizes,
                                                            tensor->strides)));
        if (tensor->type && tool_is_output(slot))
            operand->shape = request->way->saved_shape(request, draft, slot);
    }
    tool_status status = tool_library(clgemm_problem_validate(problem));
    // That message starts with the name of a scale or zero point, and so of its owner.
    if (status != TOOL_OK && request->operation == CLGEMM_GEMM && strstr(tool_error(), "its block"))
        tool_set_error("%s, with %c_block=ROWSxCOLUMNS", tool_error(), *tool_error());
    return status;
}

// Adds the files and their shapes to the error.
static void list_arrays(const run_request *request) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        const run_operand *operand = &request->operands[slot];
        const tool_shape *shape = &operand->array.shape;
        if (operand->path && !tool_is_output(slot))
            tool_set_error("%s\n  %s=%s has shape %s", tool_error(), operand->name, operand->path,
                           tool_tuple_of(shape->sizes, shape->rank).text);
    }
}

tool_status run_make_problem(run_request *request, clgemm_problem **problem) {
    tool_model draft;
    tool_status status = parse_draft(request, problem);
    if (status == TOOL_OK && request->operation == CLGEMM_CONV_DATA)
        adopt_size_of_dy(request, *problem);
    if (status == TOOL_OK) status = tool_model_describe(*problem, &draft);
    if (status == TOOL_OK) status = check_draft(request, &draft);
    if (status == TOOL_OK) TOOL_TRY(run_choose_types(request, &draft));
    if (status == TOOL_OK) status = set_tensors(request, &draft, *problem);
    if (status == TOOL_FAILED) list_arrays(request);
    return status;
}
