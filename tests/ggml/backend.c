/* The plug-in as ggml loads it, against ggml's CPU back end. */
#include "support/random.h"
#include "support/test.h"
#include "transformer.h"

#include <stdio.h>
#include <stdlib.h>

enum { MEBIBYTE = 1 << 20 };

/* What the plug-in has logged. */
static struct {
    int compilations, graphs, steps, narrow_products;
    char error[512];
} seen;

static void read_log(enum ggml_log_level level, const char *text, void *unused) {
    (void)unused;
    static const char STEPS[] = "the graph takes ";
    const char *steps = strstr(text, STEPS);
    if (steps) seen.steps = (int)strtol(steps + strlen(STEPS), NULL, 10);
    seen.graphs += steps != NULL;
    seen.compilations += strstr(text, ": compiled ") != NULL;
    seen.narrow_products += strstr(text, ": planned gemm ") && strstr(text, " type=f16");
    if (level != GGML_LOG_LEVEL_ERROR || strncmp(text, "clgemm", strlen("clgemm")) != 0) return;
    snprintf(seen.error, sizeof seen.error, "%s", text);
    fputs(text, stderr);
}

static ggml_backend_dev_t device_named(const char *name) {
    memset(&seen, 0, sizeof seen);
    ggml_log_set(read_log, NULL);
    if (!ggml_backend_reg_by_name("clgemm")) ggml_backend_load_all();
    ggml_backend_dev_t device = ggml_backend_dev_by_name(name);
    ck_assert_msg(device, "there is no device %s; is GGML_BACKEND_PATH set? %s", name, seen.error);
    return device;
}

static void compare_tokens(transformer *model, transformer *reference, int count,
                           test_random *random) {
    /* The CPU back end rounds activations to 8 bits. Errors are relative to what the layers add. */
    static const double MOST_SQUARED_ERROR = 2e-3;
    static float in[MOST_TOKENS * WIDTH], out[MOST_TOKENS * WIDTH], expected[MOST_TOKENS * WIDTH];
    for (int i = 0; i < count * WIDTH; i++) in[i] = (float)test_random_real(random, -1, 1);
    transformer_run(model, count, in, out);
    transformer_run(reference, count, in, expected);
    for (int token = 0; token < count; token++) {
        double error = 0, signal = 0;
        for (int i = token * WIDTH; i < (token + 1) * WIDTH; i++) {
            error += (double)((out[i] - expected[i]) * (out[i] - expected[i]));
            signal += (double)((expected[i] - in[i]) * (expected[i] - in[i]));
        }
        ck_assert_msg(error < MOST_SQUARED_ERROR * signal,
                      "token %d of %d has a squared error of %g", token, count, error / signal);
    }
}

/* A warm-up, then prompts and single tokens over a growing cache. */
static void converse(transformer_kind kind, const char *last_device, int steps_of_layer) {
    ggml_backend_dev_t cpu = device_named("CPU"), first = device_named("clgemm0"),
                       last = device_named(last_device);
    transformer *model = transformer_create(kind, (ggml_backend_dev_t[]){first, last});
    transformer *reference = transformer_create(kind, (ggml_backend_dev_t[]){cpu, cpu});
    test_random random = {2};
    compare_tokens(model, reference, 2, &random);
    ck_assert_int_gt(seen.compilations, 0);
    seen.compilations = 0;

    static const int counts[] = {1, 37, 5, 20, 1};
    for (int i = 0; i < LENGTH(counts); i++) compare_tokens(model, reference, counts[i], &random);
    ck_assert_int_eq(seen.compilations, 0);
    ck_assert_int_eq(transformer_splits(model), first == last ? 1 : LAYERS);
    ck_assert_int_eq(seen.steps, first == last ? LAYERS * steps_of_layer : steps_of_layer);

    seen.graphs = 0;
    compare_tokens(model, reference, 1, &random);
    ck_assert_int_eq(seen.graphs, 0); /* the script was kept */
    transformer_destroy(model);
    transformer_destroy(reference);
}

/* Two norms, three products, a gate, a rotation that also stores, and attention. */
enum { DENSE_STEPS = 8 };

START_TEST(dense_model) {
    converse((transformer_kind){.weights = GGML_TYPE_Q8_0, .cache = GGML_TYPE_F16}, "clgemm0",
             DENSE_STEPS);
}

