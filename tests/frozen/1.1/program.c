/* A program written for release 1.1, which uses what that release added to 1.0. It relies on
 * nothing that the release did not promise. */
#include <clgemm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition)
#define OK(call) expect((call) == CLGEMM_SUCCESS, #call)
#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define VALUES(...) (const double[]){__VA_ARGS__}, COUNT(((const double[]){__VA_ARGS__}))

enum { BUFFER_BYTES = 256 };

static cl_context cl;
static cl_command_queue queue;
static clgemm_context *context;

static void expect(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n%s\n", what, clgemm_last_error());
    exit(EXIT_FAILURE);
}

static clgemm_arg bytes_as(clgemm_role role, const void *data, size_t count) {
    unsigned char bytes[BUFFER_BYTES] = {0};
    memcpy(bytes, data, count);
    return clgemm_arg_buffer(
        role, clCreateBuffer(cl, CL_MEM_COPY_HOST_PTR, sizeof bytes, bytes, NULL), 0);
}

static clgemm_arg values_as(clgemm_role role, clgemm_type type, const double *values,
                            size_t count) {
    unsigned char bytes[BUFFER_BYTES] = {0};
    OK(clgemm_encode(type, values, count, bytes, 0));
    return bytes_as(role, bytes, sizeof bytes);
}

static clgemm_arg zeros_as(clgemm_role role) { return bytes_as(role, "", 0); }

static bool holds_floats(clgemm_arg arg, const double *wanted, size_t count) {
    float values[BUFFER_BYTES / sizeof(float)];
    EXPECT(!clEnqueueReadBuffer(queue, arg.value.buffer, CL_TRUE, 0, sizeof values, values, 0, NULL,
                                NULL));
    for (size_t i = 0; i < count; i++)
        if (!(values[i] > wanted[i] - 1e-4 && values[i] < wanted[i] + 1e-4)) return false;
    return true;
}

static void release(const clgemm_arg *args, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (args[i].memory == CLGEMM_MEMORY_BUFFER) clReleaseMemObject(args[i].value.buffer);
}

static clgemm_problem *parsed(const char *text) {
    clgemm_problem *problem = NULL;
    expect(clgemm_problem_parse(text, &problem) == CLGEMM_SUCCESS, text);
    return problem;
}

/* Takes over the problem and the buffers. The first argument is D. */
static bool gives(clgemm_problem *problem, const clgemm_arg *args, size_t arg_count,
                  const double *wanted, size_t count) {
    OK(clgemm_run(context, queue, problem, args, arg_count, 0, NULL, NULL));
    bool is_right = holds_floats(args[0], wanted, count);
    release(args, arg_count);
    clgemm_problem_destroy(problem);
    return is_right;
}

static void block_format(void) {
    /* A scale of 0.5 in f16; then elements i and i + 16, each plus 8, share a byte. */
    const unsigned char block[18] = {0x00, 0x38, 0xF0, 0x8B};
    EXPECT(clgemm_type_block_elements(CLGEMM_Q4_0) == 32);
    EXPECT(clgemm_type_block_bytes(CLGEMM_Q4_0) == sizeof block);
    const double row[32] = {[0] = 1, [1] = 10, [16] = 100};
    clgemm_arg args[] = {zeros_as(CLGEMM_D), values_as(CLGEMM_A, CLGEMM_F32, row, COUNT(row)),
                         bytes_as(CLGEMM_B, block, sizeof block)};
    EXPECT(gives(parsed("gemm m=1 n=1 k=32 trans=nt b_type=q4_0"), args, COUNT(args), VALUES(361)));
}

static void gated_experts(void) {
    clgemm_problem *problem = parsed("gemm m=3 n=1 k=1 row_ends=2 a_rows=2 gate=silu");
    clgemm_post_op activation = CLGEMM_RELU;
    OK(clgemm_problem_get_gate(problem, &activation));
    EXPECT(activation == CLGEMM_SILU);
    OK(clgemm_problem_set_gate(problem, CLGEMM_GELU));
    /* The gates are so large that their activation is the identity. */
    clgemm_arg args[] = {zeros_as(CLGEMM_D), values_as(CLGEMM_A, CLGEMM_F32, VALUES(1, 2)),
                         values_as(CLGEMM_B, CLGEMM_F32, VALUES(10, 0.5, 20, -1)),
                         values_as(CLGEMM_ROW_ENDS, CLGEMM_S32, VALUES(1, 3)),
                         values_as(CLGEMM_A_ROWS, CLGEMM_S32, VALUES(1, 0, 1))};
    EXPECT(gives(problem, args, COUNT(args), VALUES(20, -20, -80)));
}

