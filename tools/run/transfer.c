// Moves elements between an array and a tensor, whose orders and types may differ.
#include "run/request.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Steps through an array and its tensor together, a line at a time. The two have the same
// dimensions in the same order, but for those of size 1.
typedef struct {
    int outer_rank;
    int64_t index[CLGEMM_MAX_RANK], sizes[CLGEMM_MAX_RANK];
    int64_t array_strides[CLGEMM_MAX_RANK], tensor_strides[CLGEMM_MAX_RANK];
    int64_t length, array_at, array_step, tensor_at, tensor_step; // of the line
} walk;

static walk first_line(const tool_shape *shape, const tool_tensor *tensor, int rank) {
    walk w = {.length = 1};
    int count = 0;
    for (int d = 0; d < shape->rank; d++)
        if (shape->sizes[d] != 1) w.array_strides[count++] = shape->strides[d];
    for (int d = 0; d < rank; d++) {
        if (tensor->sizes[d] == 1) continue;
        w.length = w.sizes[w.outer_rank] = tensor->sizes[d];
        w.array_step = w.array_strides[w.outer_rank];
        w.tensor_step = w.tensor_strides[w.outer_rank++] = tensor->strides[d];
    }
    w.outer_rank -= w.outer_rank > 0;
    return w;
}

static bool next_line(walk *w) {
    if (!tool_next_index(w->sizes, w->outer_rank, w->index)) return false;
    w->array_at = w->tensor_at = 0;
    for (int d = 0; d < w->outer_rank; d++) {
        w->array_at += w->index[d] * w->array_strides[d];
        w->tensor_at += w->index[d] * w->tensor_strides[d];
    }
    return true;
}

// Floats may be rounded to a float type, though not from beyond its range. All else is exact.
static const char *objection(const tool_array *array, clgemm_type type, double value,
                             double stored) {
    const cg_type_info *facts = cg_type(type);
    if (array->kind != TOOL_FLOAT && fabs(value) >= RUN_EXACT_BELOW) return "is too large for";
    if (stored == value || (isnan(stored) && isnan(value))) return NULL;
    if (facts->is_integer && value != floor(value)) return "is no whole number, and not a value of";
    if (facts->is_integer || (facts->is_exponent && value < facts->lowest) || !isfinite(value) ||
        isinf(stored))
        return "is outside the range of";
    if (clgemm_type_bits(type) <= 8 &&
        fabs(value) > facts->highest + exp2(logb(facts->highest) - facts->fraction_bits - 1))
        return "is outside the range of";
    return array->kind == TOOL_FLOAT ? NULL : "is not a value of";
}

static tool_status refuse(const run_operand *operand, int64_t offset, const char *reason) {
    const tool_shape *shape = &operand->array.shape;
    int64_t index[CLGEMM_MAX_RANK];
    for (int d = 0; d < shape->rank; d++) index[d] = offset / shape->strides[d] % shape->sizes[d];
    return TOOL_FAIL("%s: %.10g, at %s, %s %s, the type of %s", operand->path,
                     tool_array_value(&operand->array, offset),
                     tool_tuple_of(index, shape->rank).text, reason,
                     clgemm_type_name(operand->type), operand->name);
}

// Checkpoints keep e8m0 and nf4 in uint8, as their codes.
static bool holds_codes(const run_operand *operand) {
    const cg_type_info *facts = cg_type(operand->type);
    return tool_array_type(&operand->array) == CLGEMM_U8 && (facts->is_exponent || facts->table);
}

static tool_status convert_line(const run_operand *operand, const walk *w, unsigned char *memory,
                                int64_t *rounded) {
    for (int64_t i = 0; i < w->length; i++) {
        int64_t from = w->array_at + i * w->array_step;
        size_t to = (size_t)(w->tensor_at + i * w->tensor_step);
        double value = tool_array_value(&operand->array, from);
        if (holds_codes(operand)) {
            const uint8_t code = (uint8_t)value;
            if (code >> clgemm_type_bits(operand->type))
                return refuse(operand, from, "is no code of");
            clgemm_decode(operand->type, &code, 0, 1, &value);
        }
        double stored = 0;
        clgemm_encode(operand->type, &value, 1, memory, to);
        clgemm_decode(operand->type, memory, to, 1, &stored);
        const char *reason = objection(&operand->array, operand->type, value, stored);
        if (reason) return refuse(operand, from, reason);
        *rounded += stored != value && !isnan(value);
    }
    return TOOL_OK;
}

