/* A program written for release 1.0. It relies on nothing that the release did not promise. */
#include <clgemm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition)
#define OK(call) expect((call) == CLGEMM_SUCCESS, #call)

static cl_context cl;
static cl_command_queue queue;
static clgemm_context *context;

static void expect(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n%s\n", what, clgemm_last_error());
    exit(EXIT_FAILURE);
}

static cl_mem upload(clgemm_type type, const double *values, size_t count) {
    unsigned char bytes[64] = {0};
    OK(clgemm_encode(type, values, count, bytes, 0));
    return clCreateBuffer(cl, CL_MEM_COPY_HOST_PTR, sizeof bytes, bytes, NULL);
}

static bool holds_values(cl_mem buffer, clgemm_type type, const double *wanted, size_t count) {
    unsigned char bytes[64];
    double values[16];
    EXPECT(!clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof bytes, bytes, 0, NULL, NULL));
    OK(clgemm_decode(type, bytes, 0, count, values));
    while (count && values[count - 1] == wanted[count - 1]) count--;
    return count == 0;
}

static void one_call(void) {
    cl_mem a = upload(CLGEMM_F32, (double[]){9, 1, 2, 3, 4, 5, 6}, 7);
    cl_mem c = upload(CLGEMM_F32, (double[]){1, 1, 1, 1}, 4);
    OK(clgemm_gemm(context, queue, CLGEMM_F32, CLGEMM_ROW_MAJOR, CLGEMM_NO_TRANS, CLGEMM_TRANS, 2,
                   2, 3, 2, a, 1, 3, a, 0, 3, -1, c, 0, 2, 0, NULL, NULL));
    EXPECT(holds_values(c, CLGEMM_F32, (double[]){33, 51, 105, 123}, 4));
    clReleaseMemObject(a);
    clReleaseMemObject(c);
}

static void quantised_plan(void) {
    clgemm_problem *problem = NULL;
    clgemm_options *options = NULL;
    clgemm_plan *plan = NULL;
    OK(clgemm_problem_create(CLGEMM_GEMM, &problem));
    OK(clgemm_problem_set_tensor(problem, CLGEMM_A, CLGEMM_F16, 2, (int64_t[]){1, 4}, NULL));
    OK(clgemm_problem_set_tensor(problem, CLGEMM_B, CLGEMM_U4, 2, (int64_t[]){4, 2},
                                 (int64_t[]){1, 4}));
    OK(clgemm_problem_set_tensor(problem, CLGEMM_B_SCALE, CLGEMM_F32, 2, (int64_t[]){2, 1}, NULL));
    OK(clgemm_problem_set_tensor(problem, CLGEMM_D, CLGEMM_BF16, 2, (int64_t[]){1, 2}, NULL));
    OK(clgemm_problem_add_post_op(problem, CLGEMM_CLIP, 0, 100));
    OK(clgemm_problem_add_post_op(problem, CLGEMM_SUB, 0, 0));
    OK(clgemm_problem_set_tensor(problem, CLGEMM_POST_OPERAND + 1, CLGEMM_S8, 1, (int64_t[]){2},
                                 NULL));
    OK(clgemm_options_create(&options));
    OK(clgemm_options_set_workspace_limit(options, 0));
    OK(clgemm_plan_create(context, problem, options, &plan));
    EXPECT(clgemm_plan_workspace_size(plan) == 0);

    /* The last argument is filled in by hand, which pins the layout of the struct. */
    clgemm_arg args[] = {
        clgemm_arg_buffer(CLGEMM_D, upload(CLGEMM_BF16, NULL, 0), 0),
        clgemm_arg_buffer(CLGEMM_A, upload(CLGEMM_F16, (double[]){1, 2, 3, 4}, 4), 0),
        clgemm_arg_buffer(CLGEMM_B, upload(CLGEMM_U4, (double[]){1, 2, 3, 0, 15, 0, 7, 9}, 8), 0),
        clgemm_arg_buffer(CLGEMM_B_SCALE, upload(CLGEMM_F32, (double[]){2, 0.5}, 2), 0),
        clgemm_arg_buffer(CLGEMM_POST_OPERAND + 1, upload(CLGEMM_S8, (double[]){-1, 3}, 2), 0),
        {CLGEMM_ALPHA, CLGEMM_MEMORY_SCALAR, 0, {.scalar = 2}}};
    cl_event done = NULL;
    EXPECT(clgemm_plan_enqueue(plan, queue, args, 4, 0, NULL, NULL) == CLGEMM_INVALID);
    OK(clgemm_plan_enqueue(plan, queue, args, 6, 0, NULL, &done));
    EXPECT(clWaitForEvents(1, &done) == CL_SUCCESS);
    EXPECT(holds_values(args[0].value.buffer, CLGEMM_BF16, (double[]){30, 97}, 2));

    for (int i = 0; i < 5; i++) clReleaseMemObject(args[i].value.buffer);
    clReleaseEvent(done);
    clgemm_plan_destroy(plan);
    clgemm_options_destroy(options);
    clgemm_problem_destroy(problem);
}