static void attention(void) {
    clgemm_problem *problem = parsed("attention queries=2 keys=3 dim=1 lengths=yes");
    double scale = 0, softcap = 1;
    bool causal = false;
    int64_t window = 1;
    OK(clgemm_problem_set_attention(problem, 0.5, true, 0, 0));
    OK(clgemm_problem_get_attention(problem, &scale, &causal, &window, &softcap));
    EXPECT(scale == 0.5 && causal && window == 0 && softcap == 0);
    clgemm_arg args[] = {zeros_as(CLGEMM_D), values_as(CLGEMM_A, CLGEMM_F32, VALUES(1, 2)),
                         values_as(CLGEMM_B, CLGEMM_F32, VALUES(0, 1, 9)),
                         values_as(CLGEMM_V, CLGEMM_F32, VALUES(3, 4, 100)),
                         values_as(CLGEMM_LENGTHS, CLGEMM_S32, VALUES(2))};
    EXPECT(gives(problem, args, COUNT(args), VALUES(3, 3.7310586)));
}

static void contraction(void) {
    clgemm_arg args[] = {zeros_as(CLGEMM_D), values_as(CLGEMM_A, CLGEMM_F32, VALUES(1, 2, 3, 4)),
                         values_as(CLGEMM_B, CLGEMM_F32, VALUES(10, 1))};
    EXPECT(gives(parsed("einsum expr=ji,j:i sizes=i:2,j:2"), args, COUNT(args), VALUES(13, 24)));
}

static void complex_product(void) {
    clgemm_problem *problem = parsed("gemm m=1 n=1 k=1 type=c64");
    double alpha[2] = {0}, beta[2] = {1, 1};
    bool is_conjugated = false;
    OK(clgemm_problem_set_complex_scalars(problem, (double[]){0, 1}, (double[]){0, 0}));
    OK(clgemm_problem_set_conjugate(problem, CLGEMM_B, true));
    OK(clgemm_problem_get_complex_scalars(problem, alpha, beta));
    OK(clgemm_problem_get_conjugate(problem, CLGEMM_B, &is_conjugated));
    EXPECT(alpha[1] == 1 && beta[0] == 0 && is_conjugated);
    clgemm_arg args[] = {zeros_as(CLGEMM_D), values_as(CLGEMM_A, CLGEMM_C64, (double[]){1, 2}, 1),
                         values_as(CLGEMM_B, CLGEMM_C64, (double[]){3, 4}, 1),
                         clgemm_arg_scalar(CLGEMM_ALPHA_IMAG, 2)};
    EXPECT(gives(problem, args, COUNT(args), VALUES(-4, 22)));
}

static void triangular_solve(void) {
    clgemm_arg args[] = {values_as(CLGEMM_A, CLGEMM_F32, VALUES(2, 1, 99, 4)),
                         values_as(CLGEMM_B, CLGEMM_F32, VALUES(2, 9, 4, 6))};
    /* The members are given in order, which pins the layout of the struct. */
    clgemm_blas_call solve = {CLGEMM_TRSM,
                              CLGEMM_F32,
                              CLGEMM_COL_MAJOR,
                              CLGEMM_LEFT,
                              CLGEMM_LOWER,
                              CLGEMM_NO_TRANS,
                              CLGEMM_NO_TRANS,
                              CLGEMM_NON_UNIT,
                              2,
                              1,
                              0,
                              {1, 0},
                              {0, 0},
                              {args[0].value.buffer, 0, 2, 0},
                              {args[1].value.buffer, 0, 2, 2},
                              {NULL, 0, 0, 0}};
    OK(clgemm_blas_batched(context, queue, &solve, 2, 0, NULL, NULL));
    EXPECT(holds_floats(args[1], VALUES(1, 2, 2, 1)));
    OK(clgemm_blas(context, queue, &solve, 0, NULL, NULL));
    EXPECT(holds_floats(args[1], VALUES(0.5, 0.375, 2, 1)));
    release(args, COUNT(args));

    clgemm_problem *problem = parsed("trsm m=2 n=2");
    OK(clgemm_problem_set_triangle(problem, CLGEMM_RIGHT, CLGEMM_UPPER, CLGEMM_UNIT));
    OK(clgemm_problem_get_triangle(problem, &solve.side, &solve.uplo, &solve.diag));
    EXPECT(solve.side == CLGEMM_RIGHT && solve.uplo == CLGEMM_UPPER && solve.diag == CLGEMM_UNIT);
    clgemm_problem_destroy(problem);
}

