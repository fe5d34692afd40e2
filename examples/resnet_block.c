// ResNet's bottleneck block at a change of size, in f16 and NHWC. Batch norm is a scale and a shift
// for each channel; they, the shortcut and relu are fused into the four convolutions.
//
// usage: example_resnet_block [FILE], where FILE gets the input, the weights and the output
#include "application.h"

#include <stdio.h>

// The text form works out the sizes of the output, and all strides.
#define COMMON "conv batch=2 type=f16 layout=nhwc post=mul:channel,add:channel"

enum { INPUT, SHORTCUT, NARROW, SPATIAL, OUTPUT, STAGES };

static const struct {
    const char *text;
    int from;
} layers[STAGES] = {
    [SHORTCUT] = {COMMON " in=32 out=64 size=14x14 filter=1 stride=2", INPUT},
    [NARROW] = {COMMON ",relu in=32 out=16 size=14x14 filter=1", INPUT},
    [SPATIAL] = {COMMON ",relu in=16 out=16 size=14x14 filter=3 stride=2 pad=1", NARROW},
    [OUTPUT] = {COMMON ",add,relu in=16 out=64 size=7x7 filter=1", SPATIAL}};

// In the order in which they are saved.
static const clgemm_role parameters[] = {CLGEMM_B, CLGEMM_POST_OPERAND, CLGEMM_POST_OPERAND + 1};

static cl_mem make_tensor(const application *app, const clgemm_problem *problem, clgemm_role role) {
    size_t bytes = 0;
    CHECK(clgemm_problem_get_storage(problem, role, &bytes, NULL, NULL));
    return make_random(app, CLGEMM_F16, bytes / sizeof(cl_half), role == CLGEMM_B ? 0.3 : 1);
}

static void run_layer(const application *app, clgemm_context *context, int stage, cl_mem *stages,
                      FILE *record) {
    clgemm_problem *problem = NULL;
    CHECK(clgemm_problem_parse(layers[stage].text, &problem));
    if (!stages[INPUT]) {
        stages[INPUT] = make_tensor(app, problem, CLGEMM_A);
        record_buffer(app, stages[INPUT], record);
    }
    stages[stage] = make_tensor(app, problem, CLGEMM_D);

    clgemm_arg args[COUNT(parameters) + 3];
    size_t count = 0;
    for (; count < COUNT(parameters); count++) {
        cl_mem buffer = make_tensor(app, problem, parameters[count]);
        record_buffer(app, buffer, record);
        args[count] = clgemm_arg_buffer(parameters[count], buffer, 0);
    }
    args[count++] = clgemm_arg_buffer(CLGEMM_A, stages[layers[stage].from], 0);
    args[count++] = clgemm_arg_buffer(CLGEMM_D, stages[stage], 0);
    if (stage == OUTPUT)
        args[count++] = clgemm_arg_buffer(CLGEMM_POST_OPERAND + 2, stages[SHORTCUT], 0);
    CHECK(clgemm_run(context, app->queue, problem, args, count, 0, NULL, NULL));

    // OpenCL keeps a buffer until the work that uses it is done.
    for (size_t i = 0; i < COUNT(parameters); i++) clReleaseMemObject(args[i].value.buffer);
    clgemm_problem_destroy(problem);
}

int main(int argc, char **argv) {
    FILE *record = open_record(argc, argv);
    application app = open_application(0);
    clgemm_context *context = NULL;
    CHECK(clgemm_context_create_for_queue(app.queue, NULL, &context));
    cl_mem stages[STAGES] = {0};
    for (int stage = SHORTCUT; stage < STAGES; stage++)
        run_layer(&app, context, stage, stages, record);

    record_buffer(&app, stages[OUTPUT], record);
    close_record(record);
    cl_half stored[2];
    double first[2];
    read_buffer(&app, stages[OUTPUT], sizeof stored, stored);
    CHECK(clgemm_decode(CLGEMM_F16, stored, 0, COUNT(stored), first));
    printf("the output starts with %g, %g\n", first[0], first[1]);
    for (int stage = 0; stage < STAGES; stage++) clReleaseMemObject(stages[stage]);
    clgemm_context_destroy(context);
    close_application(&app);
    return 0;
}
