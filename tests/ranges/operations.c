// Plans for ranges of attention, convolutions, and products with block formats, indices and gates.
// Each call must agree with an ordinary plan for its sizes; those have oracles of their own.
#include "support/device.h"
#include "support/random.h"
#include "support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROLES = CLGEMM_POST_OPERAND + 1, RANGES = 2, MATRICES = 3, CALLS = 6 };

typedef struct {
    const char *word;
    clgemm_range range;
    int most, step;
} ranged_word;

typedef struct {
    const char *text;
    ranged_word words[RANGES]; // the second may be absent
} ranged_problem;

static const ranged_problem problems[] = {
    {"attention heads=4 kv_heads=2 dim=32 causal=yes mask=yes",
     {{"queries", {CLGEMM_SIZE_M, 2}, 20, 1}, {"keys", {CLGEMM_SIZE_N, 20}, 600, 1}}},
    {"gemm m=1 n=32 k=256 trans=nt b_type=q4_k b_index=3 bias=col",
     {{"batch", {CLGEMM_SIZE_BATCH, 2}, 8, 1}}},
    {"gemm n=24 k=64 trans=nt gate=silu", {{"m", {CLGEMM_SIZE_M, 1}, 70, 1}}},
    {"gemm n=24 k=64 row_ends=3 a_rows=3", {{"m", {CLGEMM_SIZE_M, 1}, 90, 1}}},
    {"gemm n=16 trans=nt b_type=q8_0",
     {{"m", {CLGEMM_SIZE_M, 2}, 4, 1}, {"k", {CLGEMM_SIZE_K, 32}, 320, 32}}},
    {"attention queries=1 heads=4 kv_heads=1 dim=64 b_type=f16 v_type=f16",
     {{"batch", {CLGEMM_SIZE_BATCH, 1}, 4, 1}, {"keys", {CLGEMM_SIZE_N, 1}, 3000, 1}}},
    {"gemm n=32 k=512 trans=nt b_type=q4_k gate=gelu", {{"m", {CLGEMM_SIZE_M, 1}, 40, 1}}},
    {"gemm n=32 k=256 trans=nt b_type=q6_k row_ends=3", {{"m", {CLGEMM_SIZE_M, 1}, 9000, 1}}},
    {"conv in=8 out=12 size=9x9 filter=3x3 pad=1 layout=nhwc bias=channel post=add",
     {{"batch", {CLGEMM_SIZE_BATCH, 1}, 6, 1}}},
    {"conv in=8 out=8 size=9x9 filter=1x1 stride=2 pass=data",
     {{"batch", {CLGEMM_SIZE_BATCH, 1}, 5, 1}}},
    {"conv in=4 out=8 size=8x8 filter=3x3 stride=2 pad=1 pass=data",
     {{"batch", {CLGEMM_SIZE_BATCH, 2}, 5, 1}}},
    {"conv in=4 out=8 size=7x7 filter=3x3 pass=weights b_sums=yes",
     {{"batch", {CLGEMM_SIZE_BATCH, 1}, 7, 1}}},
};
enum { SAMPLED = 2 };

static int count_of(const ranged_problem *r) { return r->words[1].word ? 2 : 1; }

static clgemm_problem *problem_at(const ranged_problem *r, const int *sizes) {
    char text[256];
    snprintf(text, sizeof text, "%s", r->text);
    for (int i = 0; i < count_of(r); i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), " %s=%d", r->words[i].word,
                 sizes[i]);
    clgemm_problem *problem = NULL;
    ASSERT_OK(clgemm_problem_parse(text, &problem));
    return problem;
}

static bool is_tensor(int role) { return clgemm_role_name((clgemm_role)role) != NULL; }

static void take_strides(const clgemm_problem *most, clgemm_problem *problem) {
    for (int role = 0; role < ROLES; role++) {
        clgemm_type type = CLGEMM_NO_TYPE;
        int rank = 0;
        int64_t sizes[CLGEMM_MAX_RANK];
        int64_t strides[CLGEMM_MAX_RANK];
        if (!is_tensor(role)) continue;
        ASSERT_OK(clgemm_problem_get_tensor(problem, (clgemm_role)role, &type, &rank, sizes, NULL));
        ASSERT_OK(clgemm_problem_get_tensor(most, (clgemm_role)role, NULL, NULL, NULL, strides));
        if (type)
            ASSERT_OK(
                clgemm_problem_set_tensor(problem, (clgemm_role)role, type, rank, sizes, strides));
    }
}

// `rows` is where the last group ends.
static double value_for(int role, size_t index, int rows, test_random *random) {
    if (role == CLGEMM_ROW_ENDS) return floor((double)rows * ((double)index + 1) / MATRICES);
    if (role == CLGEMM_B_INDEX || role == CLGEMM_A_ROWS)
        return test_random_int(random, 0, MATRICES - 1);
    return test_random_real(random, -1, 1);
}