static void plan_for_ranges(void) {
    const clgemm_range rows = {CLGEMM_SIZE_M, 2};
    clgemm_problem *problem = parsed("gemm m=4 n=1 k=2");
    clgemm_options *options = NULL;
    clgemm_plan *plan = NULL;
    OK(clgemm_options_create(&options));
    OK(clgemm_options_set_threads(options, 2));
    OK(clgemm_options_set_workspace_limit(options, 0));
    OK(clgemm_plan_create_for_ranges(context, problem, &rows, 1, options, &plan));
    clgemm_arg args[] = {
        zeros_as(CLGEMM_D), values_as(CLGEMM_A, CLGEMM_F32, VALUES(1, 2, 3, 4, 5, 6, 7, 8)),
        values_as(CLGEMM_B, CLGEMM_F32, VALUES(10, 1)), clgemm_arg_integer(CLGEMM_SIZE_M, 3)};
    OK(clgemm_plan_enqueue(plan, queue, args, COUNT(args), 0, NULL, NULL));
    EXPECT(holds_floats(args[0], VALUES(12, 34, 56, 0)));
    args[3] = clgemm_arg_integer(CLGEMM_SIZE_M, 5);
    EXPECT(clgemm_plan_enqueue(plan, queue, args, COUNT(args), 0, NULL, NULL) == CLGEMM_INVALID);
    release(args, COUNT(args));
    clgemm_plan_destroy(plan);
    clgemm_options_destroy(options);
    clgemm_problem_destroy(problem);
}

static void imported_weights(void) {
    const uint32_t qweight = 0x76543210;
    clgemm_problem *problem = parsed("gemm m=1 n=1 k=8 b_type=u4 b_packed=yes");
    clgemm_plan *import = NULL;
    size_t bytes = 0;
    OK(clgemm_plan_create_import(context, problem, CLGEMM_B, CLGEMM_GPTQ, &import, &bytes));
    cl_mem packed = clCreateBuffer(cl, CL_MEM_READ_WRITE, bytes, NULL, NULL);
    clgemm_arg copy[] = {bytes_as(CLGEMM_B, &qweight, sizeof qweight),
                         clgemm_arg_buffer(CLGEMM_D, packed, 0)};
    OK(clgemm_plan_enqueue(import, queue, copy, COUNT(copy), 0, NULL, NULL));
    clgemm_arg args[] = {zeros_as(CLGEMM_D),
                         values_as(CLGEMM_A, CLGEMM_F32, VALUES(5, 1, 10, 0, 0, 0, 0, 100)),
                         clgemm_arg_buffer(CLGEMM_B, packed, 0)};
    EXPECT(gives(problem, args, COUNT(args), VALUES(721)));
    release(copy, 1);
    clgemm_plan_destroy(import);
}

static void layout_of_an_svm_argument(void) {
    float shared = 0;
    clgemm_arg arg = clgemm_arg_svm(CLGEMM_B, &shared, 32);
    EXPECT(arg.role == CLGEMM_B && arg.memory == CLGEMM_MEMORY_SVM && arg.offset == 32 &&
           arg.value.pointer == &shared);
}

