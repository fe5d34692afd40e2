#include "bench/overhead.h"

#include "bench/programs.h"
#include "bench/race.h"
#include "bench/recipes.h"
#include "common/files.h"

#include <stdio.h>
#include <string.h>

enum { SIDE = 64, CALLS = 200, ROUNDS = 31, SHAPES = 201, TOKENS = 512, BUFFERS = 4 };

// A product small enough that the device never holds the host up.
typedef struct {
    tool_session session;
    const char *type_name;
    clgemm_type type;
    clgemm_problem *problem;
    clgemm_plan *plan;
    cl_mem buffers[BUFFERS]; // A, B, D and the workspace
    clgemm_arg args[BUFFERS];
    cl_program program;
    cl_kernel empty_kernel;
} probe;

static tool_status make_problem(const probe *test, long m, long n, long k,
                                clgemm_problem **problem) {
    char text[128];
    snprintf(text, sizeof text, "gemm m=%ld n=%ld k=%ld trans=nt type=%s", m, n, k,
             test->type_name);
    return tool_library(clgemm_problem_parse(text, problem));
}

static tool_status call_bare(const probe *test) {
    const size_t items = 1;
    return tool_opencl(clEnqueueNDRangeKernel(test->session.queue, test->empty_kernel, 1, NULL,
                                              &items, &items, 0, NULL, NULL),
                       "clEnqueueNDRangeKernel");
}

static tool_status call_plan(const probe *test) {
    return tool_library(
        clgemm_plan_enqueue(test->plan, test->session.queue, test->args, BUFFERS, 0, NULL, NULL));
}

static tool_status call_helper(const probe *test) {
    return tool_library(clgemm_gemm(test->session.context, test->session.queue, test->type,
                                    CLGEMM_ROW_MAJOR, CLGEMM_NO_TRANS, CLGEMM_TRANS, SIDE, SIDE,
                                    SIDE, 1, test->buffers[0], 0, SIDE, test->buffers[1], 0, SIDE,
                                    0, test->buffers[2], 0, SIDE, 0, NULL, NULL));
}

static tool_status finish(const probe *test) {
    return tool_opencl(clFinish(test->session.queue), "clFinish");
}

static tool_status make_buffers(probe *test) {
    static const clgemm_role roles[BUFFERS] = {CLGEMM_A, CLGEMM_B, CLGEMM_D, CLGEMM_WORKSPACE};
    const memory_space *space = space_of(SPACE_OPENCL);
    const size_t bytes = sizeof(double) * SIDE * SIDE + clgemm_plan_workspace_size(test->plan);
    for (int i = 0; i < BUFFERS; i++) {
        test->buffers[i] = space->allocate(&test->session, bytes);
        if (!test->buffers[i] ||
            !space->fill(&test->session, (place){test->buffers[i], 0}, 0, bytes))
            return TOOL_FAILED;
        test->args[i] = clgemm_arg_buffer(roles[i], test->buffers[i], 0);
    }
    return finish(test);
}

// It takes the same three buffers, since a driver's work grows with them.
static tool_status make_empty_kernel(probe *test) {
    const char *source = "kernel void empty(global int *a, global int *b, global int *d) {}";
    cl_int code = CL_SUCCESS;
    test->program = clCreateProgramWithSource(test->session.cl, 1, &source, NULL, &code);
    if (code == CL_SUCCESS) code = clBuildProgram(test->program, 0, NULL, "", NULL, NULL);
    if (code == CL_SUCCESS) test->empty_kernel = clCreateKernel(test->program, "empty", &code);
    for (cl_uint i = 0; i < 3 && code == CL_SUCCESS; i++)
        code =
            clSetKernelArg(test->empty_kernel, i, sizeof(cl_mem), (const void *)&test->buffers[i]);
    return tool_opencl(code, "building an empty kernel");
}

// Plans in a new context, whose binary cache is the usual one or none.
static tool_status time_start(probe *test, bool uses_cache, double *seconds) {
    clgemm_options *options = NULL;
    clgemm_context *context = NULL;
    TOOL_TRY(tool_library(clgemm_options_create(&options)));
    clgemm_plan_destroy(test->plan);
    test->plan = NULL;
    double start = tool_seconds();
    clgemm_status status = uses_cache ? CLGEMM_SUCCESS : clgemm_options_set_cache_dir(options, "");
    if (status == CLGEMM_SUCCESS)
        status = clgemm_context_create_for_queue(test->session.queue, options, &context);
    if (status == CLGEMM_SUCCESS)
        status = clgemm_plan_create(context, test->problem, test->session.options, &test->plan);
    tool_status outcome = tool_library(status);
    if (outcome == TOOL_OK && !test->buffers[0]) outcome = make_buffers(test);
    if (outcome == TOOL_OK) outcome = call_plan(test);
    if (outcome == TOOL_OK) outcome = finish(test);
    *seconds = tool_seconds() - start;
    clgemm_context_destroy(context);
    clgemm_options_destroy(options);
    return outcome;
}

static tool_status report_start(probe *test) {
    double cold = 0;
    double warm = 0;
    TOOL_TRY(time_start(test, false, &cold));
    for (int i = 0; i < 2; i++)
        TOOL_TRY(time_start(test, true, &warm)); // the first fills the cache
    printf("%9.1f ms  context, plan and first result, without clgemm's cache\n", 1e3 * cold);
    printf("%9.1f ms  the same from the cache\n", 1e3 * warm);
    return TOOL_OK;
}