// Of just the tensor's size. NULL if the problem lacks it.
static cl_mem random_buffer(const clgemm_problem *problem, int role, int rows, size_t *bytes) {
    clgemm_type type = CLGEMM_NO_TYPE;
    if (is_tensor(role))
        ASSERT_OK(clgemm_problem_get_tensor(problem, (clgemm_role)role, &type, NULL, NULL, NULL));
    if (!type) return NULL;
    ASSERT_OK(clgemm_problem_get_storage(problem, (clgemm_role)role, bytes, NULL, NULL));
    size_t count =
        *bytes / (size_t)clgemm_type_block_bytes(type) * (size_t)clgemm_type_block_elements(type);
    double *values = test_alloc(count, sizeof *values);
    void *data = test_alloc(*bytes, 1);
    test_random random = {(uint64_t)role};
    for (size_t i = 0; i < count; i++) values[i] = value_for(role, i, rows, &random);
    ASSERT_OK(clgemm_encode(type, values, count, data, 0));
    cl_mem buffer = clCreateBuffer(test_device_get()->cl, CL_MEM_COPY_HOST_PTR, *bytes, data, NULL);
    ck_assert_ptr_nonnull(buffer);
    free(data);
    free(values);
    return buffer;
}

// Gives all of D's buffer, whose elements are f32. `size_count` of the sizes are passed.
static float *run(const ranged_problem *r, const clgemm_plan *plan, const clgemm_problem *problem,
                  const int *sizes, int size_count, size_t *d_bytes) {
    const test_device *device = test_device_get();
    clgemm_arg args[ROLES + 1 + RANGES];
    size_t buffers = 0;
    cl_mem d = NULL;
    for (int role = 0; role < ROLES; role++) {
        size_t bytes = 0;
        cl_mem buffer = random_buffer(problem, role, sizes[0], role == CLGEMM_D ? d_bytes : &bytes);
        if (buffer) args[buffers++] = clgemm_arg_buffer((clgemm_role)role, buffer, 0);
        if (role == CLGEMM_D) d = buffer;
    }
    cl_mem workspace =
        clCreateBuffer(device->cl, 0, clgemm_plan_workspace_size(plan) + 1, NULL, NULL);
    args[buffers++] = clgemm_arg_buffer(CLGEMM_WORKSPACE, workspace, 0);
    for (int i = 0; i < size_count; i++)
        args[buffers + (size_t)i] =
            clgemm_arg_integer((clgemm_role)r->words[i].range.size, (uint64_t)sizes[i]);
    ASSERT_OK(clgemm_plan_enqueue(plan, device->queue, args, buffers + (size_t)size_count, 0, NULL,
                                  NULL));
    float *result = test_alloc(*d_bytes, 1);
    ASSERT_CL(clEnqueueReadBuffer(device->queue, d, CL_TRUE, 0, *d_bytes, result, 0, NULL, NULL));
    for (size_t i = 0; i < buffers; i++) clReleaseMemObject(args[i].value.buffer);
    return result;
}

static void compare(const ranged_problem *r, const clgemm_problem *most, const clgemm_plan *ranged,
                    const int *sizes) {
    clgemm_problem *problem = problem_at(r, sizes);
    take_strides(most, problem);
    clgemm_options *options =
        test_options(strstr(r->text, "attention") ? "loop=attention_plain" : "entry=plain");
    clgemm_plan *exact = NULL;
    ASSERT_OK(clgemm_plan_create(test_device_get()->context, problem, options, &exact));
    size_t bytes = 0;
    float *found = run(r, ranged, problem, sizes, count_of(r), &bytes);
    float *expected = run(r, exact, problem, sizes, 0, &bytes);
    for (size_t i = 0; i < bytes / sizeof(float); i++)
        if (!(fabsf(found[i] - expected[i]) <= 1e-3F * (1 + fabsf(expected[i]))))
            ck_abort_msg("%s at %d, %d: d[%zu] is %g, not %g", r->text, sizes[0], sizes[1], i,
                         (double)found[i], (double)expected[i]);
    free(found);
    free(expected);
    clgemm_plan_destroy(exact);
    clgemm_options_destroy(options);
    clgemm_problem_destroy(problem);
}

START_TEST(each_call_agrees_with_an_ordinary_plan) {
    const ranged_problem *r = &problems[_i];
    const clgemm_range ranges[] = {r->words[0].range, r->words[1].range};
    int sizes[] = {r->words[0].most, r->words[1].most};
    clgemm_problem *most = problem_at(r, sizes);
    clgemm_plan *plan = NULL;
    ASSERT_OK(clgemm_plan_create_for_ranges(test_device_get()->context, most, ranges, count_of(r),
                                            NULL, &plan));
    test_random random = {1};
    for (int call = 0; call < CALLS; call++) {
        for (int i = 0; i < count_of(r); i++) {
            const ranged_word *word = &r->words[i];
            int steps = (word->most - (int)word->range.least) / word->step;
            sizes[i] = (int)word->range.least +
                       (call ? test_random_int(&random, 0, steps) * word->step : 0);
        }
        compare(r, most, plan, sizes);
    }
    clgemm_plan_destroy(plan);
    clgemm_problem_destroy(most);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("operations");
    tcase_add_loop_test(test_case(suite, "sample"), each_call_agrees_with_an_ordinary_plan, 0,
                        SAMPLED);
    tcase_add_loop_test(test_case(suite, "more"), each_call_agrees_with_an_ordinary_plan, SAMPLED,
                        LENGTH(problems));
    return suite;
}