/* A caller fills its buffers by these. */
static void layouts_of_the_text_form(void) {
    static const struct {
        const char *text;
        clgemm_role role;
        clgemm_type type;
        int64_t strides[4];
    } tensors[] = {
        {"gemm m=2 n=3 k=64 trans=nt b_type=nf4 b_scale=32x1 b_scale_type=e8m0 b_min=32x1",
         CLGEMM_B_MIN,
         CLGEMM_F32,
         {3, 1}},
        {"gemm m=2 n=3 k=256 trans=nt b_type=q6_k batch=4 b_index=5",
         CLGEMM_B,
         CLGEMM_Q6_K,
         {768, 1, 256}},
        {"gemm m=2 n=3 k=4 d_rows=7 k_order=yes", CLGEMM_D, CLGEMM_F32, {3, 1}},
        {"attention batch=2 heads=4 kv_heads=2 queries=3 keys=5 dim=8 value_dim=6 layout=blhd "
         "causal=yes window=2 scale=0.3 softcap=30 mask=keys sinks=yes log_sum_exp=yes type=f16",
         CLGEMM_V,
         CLGEMM_F16,
         {60, 6, 12, 1}},
        {"attention batch=2 queries=1 keys=64 dim=32 page=16 pool=9 lengths=yes b_type=q8_0",
         CLGEMM_V,
         CLGEMM_Q8_0,
         {512, 0, 32, 1}},
        {"einsum expr=bij,bjk:bki sizes=b:2,i:3,j:4,k:5", CLGEMM_D, CLGEMM_F32, {15, 1, 0, 3}},
        {"gemmt n=2 k=3 trans=nc a_conj=yes alpha=1-0.5i type=c128", CLGEMM_B, CLGEMM_C128, {1, 3}},
        {"her2k n=2 k=3 uplo=upper trans=c order=col type=c64", CLGEMM_A, CLGEMM_C64, {3, 1}},
        {"trmm m=2 n=3 side=right diag=unit trans=t lda=4", CLGEMM_A, CLGEMM_F32, {1, 4}}};
    for (size_t i = 0; i < COUNT(tensors); i++) {
        clgemm_problem *problem = parsed(tensors[i].text);
        clgemm_type type = CLGEMM_NO_TYPE;
        int64_t strides[CLGEMM_MAX_RANK] = {0};
        OK(clgemm_problem_get_tensor(problem, tensors[i].role, &type, NULL, NULL, strides));
        expect(type == tensors[i].type &&
                   memcmp(strides, tensors[i].strides, sizeof tensors[i].strides) == 0,
               tensors[i].text);
        clgemm_problem_destroy(problem);
    }
}

static clgemm_context *offline_with(const char *path) {
    static char overlay[16384];
    FILE *file = fopen(path, "rb");
    EXPECT(file != NULL);
    overlay[fread(overlay, 1, sizeof overlay - 1, file)] = 0;
    EXPECT(feof(file) && fclose(file) == 0);
    clgemm_options *options = NULL;
    clgemm_context *offline = NULL;
    OK(clgemm_options_create(&options));
    OK(clgemm_options_set_probe(options, false));
    OK(clgemm_options_set_catalog(options, overlay));
    OK(clgemm_context_create_offline("./device.profile", options, &offline));
    clgemm_options_destroy(options);
    return offline;
}

static void overlay_and_profile(void) {
    clgemm_context_destroy(offline_with("names.txt"));
    clgemm_context *offline = offline_with("overlay.txt");
    clgemm_problem *problem = parsed("gemm m=64 n=64 k=65536 trans=nt b_type=q4_k");
    char recipe[1024];
    OK(clgemm_recipe(offline, problem, NULL, recipe, sizeof recipe, NULL));
    EXPECT(strstr(recipe, "entry=frozen-tile") && strstr(recipe, "split=7"));
    clgemm_problem_destroy(problem);
    clgemm_context_destroy(offline);
}

int main(void) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    EXPECT(strncmp(clgemm_version(), "1.", 2) == 0 && strncmp(clgemm_version(), "1.0.", 4) != 0);
    EXPECT(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS);
    EXPECT(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
    cl = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(cl, device, 0, NULL);
    OK(clgemm_context_create(cl, device, NULL, &context));
    block_format();
    gated_experts();
    attention();
    contraction();
    complex_product();
    triangular_solve();
    plan_for_ranges();
    imported_weights();
    layout_of_an_svm_argument();
    layouts_of_the_text_form();
    overlay_and_profile();
    clgemm_context_destroy(context);
    clReleaseCommandQueue(queue);
    clReleaseContext(cl);
    return 0;
}
