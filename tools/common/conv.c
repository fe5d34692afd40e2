// The terms of a convolution's passes.
#include "common/operations.h"

static void describe(tool_model *model) {
    clgemm_problem_get_convolution(model->problem, NULL, model->stride, model->dilation,
                                   model->pad_begin, model->pad_end, &model->groups);
}

static int64_t spatial_size(const tool_model *model, int slot) {
    int64_t size = 1;
    for (int d = 2; d < model->rank; d++) size *= model->tensors[slot].sizes[d];
    return size;
}

static int64_t depth(const tool_model *model) {
    const int64_t *b = model->tensors[CLGEMM_B].sizes;
    int64_t channels = model->operation == CLGEMM_CONV_DATA ? b[0] / model->groups : b[0];
    return (model->operation == CLGEMM_CONV_FORWARD ? b[1] : channels) *
           spatial_size(model, CLGEMM_B);
}

// With a stride, most taps of an element of dx meet no element of dy; so dgrad counts from dy.
static double flops(const tool_model *model) {
    bool is_dgrad = model->operation == CLGEMM_CONV_DATA;
    int64_t terms =
        is_dgrad ? model->tensors[CLGEMM_B].sizes[1] * spatial_size(model, CLGEMM_B) : depth(model);
    return 2 *
           (double)tool_tensor_elements(&model->tensors[is_dgrad ? CLGEMM_A : CLGEMM_D],
                                        model->rank) *
           (double)terms;
}

// Where in x the tap `tap` of output `output` falls, in dimension `d`.
static int64_t input_of(const tool_model *model, int d, int64_t output, int64_t tap) {
    return output * model->stride[d - 2] + tap * model->dilation[d - 2] - model->pad_begin[d - 2];
}

static void add_forward(const tool_model *model, const int64_t *index, tool_terms *terms) {
    const int64_t *filter = model->tensors[CLGEMM_B].sizes;
    tool_line x = tool_line_from(model, CLGEMM_A, index, 1);
    tool_line w = {.input = CLGEMM_B, .index = {index[1]}, .dim = 1, .step = 1};
    x.index[1] = index[1] / (filter[0] / model->groups) * filter[1];
    do {
        bool inside = true;
        for (int d = 2; d < model->rank; d++) {
            x.index[d] = input_of(model, d, index[d], w.index[d]);
            inside &= x.index[d] >= 0 && x.index[d] < model->tensors[CLGEMM_A].sizes[d];
        }
        if (inside) tool_add_products(model, x, &w, filter[1], terms);
    } while (tool_next_index(filter + 2, model->rank - 2, w.index + 2));
}

static void add_data(const tool_model *model, const int64_t *index, tool_terms *terms) {
    const int64_t *filter = model->tensors[CLGEMM_B].sizes;
    int64_t outputs = filter[0] / model->groups;
    tool_line dy = tool_line_from(model, CLGEMM_A, index, 1);
    dy.index[1] = index[1] / filter[1] * outputs;
    tool_line w = {.input = CLGEMM_B, .index = {dy.index[1], index[1] % filter[1]}, .step = 1};
    do {
        bool meets = true;
        for (int d = 2; d < model->rank; d++) {
            int64_t distance = index[d] - input_of(model, d, 0, w.index[d]);
            dy.index[d] = distance / model->stride[d - 2];
            meets &= distance >= 0 && distance % model->stride[d - 2] == 0 &&
                     dy.index[d] < model->tensors[CLGEMM_A].sizes[d];
        }
        if (meets) tool_add_products(model, dy, &w, outputs, terms);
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
    tool_line x = {.input = CLGEMM_A, .dim = last, .step = model->stride[last - 2]};
    tool_line dy = {.input = CLGEMM_B, .index = {0, index[0]}, .dim = last, .step = 1};
    x.index[1] = index[0] / (output[1] / model->groups) * (input[1] / model->groups) + index[1];
    dy.index[last] = first;
    for (; first < end && dy.index[0] < output[0]; x.index[0] = ++dy.index[0]) {
        do {
            bool inside = true;
            for (int d = 2; d <= last; d++) {
                x.index[d] = input_of(model, d, dy.index[d], index[d]);
                inside &= x.index[d] >= 0 && x.index[d] < input[d];
            }
            if (inside) tool_add_products(model, x, &dy, end - first, terms);
        } while (tool_next_index(output + 2, last - 2, dy.index + 2));
    }
}

static void add_bias_gradient(const tool_model *model, int64_t channel, tool_terms *terms) {
    const int64_t *output = model->tensors[CLGEMM_B].sizes;
    int last = model->rank - 1;
    tool_line dy = {.input = CLGEMM_B, .index = {0, channel}, .dim = last, .step = 1};
    for (; dy.index[0] < output[0]; dy.index[0]++) {
        do tool_add_products(model, dy, NULL, output[last], terms);
        while (tool_next_index(output + 2, last - 2, dy.index + 2));
    }
}

static void add_terms(const tool_model *model, int slot, const int64_t *index, tool_terms *terms) {
    if (slot == CLGEMM_B_SUMS)
        add_bias_gradient(model, index[1], terms);
    else if (model->operation == CLGEMM_CONV_FORWARD)
        add_forward(model, index, terms);
    else if (model->operation == CLGEMM_CONV_DATA)
        add_data(model, index, terms);
    else
        add_weights(model, index, terms);
}

const tool_operation tool_conv = {
    .depth = depth, .add_terms = add_terms, .describe = describe, .flops = flops};
