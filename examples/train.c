// Trains a convolutional network to tell which of four ways the stripes of a noisy image run:
//
//     image -> 3x3 conv, bias, relu -> 3x3 conv, bias -> mean over pixels -> softmax
//
// clgemm runs the forward pass, the data gradient (dgrad) and the weight gradient (wgrad). The
// program's own kernels do the loss and the element-wise steps.
#include "application.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 32, SIZE = 8, PIXELS = SIZE * SIZE, FEATURES = 8, CLASSES = 4, TAPS = 9 };
enum { STEPS = 200, REPORT_EVERY = 25 };

static const char *const kernels =
    "kernel void softmax_loss(global const float *y, global const int *labels,\n"
    "                         global float *dy, global float *losses) {\n"
    "    int image = get_global_id(0), first = image * CLASSES * PIXELS;\n"
    "    float scores[CLASSES] = {0}, total = 0;\n"
    "    for (int i = 0; i < CLASSES * PIXELS; i++) scores[i / PIXELS] += y[first + i] / PIXELS;\n"
    "    for (int c = 0; c < CLASSES; c++) total += exp(scores[c]);\n"
    "    losses[image] = log(total) - scores[labels[image]];\n"
    "    for (int i = 0; i < CLASSES * PIXELS; i++) {\n"
    "        float error = exp(scores[i / PIXELS]) / total - (i / PIXELS == labels[image]);\n"
    "        dy[first + i] = error / (PIXELS * get_global_size(0));\n"
    "    }\n"
    "}\n"
    "kernel void relu_backward(global const float *y, global float *dy) {\n"
    "    if (y[get_global_id(0)] <= 0) dy[get_global_id(0)] = 0;\n"
    "}\n"
    "kernel void descend(global float *values, global const float *gradient) {\n"
    "    values[get_global_id(0)] -= 0.3f * gradient[get_global_id(0)];\n"
    "}\n";

// dx is the gradient of the loss with respect to x, and so on.
typedef struct {
    size_t inputs, outputs;
    cl_mem x, dx; // the layer below owns these; the first layer has no dx
    cl_mem w, dw, bias, dbias, y, dy;
    clgemm_problem *forward, *data, *weights;
} layer;

typedef struct {
    application app;
    clgemm_context *context;
    cl_program program;
    cl_mem images, labels, losses;
    layer hidden, top;
} network;

static clgemm_problem *describe_pass(const layer *l, const char *words) {
    char text[160];
    snprintf(text, sizeof text, "conv batch=%d in=%zu out=%zu size=%dx%d filter=3x3 pad=1 %s",
             BATCH, l->inputs, l->outputs, SIZE, SIZE, words);
    clgemm_problem *problem = NULL;
    CHECK(clgemm_problem_parse(text, &problem));
    return problem;
}

static cl_mem make_floats(const network *net, size_t count, double spread) {
    return make_random(&net->app, CLGEMM_F32, count, spread);
}

static layer make_layer(const network *net, size_t inputs, size_t outputs, cl_mem x, cl_mem dx,
                        const char *epilogue) {
    layer l = {.inputs = inputs, .outputs = outputs, .x = x, .dx = dx};
    l.w = make_floats(net, outputs * inputs * TAPS, 1 / sqrt((double)(inputs * TAPS)));
    l.dw = make_floats(net, outputs * inputs * TAPS, 0);
    l.bias = make_floats(net, outputs, 0);
    l.dbias = make_floats(net, outputs, 0);
    l.y = make_floats(net, outputs * BATCH * PIXELS, 0);
    l.dy = make_floats(net, outputs * BATCH * PIXELS, 0);
    l.forward = describe_pass(&l, epilogue);
    l.data = describe_pass(&l, "pass=data");
    l.weights = describe_pass(&l, "pass=weights b_sums=yes"); // the sums of dy are dbias
    return l;
}

static void free_layer(const layer *l) {
    const cl_mem buffers[] = {l->w, l->dw, l->bias, l->dbias, l->y, l->dy};
    for (size_t i = 0; i < COUNT(buffers); i++) clReleaseMemObject(buffers[i]);
    clgemm_problem_destroy(l->forward);
    clgemm_problem_destroy(l->data);
    clgemm_problem_destroy(l->weights);
}

