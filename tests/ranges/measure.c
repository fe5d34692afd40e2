// Times a plan for a range of m against exact plans, on the first device.
// Usage: measure_ranges "gemm n=1024 k=4096 trans=nt" MOST_M [THREADS]
#include "clgemm.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 5, WORKSPACE_BYTES = 256 << 20, TENSORS = CLGEMM_B_ZERO + 1, ARGS = TENSORS + 2 };

typedef struct {
    cl_context cl;
    cl_command_queue queue;
    clgemm_context *context;
    clgemm_arg args[ARGS]; // the tensors, the workspace, and m
} bench;

static void require(clgemm_status status) {
    if (status == CLGEMM_SUCCESS) return;
    fprintf(stderr, "%s\n", clgemm_last_error());
    exit(EXIT_FAILURE);
}

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static clgemm_problem *problem_at(const char *text, long m) {
    char whole[1024];
    snprintf(whole, sizeof whole, "%s m=%ld", text, m);
    clgemm_problem *problem = NULL;
    require(clgemm_problem_parse(whole, &problem));
    return problem;
}

// Bytes near 0x3c are ordinary numbers in every type.
static cl_mem filled_buffer(const bench *b, size_t bytes) {
    unsigned char *data = bytes ? malloc(bytes) : NULL;
    if (!data) return NULL;
    for (size_t i = 0; i < bytes; i++) data[i] = (unsigned char)(0x38 + i * 2654435761U / 8191 % 8);
    cl_mem buffer = clCreateBuffer(b->cl, CL_MEM_COPY_HOST_PTR, bytes, data, NULL);
    free(data);
    return buffer;
}

static void bind(const clgemm_problem *problem, bench *b) {
    for (int role = 0; role < TENSORS; role++) {
        size_t bytes = 0;
        require(clgemm_problem_get_storage(problem, (clgemm_role)role, &bytes, NULL, NULL));
        b->args[role] = clgemm_arg_buffer((clgemm_role)role, filled_buffer(b, bytes), 0);
    }
    cl_mem workspace = clCreateBuffer(b->cl, 0, WORKSPACE_BYTES, NULL, NULL);
    b->args[TENSORS] = clgemm_arg_buffer(CLGEMM_WORKSPACE, workspace, 0);
}

static double time_call(const bench *b, const clgemm_plan *plan, size_t arg_count) {
    double start = seconds(CLOCK_MONOTONIC);
    require(clgemm_plan_enqueue(plan, b->queue, b->args, arg_count, 0, NULL, NULL));
    clFinish(b->queue);
    return seconds(CLOCK_MONOTONIC) - start;
}

// The best time of an exact plan over that of the plan for the range, in alternating rounds.
static double ratio_at(bench *b, const clgemm_plan *ranged, const char *text, long m) {
    clgemm_problem *problem = problem_at(text, m);
    clgemm_plan *exact = NULL;
    require(clgemm_plan_create(b->context, problem, NULL, &exact));
    b->args[ARGS - 1] = clgemm_arg_integer(CLGEMM_SIZE_M, (uint64_t)m);
    double best[2] = {HUGE_VAL, HUGE_VAL};
    double start = seconds(CLOCK_MONOTONIC);
    for (int round = 0; round < ROUNDS || seconds(CLOCK_MONOTONIC) < start + 0.2; round++) {
        best[0] = fmin(best[0], time_call(b, exact, ARGS - 1));
        best[1] = fmin(best[1], time_call(b, ranged, ARGS));
    }
    printf("m=%-5ld exact %9.1f us  range %9.1f us  %.3f\n", m, 1e6 * best[0], 1e6 * best[1],
           best[0] / best[1]);
    clgemm_plan_destroy(exact);
    clgemm_problem_destroy(problem);
    return best[0] / best[1];
}

// Without buffers a call is refused just after it has picked its kernel, so the driver's time for a
// launch is left out. `stride` is how far m moves from one call to the next.
static double host_time(const bench *b, const clgemm_plan *ranged, long most, long stride) {
    enum { CALLS = 50000 };
    double start = seconds(CLOCK_THREAD_CPUTIME_ID);
    for (long call = 0; call < CALLS; call++) {
        clgemm_arg m = clgemm_arg_integer(CLGEMM_SIZE_M, (uint64_t)(1 + call * stride % most));
        clgemm_plan_enqueue(ranged, b->queue, &m, 1, 0, NULL, NULL);
    }
    return (seconds(CLOCK_THREAD_CPUTIME_ID) - start) / CALLS;
}

static void open_device(bench *b) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    b->cl = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    b->queue = clCreateCommandQueue(b->cl, device, 0, NULL);
    require(clgemm_context_create_for_queue(b->queue, NULL, &b->context));
}

static clgemm_plan *plan_range(const bench *b, const clgemm_problem *problem, int threads) {
    const clgemm_range range = {CLGEMM_SIZE_M, 1};
    clgemm_options *options = NULL;
    clgemm_plan *plan = NULL;
    require(clgemm_options_create(&options));
    require(clgemm_options_set_threads(options, threads));
    double start = seconds(CLOCK_MONOTONIC);
    require(clgemm_plan_create_for_ranges(b->context, problem, &range, 1, options, &plan));
    printf("planning: %.0f ms\n", 1e3 * (seconds(CLOCK_MONOTONIC) - start));
    clgemm_options_destroy(options);
    return plan;
}

int main(int argc, char **argv) {
    long most = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (most < 1) {
        fprintf(stderr, "usage: measure_ranges PROBLEM_WITHOUT_M MOST_M [THREADS]\n");
        return EXIT_FAILURE;
    }
    bench b;
    open_device(&b);
    clgemm_problem *problem = problem_at(argv[1], most);
    clgemm_plan *ranged = plan_range(&b, problem, argc > 3 ? (int)strtol(argv[3], NULL, 10) : 1);
    printf("a new m adds %.0f ns to a call\n",
           1e9 * (host_time(&b, ranged, most, 37) - host_time(&b, ranged, most, 0)));
    bind(problem, &b);
    double log_sum = 0;
    double worst = HUGE_VAL;
    int count = 0;
    for (long m = 1; m <= most; m += 1 + m / 2, count++) {
        double ratio = ratio_at(&b, ranged, argv[1], m);
        log_sum += log(ratio);
        worst = fmin(worst, ratio);
    }
    printf("geometric mean %.3f, worst %.3f\n", exp(log_sum / count), worst);
    clgemm_plan_destroy(ranged);
    clgemm_problem_destroy(problem);
    clgemm_context_destroy(b.context);
    return EXIT_SUCCESS;
}
