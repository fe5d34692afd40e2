#include "common/operations.h"

#include <stdlib.h>
#include <string.h>

double tool_round_to(clgemm_type type, double value) {
    unsigned char bytes[sizeof(double)] = {0};
    clgemm_encode(cg_real_type(type), &value, 1, bytes, 0);
    clgemm_decode(cg_real_type(type), bytes, 0, 1, &value);
    return value;
}

static tool_status describe_tensor(const clgemm_problem *problem, int slot, tool_tensor *tensor) {
    tensor->role = tool_role_of(slot);
    TOOL_TRY(tool_library(clgemm_problem_get_tensor(problem, tensor->role, &tensor->type, NULL,
                                                    tensor->sizes, tensor->strides)));
    if (!tensor->type) return TOOL_OK;
    for (int d = 0; d < CLGEMM_MAX_RANK; d++) tensor->block[d] = 1;
    if (cg_is_quantiser(slot))
        TOOL_TRY(tool_library(clgemm_problem_get_block(problem, tensor->role, tensor->block)));
    return tool_library(clgemm_problem_get_storage(problem, tensor->role, &tensor->bytes,
                                                   &tensor->alignment, &tensor->packed));
}

// Once the problem is known to be valid, the getters of its settings cannot fail.
tool_status tool_model_describe(const clgemm_problem *problem, tool_model *model) {
    *model = (tool_model){.problem = problem, .groups = 1};
    TOOL_TRY(tool_library(clgemm_problem_get_operation(problem, &model->operation)));
    clgemm_problem_get_tensor(problem, CLGEMM_D, NULL, &model->rank, NULL, NULL);
    double alpha[2];
    double beta[2];
    clgemm_problem_get_complex_scalars(problem, alpha, beta);
    model->alpha = alpha[0];
    model->alpha_imag = alpha[1];
    model->beta = beta[0];
    model->beta_imag = beta[1];
    clgemm_problem_get_math(problem, &model->math);
    clgemm_problem_get_rounding(problem, &model->rounding, NULL);
    clgemm_problem_get_post_op_count(problem, &model->post_count);
    for (int i = 0; i < model->post_count; i++) {
        cg_post_op *post = &model->post[i];
        clgemm_problem_get_post_op(problem, i, &post->op, &post->p, &post->q);
    }
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        TOOL_TRY(describe_tensor(problem, slot, &model->tensors[slot]));
    if (tool_operation_of(model)->describe) tool_operation_of(model)->describe(model);
    return TOOL_OK;
}

void tool_model_free(tool_model *model) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        free(model->tensors[slot].values);
        free(model->tensors[slot].pattern);
    }
    *model = (tool_model){0};
}

int64_t tool_model_depth(const tool_model *model) { return tool_operation_of(model)->depth(model); }

double tool_model_flops(const tool_model *model) {
    if (tool_operation_of(model)->flops) return tool_operation_of(model)->flops(model);
    return 2 * (double)tool_tensor_elements(&model->tensors[CLGEMM_D], model->rank) *
           (double)tool_model_depth(model);
}

int64_t tool_tensor_elements(const tool_tensor *tensor, int rank) {
    int64_t elements = tensor->bytes != 0;
    for (int d = 0; d < rank && elements; d++)
        elements =
            elements > INT64_MAX / tensor->sizes[d] ? INT64_MAX : elements * tensor->sizes[d];
    return elements;
}

int64_t tool_tensor_offset(const tool_tensor *tensor, int rank, const int64_t *index) {
    int64_t offset = 0;
    for (int d = 0; d < rank; d++) offset += index[d] * tensor->strides[d];
    return offset;
}

bool tool_next_index(const int64_t *sizes, int rank, int64_t *index) {
    for (int d = rank - 1; d >= 0; d--) {
        if (++index[d] < sizes[d]) return true;
        index[d] = 0;
    }
    return false;
}

tool_status tool_tensor_adopt(tool_tensor *tensor, double *values, size_t count) {
    size_t bits = (size_t)cg_bits_of(tensor->type, (int64_t)count);
    size_t copies = bits % 8 ? 2 : 1; // a pattern is whole bytes
    free(tensor->values);
    free(tensor->pattern);
    tensor->values = values;
    tensor->period = count;
    tensor->pattern_bytes = copies * bits / 8;
    tensor->pattern = calloc(tensor->pattern_bytes + 1, 1);
    if (!tensor->pattern) return TOOL_NO_MEMORY();
    for (size_t copy = 0; copy < copies; copy++)
        clgemm_encode(tensor->type, values, count, tensor->pattern, copy * count);
    return tool_library(clgemm_decode(tensor->type, tensor->pattern, 0, count, values));
}

void tool_tensor_expand(const tool_tensor *tensor, void *memory) {
    for (size_t at = 0; at < tensor->bytes; at += tensor->pattern_bytes) {
        size_t left = tensor->bytes - at;
        memcpy((char *)memory + at, tensor->pattern,
               left < tensor->pattern_bytes ? left : tensor->pattern_bytes);
    }
}
