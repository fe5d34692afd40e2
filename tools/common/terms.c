#include "common/terms.h"

#include <math.h>
#include <string.h>

enum { CHUNK = 256 };

// A straight walk through A or B: `dim` grows by `step` from `index`.
typedef struct {
    int input;
    int64_t index[CLGEMM_MAX_RANK];
    int dim;
    int64_t step;
} line;

static line line_from(const tool_model *model, int input, const int64_t *index, int dim) {
    line made = {.input = input, .dim = dim, .step = 1};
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

static void dequantise(const tool_model *model, line walk, int count, double *values) {
    int scale = walk.input == CLGEMM_A ? CLGEMM_A_SCALE : CLGEMM_B_SCALE;
    int zero = walk.input == CLGEMM_A ? CLGEMM_A_ZERO : CLGEMM_B_ZERO;
    if (!model->tensors[scale].type && !model->tensors[zero].type) return;
    for (int i = 0; i < count; i++, walk.index[walk.dim] += walk.step) {
        if (model->tensors[zero].type) values[i] -= tool_value_at(model, zero, walk.index);
        if (model->tensors[scale].type) values[i] *= tool_value_at(model, scale, walk.index);
    }
}

// Takes the walk's next `count` values; with no walk, ones.
static void take(const tool_model *model, line *walk, int count, double *values) {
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

static void add_products(const tool_model *model, line a, const line *other, int64_t length,
                         tool_terms *terms) {
    line b = other ? *other : a;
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

static void add_gemm(const tool_model *model, int slot, const int64_t *index, tool_terms *terms) {
    line a = line_from(model, CLGEMM_A, index, model->rank - 1);
    line b = line_from(model, CLGEMM_B, index, model->rank - 2);
    a.index[a.dim] = b.index[b.dim] = 0;
    add_products(model, slot == CLGEMM_B_SUMS ? b : a, slot == CLGEMM_D ? &b : NULL,
                 tool_model_depth(model), terms);
}

// Where in x the tap `tap` of output `output` falls, in dimension `d`.
static int64_t input_of(const tool_model *model, int d, int64_t output, int64_t tap) {
    return output * model->stride[d - 2] + tap * model->dilation[d - 2] - model->pad_begin[d - 2];
}

static void add_forward(const tool_model *model, const int64_t *index, tool_terms *terms) {
    const int64_t *filter = model->tensors[CLGEMM_B].sizes;
    line x = line_from(model, CLGEMM_A, index, 1);
    line w = {.input = CLGEMM_B, .index = {index[1]}, .dim = 1, .step = 1};
    x.index[1] = index[1] / (filter[0] / model->groups) * filter[1];
    do {
        bool inside = true;
        for (int d = 2; d < model->rank; d++) {
            x.index[d] = input_of(model, d, index[d], w.index[d]);
            inside &= x.index[d] >= 0 && x.index[d] < model->tensors[CLGEMM_A].sizes[d];
        }
        if (inside) add_products(model, x, &w, filter[1], terms);
    } while (tool_next_index(filter + 2, model->rank - 2, w.index + 2));
}

static void add_data(const tool_model *model, const int64_t *index, tool_terms *terms) {
    const int64_t *filter = model->tensors[CLGEMM_B].sizes;
    int64_t outputs = filter[0] / model->groups;
    line dy = line_from(model, CLGEMM_A, index, 1);
    dy.index[1] = index[1] / filter[1] * outputs;
    line w = {.input = CLGEMM_B, .index = {dy.index[1], index[1] % filter[1]}, .step = 1};
    do {
        bool meets = true;
        for (int d = 2; d < model->rank; d++) {
            int64_t distance = index[d] - input_of(model, d, 0, w.index[d]);
            dy.index[d] = distance / model->stride[d - 2];
            meets &= distance >= 0 && distance % model->stride[d - 2] == 0 &&
                     dy.index[d] < model->tensors[CLGEMM_A].sizes[d];
        }
        if (meets) add_products(model, dy, &w, outputs, terms);
    } while (tool_next_index(filter + 2, model->rank - 2, w.index + 2));
}

// Walks each row of one channel of dy, as far as the tap lies inside x.
static void add_weights(const tool_model *model, const int64_t *index, tool_terms *terms) {
    const int64_t *input = model->tensors[CLGEMM_A].sizes;
    const int64_t *output = model->tensors[CLGEMM_B].sizes;
    int last = model->rank - 1;
    int64_t first = 0;
    int64_t end = output[last];
    while (first < end && input_of(model, last, first, index[last]) < 0) first++;
    while (first < end && input_of(model, last, end - 1, index[last]) >= input[last]) end--;
    line x = {.input = CLGEMM_A, .dim = last, .step = model->stride[last - 2]};
    line dy = {.input = CLGEMM_B, .index = {0, index[0]}, .dim = last, .step = 1};
    x.index[1] = index[0] / (output[1] / model->groups) * (input[1] / model->groups) + index[1];
    dy.index[last] = first;
    for (; first < end && dy.index[0] < output[0]; x.index[0] = ++dy.index[0]) {
        do {
            bool inside = true;
            for (int d = 2; d <= last; d++) {
                x.index[d] = input_of(model, d, dy.index[d], index[d]);
                inside &= x.index[d] >= 0 && x.index[d] < input[d];
            }
            if (inside) add_products(model, x, &dy, end - first, terms);
        } while (tool_next_index(output + 2, last - 2, dy.index + 2));
    }
}

static void add_bias_gradient(const tool_model *model, int64_t channel, tool_terms *terms) {
    const int64_t *output = model->tensors[CLGEMM_B].sizes;
    int last = model->rank - 1;
    line dy = {.input = CLGEMM_B, .index = {0, channel}, .dim = last, .step = 1};
    for (; dy.index[0] < output[0]; dy.index[0]++) {
        do add_products(model, dy, NULL, output[last], terms);
        while (tool_next_index(output + 2, last - 2, dy.index + 2));
    }
}

tool_terms tool_terms_of(const tool_model *model, int slot, const int64_t *index) {
    tool_terms terms = {0};
    if (tool_model_depth(model) == 0) return terms;
    if (model->operation == CLGEMM_GEMM)
        add_gemm(model, slot, index, &terms);
    else if (slot == CLGEMM_B_SUMS)
        add_bias_gradient(model, index[1], &terms);
    else if (model->operation == CLGEMM_CONV_FORWARD)
        add_forward(model, index, &terms);
    else if (model->operation == CLGEMM_CONV_DATA)
        add_data(model, index, &terms);
    else
        add_weights(model, index, &terms);
    return terms;
}