START_TEST(layers_on_two_devices) {
    converse((transformer_kind){.weights = GGML_TYPE_Q8_0, .cache = GGML_TYPE_F16}, "clgemm1",
             DENSE_STEPS);
}

/* The gate takes two products. A quantised cache leaves three projections, two rotations and two
 * stores unfused. */
START_TEST(mixed_formats) {
    transformer_kind kind = {
        .weights = GGML_TYPE_Q4_K, .cache = GGML_TYPE_Q8_0, .has_mixed_up = true};
    converse(kind, "clgemm0", DENSE_STEPS + 6);
}

/* Values in another format need a product of their own, and queries and keys a norm each. */
START_TEST(biases_and_norms_of_heads) {
    transformer_kind kind = {
        .weights = GGML_TYPE_Q8_0, .cache = GGML_TYPE_F16, .is_like_qwen = true};
    converse(kind, "clgemm0", DENSE_STEPS + 3);
}

START_TEST(mixture_of_experts) {
    enum { ROUTER_STEPS = 6, EXPERT_STEPS = 4, FEED_FORWARD_STEPS = 2 };
    transformer_kind kind = {.weights = GGML_TYPE_Q8_0, .cache = GGML_TYPE_F16, .experts = 6};
    converse(kind, "clgemm0", DENSE_STEPS - FEED_FORWARD_STEPS + ROUTER_STEPS + EXPERT_STEPS);
}

/* It is short enough for a simulator. */
START_TEST(a_gpu_keeps_activations_in_f16) {
    enum { PRODUCTS_OF_LAYER = 4 };
    ggml_backend_dev_t cpu = device_named("CPU"), gpu = device_named("clgemm0");
    transformer_kind kind = {.weights = GGML_TYPE_Q8_0, .cache = GGML_TYPE_F16};
    transformer *model = transformer_create(kind, (ggml_backend_dev_t[]){gpu, gpu});
    transformer *reference = transformer_create(kind, (ggml_backend_dev_t[]){cpu, cpu});
    compare_tokens(model, reference, 2, &(test_random){3});
    ck_assert_int_eq(seen.narrow_products, PRODUCTS_OF_LAYER);
    transformer_destroy(model);
    transformer_destroy(reference);
}

static size_t free_memory(ggml_backend_dev_t device) {
    size_t free = 0, total = 0;
    ggml_backend_dev_memory(device, &free, &total);
    ck_assert_uint_le(free, total);
    return free;
}

static struct ggml_context *new_context(void) {
    return ggml_init((struct ggml_init_params){.mem_size = MEBIBYTE, .no_alloc = true});
}

START_TEST(weights_beyond_one_allocation) {
    ggml_backend_dev_t device = device_named("clgemm0");
    ggml_backend_buffer_type_t type = ggml_backend_dev_buffer_type(device);
    size_t most = ggml_backend_buft_get_max_size(type), before = free_memory(device);
    struct ggml_context *ctx = new_context();
    struct ggml_tensor *parts[3];
    for (int i = 0; i < LENGTH(parts); i++)
        parts[i] = ggml_new_tensor_1d(ctx, GGML_TYPE_I32, (int64_t)(most / 10));
    ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors_from_buft(ctx, type);
    ck_assert_ptr_nonnull(buffer);
    ck_assert_uint_gt(before - free_memory(device), most);
    size_t last = ggml_nbytes(parts[0]) - sizeof(int32_t);
    for (int32_t i = 0; i < LENGTH(parts); i++)
        ggml_backend_tensor_set(parts[i], &i, last, sizeof i);
    for (int32_t i = 0, value = -1; i < LENGTH(parts); i++) {
        ggml_backend_tensor_get(parts[i], &value, last, sizeof value);
        ck_assert_int_eq(value, i);
    }
    ggml_backend_buffer_free(buffer);
    ck_assert_uint_eq(free_memory(device), before);

    /* llama.cpp leaves a matrix on the CPU if the device declines its product. */
    struct ggml_tensor *x = ggml_new_tensor_1d(ctx, GGML_TYPE_F32, WIDTH);
    int64_t rows = (int64_t)(most / ggml_nbytes(x));
    ck_assert(ggml_backend_dev_supports_op(
        device, ggml_mul_mat(ctx, ggml_new_tensor_2d(ctx, x->type, WIDTH, rows), x)));
    ck_assert(!ggml_backend_dev_supports_op(
        device, ggml_mul_mat(ctx, ggml_new_tensor_2d(ctx, x->type, WIDTH, rows + 1), x)));
    ggml_free(ctx);
}