// Only the forward pass has a bias, and only the weights pass has sums. The context keeps the
// plans.
static void run_pass(const network *net, const layer *l, const clgemm_problem *pass, cl_mem a,
                     cl_mem b, cl_mem d) {
    const clgemm_arg args[] = {
        clgemm_arg_buffer(CLGEMM_A, a, 0), clgemm_arg_buffer(CLGEMM_B, b, 0),
        clgemm_arg_buffer(CLGEMM_D, d, 0),
        clgemm_arg_buffer(CLGEMM_BIAS, pass == l->forward ? l->bias : NULL, 0),
        clgemm_arg_buffer(CLGEMM_B_SUMS, pass == l->weights ? l->dbias : NULL, 0)};
    CHECK(clgemm_run(net->context, net->app.queue, pass, args, COUNT(args), 0, NULL, NULL));
}

static void forward(const network *net, const layer *l) {
    run_pass(net, l, l->forward, l->x, l->w, l->y);
}

static void backward(const network *net, const layer *l) {
    if (l->dx) run_pass(net, l, l->data, l->dy, l->w, l->dx);
    run_pass(net, l, l->weights, l->x, l->dy, l->dw);
    run_kernel(&net->app, net->program, "descend", l->outputs * l->inputs * TAPS,
               (cl_mem[]){l->w, l->dw}, 2);
    run_kernel(&net->app, net->program, "descend", l->outputs, (cl_mem[]){l->bias, l->dbias}, 2);
}

// Every batch is new, so a low loss cannot come from memorising.
static void load_batch(const network *net) {
    static const int directions[CLASSES][2] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};
    static float images[BATCH][SIZE][SIZE];
    cl_int labels[BATCH];
    for (int image = 0; image < BATCH; image++) {
        labels[image] = image % CLASSES;
        const int *direction = directions[labels[image]];
        float phase = 3.14159F * random_value();
        for (int row = 0; row < SIZE; row++) {
            for (int col = 0; col < SIZE; col++) {
                float across = (float)(row * direction[0] + col * direction[1]);
                images[image][row][col] = sinf(1.5F * across + phase) + random_value() / 2;
            }
        }
    }
    cl_command_queue queue = net->app.queue;
    CHECK_CL(
        clEnqueueWriteBuffer(queue, net->images, CL_TRUE, 0, sizeof images, images, 0, NULL, NULL));
    CHECK_CL(
        clEnqueueWriteBuffer(queue, net->labels, CL_TRUE, 0, sizeof labels, labels, 0, NULL, NULL));
}

// Returns the batch's mean loss before the update.
static double train_step(const network *net) {
    load_batch(net);
    forward(net, &net->hidden);
    forward(net, &net->top);
    run_kernel(&net->app, net->program, "softmax_loss", BATCH,
               (cl_mem[]){net->top.y, net->labels, net->top.dy, net->losses}, 4);
    backward(net, &net->top);
    run_kernel(&net->app, net->program, "relu_backward", (size_t)BATCH * FEATURES * PIXELS,
               (cl_mem[]){net->hidden.y, net->hidden.dy}, 2);
    backward(net, &net->hidden);

    float losses[BATCH];
    read_buffer(&net->app, net->losses, sizeof losses, losses);
    double total = 0;
    for (int image = 0; image < BATCH; image++) total += (double)losses[image];
    return total / BATCH;
}

static network make_network(void) {
    network net = {.app = open_application(0)};
    CHECK(clgemm_context_create_for_queue(net.app.queue, NULL, &net.context));
    char options[64];
    snprintf(options, sizeof options, "-DCLASSES=%d -DPIXELS=%d", CLASSES, PIXELS);
    net.program = build_program(&net.app, kernels, options);
    net.images = make_floats(&net, (size_t)BATCH * PIXELS, 0);
    net.labels = make_buffer(&net.app, BATCH * sizeof(cl_int), NULL);
    net.losses = make_floats(&net, BATCH, 0);
    net.hidden = make_layer(&net, 1, FEATURES, net.images, NULL, "bias=channel post=relu");
    net.top = make_layer(&net, FEATURES, CLASSES, net.hidden.y, net.hidden.dy, "bias=channel");
    return net;
}

static void free_network(const network *net) {
    free_layer(&net->hidden);
    free_layer(&net->top);
    clReleaseMemObject(net->images);
    clReleaseMemObject(net->labels);
    clReleaseMemObject(net->losses);
    clReleaseProgram(net->program);
    clgemm_context_destroy(net->context);
    close_application(&net->app);
}

int main(void) {
    network net = make_network();
    double first = train_step(&net);
    double last = first;
    printf("step   0  loss %.4f\n", first);
    for (int step = 1; step <= STEPS; step++) {
        last = train_step(&net);
        if (step % REPORT_EVERY == 0) printf("step %3d  loss %.4f\n", step, last);
    }
    free_network(&net);
    return last < first / 20 ? EXIT_SUCCESS : EXIT_FAILURE;
}
