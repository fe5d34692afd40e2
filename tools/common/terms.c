#include "common/terms.h"

#include <math.h>
#include <string.h>

enum { CHUNK = 256 };

tool_line tool_line_from(const tool_model *model, int input, const int64_t *index, int dim) {
    tool_line made = {.input = input, .dim = dim, .step = 1};
    memcpy(made.index, index, (size_t)model->rank * sizeof *index);
    return made;
}

static double value_of(const tool_tensor *tensor, int64_t offset) {
    size_t at = (size_t)offset;
    return tensor->values[at % tensor->period];
}

double tool_value_at(const tool_model *model, int slot, const int64_t *index) {
    const tool_tensor *tensor = &model->tensors[slot];
    int64_t offset = 0;
    for (int d = 0; d < model->rank; d++)
        if (tensor->strides[d]) offset += index[d] / tensor->block[d] * tensor->strides[d];
    return value_of(tensor, offset);
}

static void dequantise(const tool_model *model, tool_line walk, int count, double *values) {
    int scale = walk.input == CLGEMM_A ? CLGEMM_A_SCALE : CLGEMM_B_SCALE;
    int zero = walk.input == CLGEMM_A ? CLGEMM_A_ZERO : CLGEMM_B_ZERO;
    int min = cg_min_of(walk.input);
    if (!model->tensors[scale].type && !model->tensors[zero].type) return;
    for (int i = 0; i < count; i++, walk.index[walk.dim] += walk.step) {
        if (model->tensors[zero].type) values[i] -= tool_value_at(model, zero, walk.index);
        if (model->tensors[scale].type) values[i] *= tool_value_at(model, scale, walk.index);
        if (model->tensors[min].type) values[i] += tool_value_at(model, min, walk.index);
    }
}

// Takes the walk's next `count` values; with no walk, ones.
static void take(const tool_model *model, tool_line *walk, int count, double *values) {
    if (!walk) {
        for (int i = 0; i < count; i++) values[i] = 1;
        return;
    }
    const tool_tensor *tensor = &model->tensors[walk->input];
    size_t at = (size_t)tool_tensor_offset(tensor, model->rank, walk->index) % tensor->period;
    size_t step = (size_t)(tensor->strides[walk->dim] * walk->step) % tensor->period;
    for (int i = 0; i < count; i++) {
        values[i] = tensor->values[at];
        at = at + step < tensor->period ? at + step : at + step - tensor->period;
    }
    dequantise(model, *walk, count, values);
    walk->index[walk->dim] += count * walk->step;
}

// Adds to the sum, and keeps in `rest` what rounding takes from it (Knuth's two-sum).
static void add_precisely(tool_terms *terms, double value) {
    double sum = terms->sum + value;
    double taken = sum - terms->sum;
    if (isfinite(sum)) terms->rest += (terms->sum - (sum - taken)) + (value - taken);
    terms->sum = sum;
}

// Moves into the sum as much of the rest as it can hold.
static void settle(tool_terms *terms) {
    double rest = terms->rest;
    terms->rest = 0;
    add_precisely(terms, rest);
}

// For integers whose products, or their sums, pass 2^53.
static void add_large_products(const double *left, const double *right, int count,
                               tool_terms *terms) {
    for (int i = 0; i < count; i++) {
        double term = left[i] * right[i];
        add_precisely(terms, term);
        terms->rest += fma(left[i], right[i], -term);
    }
}

void tool_add_products(const tool_model *model, tool_line a, const tool_line *other, int64_t length,
                       tool_terms *terms) {
    tool_line b = other ? *other : a;
    double left[CHUNK];
    double right[CHUNK];
    for (; length > 0; length -= CHUNK) {
        int count = length < CHUNK ? (int)length : CHUNK;
        take(model, &a, count, left);
        take(model, other ? &b : NULL, count, right);
        tool_terms chunk = {0};
        for (int i = 0; i < count; i++) {
            double term = left[i] * right[i];
            chunk.sum += term;
            chunk.magnitudes += fabs(term);
            chunk.squares += term * term;
        }
        if (chunk.magnitudes >= 0x1p53 && isfinite(chunk.magnitudes))
            add_large_products(left, right, count, terms);
        else
            add_precisely(terms, chunk.sum);
        settle(terms);
        terms->magnitudes += chunk.magnitudes;
        terms->squares += chunk.squares;
        terms->count += count;
    }
}