static void convolution(void) {
    clgemm_problem *problem = NULL;
    OK(clgemm_problem_parse("conv in=1 out=1 size=5 filter=2 stride=2 pad=1 pad_end=0", &problem));
    clgemm_arg args[] = {
        clgemm_arg_buffer(CLGEMM_D, upload(CLGEMM_F32, NULL, 0), 0),
        clgemm_arg_buffer(CLGEMM_A, upload(CLGEMM_F32, (double[]){1, 2, 3, 4, 5}, 5), 0),
        clgemm_arg_buffer(CLGEMM_B, upload(CLGEMM_F32, (double[]){10, 1}, 2), 0)};
    OK(clgemm_run(context, queue, problem, args, 3, 0, NULL, NULL));
    EXPECT(holds_values(args[0].value.buffer, CLGEMM_F32, (double[]){1, 23, 45}, 3));
    for (int i = 0; i < 3; i++) clReleaseMemObject(args[i].value.buffer);
    clgemm_problem_destroy(problem);
}

static void text_forms(void) {
    static const struct {
        const char *text;
        size_t bytes_of_d;
    } problems[] = {
        {"gemm m=2 n=3 k=4 batch=5x2 a_batch=5x1 b_batch=1x2 trans=tn order=col lda=9 ldb=9 ldc=2 "
         "alpha=2 beta=-0.5 math=tf32,bf16,f16,tf32x3,relaxed,atomic bias=row",
         240},
        {"gemm m=2 n=4 k=64 a_type=e4m3 b_type=s4 d_type=e5m2 a_scale=row b_scale=32x1 b_zero=col "
         "d_scale=scalar b_scale_type=half b_packed=yes a_align=1 a_sums=yes round=stochastic "
         "seed=7 a_strides=70x1 bias_shape=4",
         8},
        {"gemm m=1 n=1 k=1 type=f64 post=relu,leaky_relu:0.1,gelu,gelu_tanh,silu,sigmoid,tanh,"
         "clip:0:6,hard_swish,linear:2:1,add:full,mul,div,min,max,prelu:col",
         8},
        {"conv pass=weights batch=2 in=4 out=6 size=9x9 filter=3x2 dilation=2 groups=2 layout=nhwc "
         "filter_layout=hwio b_sums=yes type=bf16",
         144},
        {"conv pass=data in=3 out=2 size=4x4x4 filter=1 bias=channel", 768}};
    for (size_t i = 0; i < sizeof problems / sizeof problems[0]; i++) {
        clgemm_problem *problem = NULL;
        size_t bytes = 0;
        OK(clgemm_problem_parse(problems[i].text, &problem));
        OK(clgemm_problem_get_storage(problem, CLGEMM_D, &bytes, NULL, NULL));
        expect(bytes == problems[i].bytes_of_d, problems[i].text);
        clgemm_problem_destroy(problem);
    }
}

