// One decoder block: RMS norm, causal attention with grouped queries, RMS norm, SwiGLU. Heads are
// never copied or transposed, since strides say where they lie. Attention is one fused call, and
// the activation, the gate and both residuals are fused into the products.
//
// usage: example_transformer_block [FILE], where FILE gets the input, the weights and the output
#include "application.h"

#include <math.h>
#include <stdio.h>

enum { TOKENS = 19, GROUPS = 2, SHARING = 3, HEAD = 16, WIDTH = GROUPS * SHARING * HEAD };
enum { KEYS = WIDTH, VALUES = KEYS + GROUPS * HEAD, QKV = VALUES + GROUPS * HEAD, HIDDEN = 200 };

// Each work-item takes one row.
static const char *const kernels =
    "kernel void rms_norm(global const float *x, global float *y) {\n"
    "    int first = get_global_id(0) * WIDTH;\n"
    "    float squares = 0;\n"
    "    for (int i = first; i < first + WIDTH; i++) squares += x[i] * x[i];\n"
    "    for (int i = first; i < first + WIDTH; i++) y[i] = x[i] * rsqrt(squares / WIDTH + "
    "1e-6f);\n"
    "}\n";

// The buffers. Weights are (out, in), as PyTorch keeps them.
enum { X, W_QKV, BIAS_QKV, W_OUT, W_UP, W_GATE, W_DOWN, GIVEN };
enum { NORMED = GIVEN, PROJECTED, MIXED, UP, GATED, BUFFERS };

static const struct {
    int rows, columns;
} shapes[BUFFERS] = {
    [X] = {TOKENS, WIDTH},      [W_QKV] = {QKV, WIDTH},     [BIAS_QKV] = {1, QKV},
    [W_OUT] = {WIDTH, WIDTH},   [W_UP] = {HIDDEN, WIDTH},   [W_GATE] = {HIDDEN, WIDTH},
    [W_DOWN] = {WIDTH, HIDDEN}, [NORMED] = {TOKENS, WIDTH}, [PROJECTED] = {TOKENS, QKV},
    [MIXED] = {TOKENS, WIDTH},  [UP] = {TOKENS, HIDDEN},    [GATED] = {TOKENS, HIDDEN}};

typedef struct {
    application app;
    clgemm_context *context;
    cl_program program;
    cl_mem buffers[BUFFERS];
} block;

// A problem, and the buffers that are bound to it so far.
typedef struct {
    const block *owner;
    clgemm_problem *problem;
    clgemm_arg args[4];
    size_t count;
} product;

static product begin(const block *b, clgemm_operation operation) {
    product p = {.owner = b};
    CHECK(clgemm_problem_create(operation, &p.problem));
    return p;
}

static void bind_view(product *p, clgemm_role role, int buffer, size_t first, int rank,
                      const int64_t *sizes, const int64_t *strides) {
    CHECK(clgemm_problem_set_tensor(p->problem, role, CLGEMM_F32, rank, sizes, strides));
    p->args[p->count++] = clgemm_arg_buffer(role, p->owner->buffers[buffer], first * sizeof(float));
}

static void bind_matrix(product *p, clgemm_role role, int buffer) {
    bind_view(p, role, buffer, 0, 2, (int64_t[]){shapes[buffer].rows, shapes[buffer].columns},
              NULL);
}

static void finish(const product *p) {
    const block *b = p->owner;
    CHECK(clgemm_run(b->context, b->app.queue, p->problem, p->args, p->count, 0, NULL, NULL));
    clgemm_problem_destroy(p->problem);
}

static product begin_linear(const block *b, int input, int weights, int output) {
    product p = begin(b, CLGEMM_GEMM);
    int64_t out = shapes[weights].rows;
    int64_t in = shapes[weights].columns;
    bind_matrix(&p, CLGEMM_A, input);
    bind_view(&p, CLGEMM_B, weights, 0, 2, (int64_t[]){in, out}, (int64_t[]){1, in});
    bind_matrix(&p, CLGEMM_D, output);
    return p;
}

// x += input * weights, in place.
static void add_to_stream(const block *b, int input, int weights) {
    product p = begin_linear(b, input, weights, X);
    bind_matrix(&p, CLGEMM_C, X);
    CHECK(clgemm_problem_set_scalars(p.problem, 1, 1));
    finish(&p);
}

static void normalise(const block *b) {
    run_kernel(&b->app, b->program, "rms_norm", TOKENS,
               (cl_mem[]){b->buffers[X], b->buffers[NORMED]}, 2);
}

// The heads lie side by side in each token's row, from column `first` on.
static void bind_heads(product *p, clgemm_role role, int buffer, size_t first, int heads) {
    bind_view(p, role, buffer, first, 4, (int64_t[]){1, heads, TOKENS, HEAD},
              (int64_t[]){0, HEAD, shapes[buffer].columns, 1});
}

// Adjacent query heads share a head of keys and values. A scale of NAN means 1 / sqrt(HEAD).
static void attend(const block *b) {
    product p = begin_linear(b, NORMED, W_QKV, PROJECTED);
    bind_matrix(&p, CLGEMM_BIAS, BIAS_QKV);
    finish(&p);

    p = begin(b, CLGEMM_ATTENTION);
    bind_heads(&p, CLGEMM_A, PROJECTED, 0, GROUPS * SHARING);
    bind_heads(&p, CLGEMM_B, PROJECTED, KEYS, GROUPS);
    bind_heads(&p, CLGEMM_V, PROJECTED, VALUES, GROUPS);
    bind_heads(&p, CLGEMM_D, MIXED, 0, GROUPS * SHARING);
    CHECK(clgemm_problem_set_attention(p.problem, (double)NAN, true, 0, 0));
    finish(&p);
    add_to_stream(b, MIXED, W_OUT);
}

static void feed_forward(const block *b) {
    product p = begin_linear(b, NORMED, W_UP, UP);
    finish(&p);
    p = begin_linear(b, NORMED, W_GATE, GATED);
    CHECK(clgemm_problem_add_post_op(p.problem, CLGEMM_SILU, 0, 0));
    CHECK(clgemm_problem_add_post_op(p.problem, CLGEMM_MUL, 0, 0));
    bind_matrix(&p, CLGEMM_POST_OPERAND + 1, UP);
    finish(&p);
    add_to_stream(b, GATED, W_DOWN);
}

int main(int argc, char **argv) {
    block b = {.app = open_application(0)};
    CHECK(clgemm_context_create_for_queue(b.app.queue, NULL, &b.context));
    char options[64];
    snprintf(options, sizeof options, "-DWIDTH=%d", WIDTH);
    b.program = build_program(&b.app, kernels, options);
    for (int i = 0; i < BUFFERS; i++) {
        size_t count = (size_t)shapes[i].rows * (size_t)shapes[i].columns;
        b.buffers[i] = make_random(&b.app, CLGEMM_F32, count, 0.2);
    }
    FILE *record = open_record(argc, argv);
    for (int i = 0; i < GIVEN; i++) record_buffer(&b.app, b.buffers[i], record);

    normalise(&b);
    attend(&b);
    normalise(&b);
    feed_forward(&b);

    record_buffer(&b.app, b.buffers[X], record);
    close_record(record);
    float first[2];
    read_buffer(&b.app, b.buffers[X], sizeof first, first);
    printf("the output starts with %g, %g\n", (double)first[0], (double)first[1]);
    for (int i = 0; i < BUFFERS; i++) clReleaseMemObject(b.buffers[i]);
    clReleaseProgram(b.program);
    clgemm_context_destroy(b.context);
    close_application(&b.app);
    return 0;
}
