// clgemm inside an application: in its context, on its out-of-order queue, between its own kernels.
// Events alone order the work, and the host waits once, at the end.
#include "application.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { M = 48, N = 40, K = 300 };

static const char *const source =
    "kernel void square(global float *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }\n"
    "kernel void negate(global float *x) { x[get_global_id(0)] *= -1; }\n";

static float left[M][K], right[K][N], result[M][N];

// Planning selects and compiles, so it belongs with the application's set-up.
static clgemm_plan *make_plan(const application *app) {
    clgemm_problem *problem = NULL;
    CHECK(clgemm_problem_create(CLGEMM_GEMM, &problem));
    CHECK(clgemm_problem_set_tensor(problem, CLGEMM_A, CLGEMM_F32, 2, (int64_t[]){M, K}, NULL));
    CHECK(clgemm_problem_set_tensor(problem, CLGEMM_B, CLGEMM_F32, 2, (int64_t[]){K, N}, NULL));
    CHECK(clgemm_problem_set_tensor(problem, CLGEMM_D, CLGEMM_F32, 2, (int64_t[]){M, N}, NULL));

    clgemm_context *context = NULL;
    clgemm_plan *plan = NULL;
    CHECK(clgemm_context_create(app->cl, app->device, NULL, &context));
    CHECK(clgemm_plan_create(context, problem, NULL, &plan));
    clgemm_problem_destroy(problem);
    clgemm_context_destroy(context); // the plan keeps what it needs
    return plan;
}

static cl_event launch(const application *app, cl_program program, const char *name, cl_mem data,
                       size_t items, cl_event after) {
    cl_kernel kernel = make_kernel(program, name, &data, 1);
    cl_event done = NULL;
    CHECK_CL(clEnqueueNDRangeKernel(app->queue, kernel, 1, NULL, &items, NULL, after != NULL,
                                    after ? &after : NULL, &done));
    clReleaseKernel(kernel);
    return done;
}

// result = -(left squared * right squared), with the squares taken element by element.
static void compute(const application *app, cl_program program, const clgemm_plan *plan) {
    cl_mem a = make_buffer(app, sizeof left, left);
    cl_mem b = make_buffer(app, sizeof right, right);
    cl_mem d = make_buffer(app, sizeof result, NULL);
    cl_mem workspace = make_buffer(app, clgemm_plan_workspace_size(plan), NULL);
    const clgemm_arg args[] = {clgemm_arg_buffer(CLGEMM_A, a, 0), clgemm_arg_buffer(CLGEMM_B, b, 0),
                               clgemm_arg_buffer(CLGEMM_D, d, 0),
                               clgemm_arg_buffer(CLGEMM_WORKSPACE, workspace, 0)};

    const cl_event squared[] = {launch(app, program, "square", a, (size_t)M * K, NULL),
                                launch(app, program, "square", b, (size_t)K * N, NULL)};
    cl_event multiplied = NULL;
    CHECK(clgemm_plan_enqueue(plan, app->queue, args, COUNT(args), COUNT(squared), squared,
                              &multiplied));
    cl_event negated = launch(app, program, "negate", d, (size_t)M * N, multiplied);
    CHECK_CL(
        clEnqueueReadBuffer(app->queue, d, CL_TRUE, 0, sizeof result, result, 1, &negated, NULL));

    const cl_event events[] = {squared[0], squared[1], multiplied, negated};
    for (size_t i = 0; i < COUNT(events); i++) clReleaseEvent(events[i]);
    for (size_t i = 0; i < COUNT(args); i++)
        if (args[i].value.buffer) clReleaseMemObject(args[i].value.buffer);
}

static bool is_right(int row, int col) {
    double expected = 0;
    for (int i = 0; i < K; i++) expected -= pow((double)(left[row][i] * right[i][col]), 2);
    return fabs((double)result[row][col] - expected) <= 1e-4 * fabs(expected);
}

int main(void) {
    for (int i = 0; i < K; i++) {
        for (int row = 0; row < M; row++) left[row][i] = random_value();
        for (int col = 0; col < N; col++) right[i][col] = random_value();
    }
    application app = open_application(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_program program = build_program(&app, source, "");
    clgemm_plan *plan = make_plan(&app);
    compute(&app, program, plan);

    int right_count = 0;
    for (int row = 0; row < M; row++)
        for (int col = 0; col < N; col++) right_count += is_right(row, col);
    printf("%s\n%d of %d values match the host's\n", clgemm_plan_recipe(plan), right_count, M * N);

    clgemm_plan_destroy(plan);
    clReleaseProgram(program);
    close_application(&app);
    return right_count == M * N ? EXIT_SUCCESS : EXIT_FAILURE;
}