/* A caller fills its buffers by these. */
static void layouts_of_the_text_form(void) {
    static const struct {
        const char *text;
        int role;
        clgemm_type type;
        int64_t strides[4];
    } tensors[] = {
        {"gemm m=2 n=3 k=4 trans=nt type=s8", CLGEMM_B, CLGEMM_S8, {1, 4}},
        {"gemm m=2 n=3 k=4 ldd=5 type=s8", CLGEMM_D, CLGEMM_S32, {5, 1}},
        {"gemm m=2 n=3 k=4 order=col type=e4m3 beta=1", CLGEMM_C, CLGEMM_BF16, {1, 2}},
        {"gemm m=2 n=3 k=4 d_strides=8x1 post=sub", CLGEMM_POST_OPERAND, CLGEMM_F32, {8, 1}},
        {"gemm m=2 n=3 k=4 trans=nt type=f16 b_scale=2x1", CLGEMM_B_SCALE, CLGEMM_F32, {3, 1}},
        {"gemm m=2 n=3 k=4 batch=5 a_type=u8 a_zero=row", CLGEMM_A_ZERO, CLGEMM_U8, {0, 1, 0}},
        {"gemm m=2 n=3 k=4 d_type=u4 d_zero=tensor", CLGEMM_D_ZERO, CLGEMM_U4, {0, 0}},
        {"conv in=2 out=3 size=4x5 filter=2 layout=nchw", CLGEMM_A, CLGEMM_F32, {0, 20, 5, 1}},
        {"conv in=2 out=3 size=4x5 filter=2 layout=nhwc", CLGEMM_B, CLGEMM_F32, {8, 1, 4, 2}}};
    for (size_t i = 0; i < sizeof tensors / sizeof tensors[0]; i++) {
        clgemm_problem *problem = NULL;
        clgemm_type type = CLGEMM_NO_TYPE;
        int64_t strides[CLGEMM_MAX_RANK] = {0};
        OK(clgemm_problem_parse(tensors[i].text, &problem));
        OK(clgemm_problem_get_tensor(problem, tensors[i].role, &type, NULL, NULL, strides));
        expect(type == tensors[i].type &&
                   memcmp(strides, tensors[i].strides, sizeof tensors[i].strides) == 0,
               tensors[i].text);
        clgemm_problem_destroy(problem);
    }
}

static clgemm_context *offline_with(const char *path) {
    char overlay[4096] = "";
    FILE *file = fopen(path, "rb");
    EXPECT(file && fread(overlay, 1, sizeof overlay - 1, file) && feof(file) && fclose(file) == 0);
    clgemm_options *options = NULL;
    clgemm_context *offline = NULL;
    OK(clgemm_options_create(&options));
    OK(clgemm_options_set_catalog(options, overlay));
    OK(clgemm_context_create_offline("./device.profile", options, &offline));
    clgemm_options_destroy(options);
    return offline;
}

static void overlay_and_profile(void) {
    clgemm_context_destroy(offline_with("names.txt"));
    clgemm_context *offline = offline_with("overlay.txt");
    clgemm_problem *problem = NULL;
    clgemm_ranking *ranking = NULL;
    char recipe[1024];
    OK(clgemm_problem_parse("gemm m=64 n=64 k=65536", &problem));
    OK(clgemm_ranking_create(offline, problem, NULL, &ranking));
    EXPECT(strcmp(clgemm_ranking_entry(ranking, 0), "frozen-tile") == 0);
    EXPECT(strstr(clgemm_ranking_recipe(ranking, 0), "split=7") != NULL);
    OK(clgemm_recipe(offline, problem, NULL, recipe, sizeof recipe, NULL));
    EXPECT(strcmp(recipe, clgemm_ranking_recipe(ranking, 0)) == 0);
    OK(clgemm_source(offline, problem, NULL, NULL, 0, NULL));
    clgemm_ranking_destroy(ranking);
    clgemm_problem_destroy(problem);
    clgemm_context_destroy(offline);
}

int main(void) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    EXPECT(strncmp(clgemm_version(), "1.", 2) == 0);
    EXPECT(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS);
    EXPECT(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
    cl = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(cl, device, 0, NULL);
    OK(clgemm_context_create(cl, device, NULL, &context));
    one_call();
    quantised_plan();
    convolution();
    text_forms();
    layouts_of_the_text_form();
    overlay_and_profile();
    clgemm_context_destroy(context);
    clReleaseCommandQueue(queue);
    clReleaseContext(cl);
    return 0;
}