START_TEST(running_out_of_memory) {
    ggml_backend_dev_t device = device_named("clgemm0");
    ggml_backend_buffer_type_t type = ggml_backend_dev_buffer_type(device);
    size_t most = ggml_backend_buft_get_max_size(type), before = free_memory(device);
    struct ggml_context *ctx = new_context();
    for (size_t i = 0; i <= before / most; i++)
        ggml_new_tensor_1d(ctx, GGML_TYPE_I8, (int64_t)most);
    ck_assert_ptr_null(ggml_backend_alloc_ctx_tensors_from_buft(ctx, type));
    ASSERT_CONTAINS(seen.error, "clgemm0: out of memory");
    ck_assert_uint_eq(free_memory(device), before);
    ggml_free(ctx);
}

/* The small buffer is pinned, and the large one ordinary. */
START_TEST(host_buffers_reach_the_device) {
    ggml_backend_dev_t device = device_named("clgemm0");
    struct ggml_context *ctx = new_context();
    struct ggml_tensor *tensor = ggml_new_tensor_1d(ctx, GGML_TYPE_I32, 1);
    ggml_backend_buffer_t memory =
        ggml_backend_alloc_ctx_tensors_from_buft(ctx, ggml_backend_dev_buffer_type(device));
    for (size_t bytes = MEBIBYTE; bytes <= (size_t)256 * MEBIBYTE; bytes *= 256) {
        ggml_backend_buffer_t host =
            ggml_backend_buft_alloc_buffer(ggml_backend_dev_host_buffer_type(device), bytes);
        ck_assert(ggml_backend_buffer_is_host(host));
        ck_assert_int_eq(strcmp(ggml_backend_buffer_name(host), "clgemm0_host") == 0,
                         bytes == MEBIBYTE);
        uint32_t *words = ggml_backend_buffer_get_base(host),
                 *last = words + bytes / sizeof *words - 1;
        ggml_backend_buffer_clear(host, 0xFF);
        ck_assert_uint_eq(*last, UINT32_MAX);
        words[0] = (uint32_t)bytes;
        ggml_backend_tensor_set(tensor, words, 0, sizeof *words);
        ggml_backend_tensor_get(tensor, last, 0, sizeof *last);
        ck_assert_uint_eq(*last, bytes);
        ggml_backend_buffer_free(host);
    }
    ggml_backend_buffer_free(memory);
    ggml_free(ctx);
}

/* As an RPC client may send it. */
START_TEST(a_declined_node_fails_its_graph) {
    ggml_backend_t backend = ggml_backend_dev_init(device_named("clgemm0"), NULL);
    struct ggml_context *ctx = new_context();
    struct ggml_tensor *sums = ggml_cumsum(ctx, ggml_new_tensor_1d(ctx, GGML_TYPE_F32, WIDTH));
    struct ggml_cgraph *graph = ggml_new_graph(ctx);
    ggml_build_forward_expand(graph, sums);
    ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors(ctx, backend);
    ck_assert(!ggml_backend_supports_op(backend, sums));
    ck_assert_int_eq(ggml_backend_graph_compute(backend, graph), GGML_STATUS_FAILED);
    ASSERT_CONTAINS(seen.error, "cannot run CUMSUM");
    ggml_backend_buffer_free(buffer);
    ggml_free(ctx);
    ggml_backend_free(backend);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("ggml");
    TCase *sample = test_case(suite, "sample"), *models = test_case(suite, "models");
    tcase_add_test(sample, dense_model);
    tcase_add_test(sample, weights_beyond_one_allocation);
    tcase_add_test(sample, running_out_of_memory);
    tcase_add_test(sample, host_buffers_reach_the_device);
    tcase_add_test(sample, a_declined_node_fails_its_graph);
    tcase_add_test(models, mixed_formats);
    tcase_add_test(models, biases_and_norms_of_heads);
    tcase_add_test(models, mixture_of_experts);
    tcase_add_test(test_case(suite, "devices"), layers_on_two_devices);
    tcase_add_test(test_case(suite, "gpu"), a_gpu_keeps_activations_in_f16);
    return suite;
}
