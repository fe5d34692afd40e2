// A language model's linear layer, y = silu(x * W + bias). Activations are f16. Weights are 4-bit
// integers with a scale and a zero point for each 32 inputs, and are packed once, at load time.
#include "application.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TOKENS = 8, INPUTS = 256, OUTPUTS = 96, GROUP = 32, GROUPS = INPUTS / GROUP, LEVELS = 16 };

static double x[TOKENS][INPUTS], bias[OUTPUTS], y[TOKENS][OUTPUTS];
// A weight is scale * (code - zero).
static double codes[INPUTS][OUTPUTS], scales[GROUPS][OUTPUTS], zeros[GROUPS][OUTPUTS];

typedef struct {
    clgemm_role role;
    clgemm_type type;
    int64_t sizes[2];
    const double *values;
} tensor;

enum { WEIGHTS = 0, RESULT = 1, TENSORS = 6 };

// The size of a group follows from the shape of the scales.
static const tensor tensors[TENSORS] = {
    [WEIGHTS] = {CLGEMM_B, CLGEMM_U4, {INPUTS, OUTPUTS}, (double *)codes},
    [RESULT] = {CLGEMM_D, CLGEMM_F16, {TOKENS, OUTPUTS}, (double *)y},
    {CLGEMM_A, CLGEMM_F16, {TOKENS, INPUTS}, (double *)x},
    {CLGEMM_B_SCALE, CLGEMM_F32, {GROUPS, OUTPUTS}, (double *)scales},
    {CLGEMM_B_ZERO, CLGEMM_U4, {GROUPS, OUTPUTS}, (double *)zeros},
    {CLGEMM_BIAS, CLGEMM_F32, {1, OUTPUTS}, bias},
};

// Spreads the 16 codes over the range of one group of made-up weights.
static void quantise_group(int group, int output) {
    double weights[GROUP];
    double low = 0;
    double high = 0;
    for (int i = 0; i < GROUP; i++) {
        weights[i] = (double)random_value() / 4;
        low = fmin(low, weights[i]);
        high = fmax(high, weights[i]);
    }
    double scale = scales[group][output] = (high - low) / (LEVELS - 1);
    double zero = zeros[group][output] = round(-low / scale);
    for (int i = 0; i < GROUP; i++)
        codes[group * GROUP + i][output] = fmin(round(weights[i] / scale) + zero, LEVELS - 1);
}

static void make_data(void) {
    for (int output = 0; output < OUTPUTS; output++) {
        bias[output] = (double)random_value();
        for (int group = 0; group < GROUPS; group++) quantise_group(group, output);
    }
    for (int token = 0; token < TOKENS; token++)
        for (int i = 0; i < INPUTS; i++) x[token][i] = (double)random_value();
}

static clgemm_problem *describe_layer(void) {
    clgemm_problem *problem = NULL;
    CHECK(clgemm_problem_create(CLGEMM_GEMM, &problem));
    for (const tensor *t = tensors; t < tensors + TENSORS; t++)
        CHECK(clgemm_problem_set_tensor(problem, t->role, t->type, 2, t->sizes, NULL));
    CHECK(clgemm_problem_add_post_op(problem, CLGEMM_SILU, 0, 0));
    return problem;
}

static clgemm_arg upload(const application *app, const tensor *t) {
    size_t count = (size_t)(t->sizes[0] * t->sizes[1]);
    size_t bytes = (count * (size_t)clgemm_type_bits(t->type) + 7) / 8;
    void *stored = calloc(bytes, 1);
    CHECK(clgemm_encode(t->type, t->values, count, stored, 0));
    cl_mem buffer = make_buffer(app, bytes, stored);
    free(stored);
    return clgemm_arg_buffer(t->role, buffer, 0);
}

// Replaces the weights by their packed form, which serves any number of tokens.
static void pack_weights(const application *app, clgemm_context *context, clgemm_problem *problem,
                         clgemm_arg *weights) {
    clgemm_plan *pack = NULL;
    size_t bytes = 0;
    CHECK(clgemm_plan_create_pack(context, problem, CLGEMM_B, &pack, &bytes));
    cl_mem packed = make_buffer(app, bytes, NULL);
    const clgemm_arg args[] = {*weights, clgemm_arg_buffer(CLGEMM_D, packed, 0)};
    CHECK(clgemm_plan_enqueue(pack, app->queue, args, COUNT(args), 0, NULL, NULL));
    clgemm_plan_destroy(pack);
    clReleaseMemObject(weights->value.buffer);
    weights->value.buffer = packed;
    CHECK(clgemm_problem_set_packed(problem, CLGEMM_B, true));
    printf("%d weights take %zu bytes\n", INPUTS * OUTPUTS, bytes);
}

// The margin is for rounding x, the weights and y to f16.
static bool is_right(int token, int output) {
    double sum = bias[output];
    for (int i = 0; i < INPUTS; i++)
        sum +=
            x[token][i] * scales[i / GROUP][output] * (codes[i][output] - zeros[i / GROUP][output]);
    return fabs(y[token][output] - sum / (1 + exp(-sum))) <= 0.01;
}

int main(void) {
    make_data();
    application app = open_application(0);
    clgemm_context *context = NULL;
    CHECK(clgemm_context_create_for_queue(app.queue, NULL, &context));
    clgemm_problem *layer = describe_layer();
    clgemm_arg args[TENSORS];
    for (int i = 0; i < TENSORS; i++) args[i] = upload(&app, &tensors[i]);
    pack_weights(&app, context, layer, &args[WEIGHTS]);

    CHECK(clgemm_run(context, app.queue, layer, args, TENSORS, 0, NULL, NULL));

    cl_half halves[TOKENS * OUTPUTS];
    read_buffer(&app, args[RESULT].value.buffer, sizeof halves, halves);
    CHECK(clgemm_decode(CLGEMM_F16, halves, 0, COUNT(halves), (double *)y));
    int right_count = 0;
    for (int token = 0; token < TOKENS; token++)
        for (int output = 0; output < OUTPUTS; output++) right_count += is_right(token, output);
    printf("%d of %d values match the host's\n", right_count, TOKENS * OUTPUTS);

    for (int i = 0; i < TENSORS; i++) clReleaseMemObject(args[i].value.buffer);
    clgemm_problem_destroy(layer);
    clgemm_context_destroy(context);
    close_application(&app);
    return right_count == TOKENS * OUTPUTS ? EXIT_SUCCESS : EXIT_FAILURE;
}