// Each part is converted as a real number. Those of a real array have imaginary parts of 0.
static tool_status convert_complex_line(const run_operand *operand, walk w, unsigned char *memory,
                                        int64_t *rounded) {
    run_operand parts = *operand;
    bool has_two = operand->array.kind == TOOL_COMPLEX;
    parts.type = cg_real_type(operand->type);
    w.tensor_at *= 2;
    w.tensor_step *= 2;
    if (!has_two) return convert_line(&parts, &w, memory, rounded);
    parts.array = tool_array_of_parts(operand->array);
    w.array_at *= 2;
    w.array_step *= 2;
    int64_t counts[2] = {0, 0};
    for (int part = 0; part < 2; part++, w.array_at++, w.tensor_at++)
        TOOL_TRY(convert_line(&parts, &w, memory, &counts[part]));
    *rounded += counts[counts[1] > counts[0]];
    return TOOL_OK;
}

// A tensor in a block format, as the bytes that its array has.
static tool_tensor as_bytes(tool_tensor tensor, int rank) {
    for (int d = 0; d < rank; d++) {
        int64_t *count = tensor.strides[d] == 1 ? &tensor.sizes[d] : &tensor.strides[d];
        *count = cg_bytes_of(tensor.type, *count);
    }
    tensor.type = CLGEMM_U8;
    return tensor;
}

tool_status run_load(const run_operand *operand, tool_tensor *tensor, int rank, int64_t *rounded) {
    const tool_array *array = &operand->array;
    *rounded = 0;
    if (!tensor->bytes) return TOOL_OK;
    tensor->pattern = calloc(tensor->bytes, 1);
    tensor->pattern_bytes = tensor->bytes;
    if (!tensor->pattern) return TOOL_NO_MEMORY();
    const tool_tensor stored = cg_block_of(tensor->type) ? as_bytes(*tensor, rank) : *tensor;
    bool is_copy = array->kind == TOOL_RAW || tool_array_type(array) == stored.type;
    walk w = first_line(&operand->shape, &stored, rank);
    do {
        if (!is_copy)
            TOOL_TRY(cg_is_complex(tensor->type)
                         ? convert_complex_line(operand, w, tensor->pattern, rounded)
                         : convert_line(operand, &w, tensor->pattern, rounded));
        for (int64_t i = 0; is_copy && i < w.length; i++)
            tool_array_item(array, w.array_at + i * w.array_step,
                            tensor->pattern +
                                (w.tensor_at + i * w.tensor_step) * array->item_bytes);
    } while (next_line(&w));
    return TOOL_OK;
}

static void append_line(const walk *w, clgemm_type from, const unsigned char *memory,
                        clgemm_type to, cg_text *file) {
    size_t item_bytes = (size_t)clgemm_type_bits(to) / 8;
    if (from == to && w->tensor_step == 1) {
        cg_text_append(file, memory + (size_t)w->tensor_at * item_bytes,
                       (size_t)w->length * item_bytes);
        return;
    }
    for (int64_t i = 0; i < w->length; i++) {
        unsigned char item[2 * sizeof(double)];
        double value[2] = {0, 0};
        clgemm_decode(from, memory, (size_t)(w->tensor_at + i * w->tensor_step), 1, value);
        clgemm_encode(to, value, 1, item, 0);
        cg_text_append(file, item, item_bytes);
    }
}

tool_status run_save(const run_operand *operand, const tool_tensor *tensor, int rank,
                     const unsigned char *bytes) {
    tool_array array = tool_array_for(tensor->type, &operand->shape);
    cg_text file = {0};
    tool_npy_header(&array, &file);
    walk w = first_line(&array.shape, tensor, rank);
    for (bool more = tensor->bytes; more; more = next_line(&w))
        append_line(&w, tensor->type, bytes, tool_array_type(&array), &file);
    tool_status status =
        file.failed ? TOOL_NO_MEMORY() : tool_write_file(operand->path, file.data, file.length);
    cg_text_free(&file);
    return status;
}