static tool_status report_calls(const probe *test) {
    tool_status (*const ways[])(const probe *) = {call_bare, call_plan, call_helper};
    double samples[CG_COUNT(ways)][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int way = 0; way < CG_COUNT(ways); way++) {
            double start = tool_seconds();
            for (int i = 0; i < CALLS; i++) TOOL_TRY(ways[way](test));
            samples[way][round] = 1e6 * (tool_seconds() - start) / CALLS;
            TOOL_TRY(finish(test));
        }
    }
    double bare = median_of(samples[0], ROUNDS);
    double plan = median_of(samples[1], ROUNDS);
    double helper = median_of(samples[2], ROUNDS);
    printf("%9.2f us  clEnqueueNDRangeKernel of an empty kernel\n", bare);
    printf("%9.2f us  clgemm_plan_enqueue, %+.2f; launches: %d\n", plan, plan - bare,
           clgemm_plan_launch_count(test->plan));
    printf("%9.2f us  clgemm_gemm, a further %+.2f\n", helper, helper - plan);
    return TOOL_OK;
}

static tool_status time_selection(const probe *test, const clgemm_problem *problem,
                                  double *seconds) {
    char recipe[2 * BRIEF_BYTES];
    double start = tool_seconds();
    clgemm_status status = clgemm_recipe(test->session.context, problem, test->session.options,
                                         recipe, sizeof recipe, NULL);
    *seconds = tool_seconds() - start;
    return tool_library(status);
}

static tool_status time_planning(const probe *test, const clgemm_problem *problem,
                                 double *seconds) {
    clgemm_plan *plan = NULL;
    double start = tool_seconds();
    clgemm_status status =
        clgemm_plan_create(test->session.context, problem, test->session.options, &plan);
    *seconds = tool_seconds() - start;
    clgemm_plan_destroy(plan);
    return tool_library(status);
}

// The shapes are near each other and share a few programs, so the median compiles nothing.
static tool_status report_selection(const probe *test) {
    double selection[SHAPES];
    double planning[SHAPES];
    for (int i = 0; i < SHAPES; i++) {
        clgemm_problem *problem = NULL;
        TOOL_TRY(make_problem(test, 1537 + i, 4096, 2048, &problem));
        tool_status status = time_selection(test, problem, &selection[i]);
        if (status == TOOL_OK) status = time_planning(test, problem, &planning[i]);
        clgemm_problem_destroy(problem);
        TOOL_TRY(status);
    }
    printf("%9.2f us  selection for a new shape, as clgemm_recipe\n",
           1e6 * median_of(selection, SHAPES));
    printf("%9.2f us  clgemm_plan_create for a new shape whose program is loaded\n",
           1e6 * median_of(planning, SHAPES));
    return TOOL_OK;
}

static tool_status report_sweep(const probe *test) {
    program_set programs = {0};
    tool_status status = TOOL_OK;
    for (int m = 1; m <= TOKENS && status == TOOL_OK; m++) {
        clgemm_problem *problem = NULL;
        status = make_problem(test, m, 4096, 4096, &problem);
        uint64_t hash = 0;
        if (status == TOOL_OK) status = hash_program(&test->session, problem, NULL, &hash);
        if (status == TOOL_OK) status = program_set_add(&programs, hash);
        clgemm_problem_destroy(problem);
    }
    if (status == TOOL_OK)
        printf("%9d     programs for the products of m=1..%d n=4096 k=4096\n", programs.count,
               TOKENS);
    program_set_free(&programs);
    return status;
}

static tool_status report_all(probe *test) {
    printf("# %s, driver %s; gemm trans=nt type=%s; medians of the host's time\n",
           test->session.device.name, test->session.device.driver, test->type_name);
    TOOL_TRY(make_problem(test, SIDE, SIDE, SIDE, &test->problem));
    TOOL_TRY(report_start(test));
    TOOL_TRY(make_empty_kernel(test));
    TOOL_TRY(report_calls(test));
    TOOL_TRY(report_selection(test));
    return report_sweep(test);
}

tool_status measure_overhead(const tool_arguments *arguments) {
    probe test = {.type = CLGEMM_F32};
    for (int i = 0; i < arguments->word_count; i++) {
        const char *word = arguments->words[i];
        if (strncmp(word, "type=", 5) != 0)
            return TOOL_MISUSE("--overhead takes only type=, not '%s'", word);
        if (clgemm_type_parse(word + 5, &test.type) != CLGEMM_SUCCESS)
            return TOOL_MISUSE("%s", clgemm_last_error());
    }
    test.type_name = clgemm_type_name(test.type);
    TOOL_TRY(tool_session_open(arguments, &test.session));
    tool_status status = report_all(&test);
    clFinish(test.session.queue);
    if (test.empty_kernel) clReleaseKernel(test.empty_kernel);
    if (test.program) clReleaseProgram(test.program);
    for (int i = 0; i < BUFFERS; i++)
        if (test.buffers[i]) clReleaseMemObject(test.buffers[i]);
    clgemm_plan_destroy(test.plan);
    clgemm_problem_destroy(test.problem);
    tool_session_close(&test.session);
    return status;
}
