#include "product.h"

#include "support/random.h"

#include <dirent.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static float *random_values(size_t count, uint64_t seed) {
    test_random random = {seed};
    float *values = test_alloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = (float)(2 * test_random_int(&random, -2, 1) + 1);
    return values;
}

static float *spoiled_values(size_t count) {
    float *values = test_alloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = NAN;
    return values;
}

static cl_mem buffer_of(cl_context cl, float *values, size_t count) {
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(cl, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                   count * sizeof *values, values, &code);
    ASSERT_CL(code);
    return buffer;
}

product product_create(cl_context cl, int m, int n, int k) {
    size_t a_count = (size_t)m * (size_t)k;
    size_t b_count = (size_t)k * (size_t)n;
    size_t d_count = (size_t)m * (size_t)n;
    product p = {.m = m, .n = n, .k = k};
    p.a_values = random_values(a_count, 1);
    p.b_values = random_values(b_count, 2);
    float *spoiled = spoiled_values(d_count);
    p.a = buffer_of(cl, p.a_values, a_count);
    p.b = buffer_of(cl, p.b_values, b_count);
    p.d = buffer_of(cl, spoiled, d_count);
    free(spoiled);
    p.args[0] = clgemm_arg_buffer(CLGEMM_A, p.a, 0);
    p.args[1] = clgemm_arg_buffer(CLGEMM_B, p.b, 0);
    p.args[2] = clgemm_arg_buffer(CLGEMM_D, p.d, 0);
    return p;
}

void product_destroy(product *p) {
    clReleaseMemObject(p->a);
    clReleaseMemObject(p->b);
    clReleaseMemObject(p->d);
    free(p->a_values);
    free(p->b_values);
}

clgemm_status product_run(const product *p, clgemm_context *context, cl_command_queue queue,
                          double alpha, cl_event wait, cl_event *event) {
    return clgemm_gemm(context, queue, CLGEMM_F32, CLGEMM_ROW_MAJOR, CLGEMM_NO_TRANS,
                       CLGEMM_NO_TRANS, p->m, p->n, p->k, alpha, p->a, 0, p->k, p->b, 0, p->n, 0,
                       p->d, 0, p->n, wait != NULL, &wait, event);
}

clgemm_status product_enqueue(const product *p, const clgemm_plan *plan, cl_command_queue queue,
                              cl_mem workspace, double alpha, cl_event wait, cl_event *event) {
    const clgemm_arg args[] = {p->args[0], p->args[1], p->args[2],
                               clgemm_arg_buffer(CLGEMM_WORKSPACE, workspace, 0),
                               clgemm_arg_scalar(CLGEMM_ALPHA, alpha)};
    return clgemm_plan_enqueue(plan, queue, args, LENGTH(args), wait != NULL, &wait, event);
}

bool product_is_right(const product *p, cl_command_queue queue, double alpha) {
    size_t count = (size_t)p->m * (size_t)p->n;
    size_t bytes = count * sizeof(float);
    float *found = spoiled_values(count);
    float *spoiled = spoiled_values(count);
    bool right = !clEnqueueReadBuffer(queue, p->d, CL_TRUE, 0, bytes, found, 0, NULL, NULL) &&
                 !clEnqueueWriteBuffer(queue, p->d, CL_TRUE, 0, bytes, spoiled, 0, NULL, NULL) &&
                 !clFinish(queue);
    for (int i = 0; i < p->m * p->n; i++) {
        double sum = 0;
        for (int l = 0; l < p->k; l++)
            sum += (double)(p->a_values[i / p->n * p->k + l] * p->b_values[l * p->n + i % p->n]);
        right = right && (double)found[i] == alpha * sum;
    }
    free(found);
    free(spoiled);
    return right;
}

clgemm_context *context_with(cl_command_queue queue, const char *recipe, const char *cache_folder) {
    clgemm_options *options = test_options(recipe);
    clgemm_context *context = NULL;
    ASSERT_OK(clgemm_options_set_cache_dir(options, cache_folder));
    ASSERT_OK(clgemm_context_create_for_queue(queue, options, &context));
    clgemm_options_destroy(options);
    return context;
}

clgemm_context *context_with_fallback(const char *recipe, const char *cache_folder) {
    clgemm_options *options = test_options(recipe);
    clgemm_context *context = NULL;
    ASSERT_OK(clgemm_options_set_fallback(options, true));
    ASSERT_OK(clgemm_options_set_cache_dir(options, cache_folder));
    ASSERT_OK(clgemm_context_create_for_queue(test_device_get()->queue, options, &context));
    clgemm_options_destroy(options);
    return context;
}

clgemm_problem *problem_of(const char *text) {
    clgemm_problem *problem = NULL;
    ASSERT_OK(clgemm_problem_parse(text, &problem));
    return problem;
}

clgemm_status plan_of(clgemm_context *context, const char *text, clgemm_plan **plan) {
    clgemm_problem *problem = NULL;
    clgemm_plan *unwanted = NULL;
    clgemm_status status = clgemm_problem_parse(text, &problem);
    if (status == CLGEMM_SUCCESS)
        status = clgemm_plan_create(context, problem, NULL, plan ? plan : &unwanted);
    clgemm_plan_destroy(unwanted);
    clgemm_problem_destroy(problem);
    return status;
}

cl_mem buffer_with(cl_context cl, cl_mem_flags flags, size_t bytes) {
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(cl, flags, bytes, NULL, &code);
    ASSERT_CL(code);
    return buffer;
}

cl_command_queue queue_with(cl_context cl, cl_device_id device, cl_command_queue_properties kind) {
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = clCreateCommandQueue(cl, device, kind, &code);
    ASSERT_CL(code);
    return queue;
}

void run_with_cache(const char *recipe, const char *cache_folder) {
    const test_device *device = test_device_get();
    clgemm_context *context = context_with(device->queue, recipe, cache_folder);
    product p = product_create(device->cl, 8, 12, 64);
    ASSERT_OK(product_run(&p, context, device->queue, 1, NULL, NULL));
    ck_assert(product_is_right(&p, device->queue, 1));
    product_destroy(&p);
    clgemm_context_destroy(context);
}

path path_in(const path *folder, const char *name) {
    path joined;
    int length = snprintf(joined.text, sizeof joined.text, "%s/%s", folder->text, name);
    ck_assert_int_lt(length, (int)sizeof joined.text);
    return joined;
}

path scratch_create(void) {
    path parent;
    const char *named = getenv("TMPDIR");
    snprintf(parent.text, sizeof parent.text, "%s", named ? named : "/tmp");
    path folder = path_in(&parent, "clgemm-test-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(folder.text));
    return folder;
}

void scratch_remove(const path *folder) {
    DIR *listing = opendir(folder->text);
    if (!listing) return;
    for (const struct dirent *item = readdir(listing); item; item = readdir(listing)) {
        path inner = path_in(folder, item->d_name);
        if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0 &&
            unlink(inner.text) != 0)
            scratch_remove(&inner);
    }
    closedir(listing);
    rmdir(folder->text);
}

clgemm_cache_listing *listing_of(const char *folder) {
    clgemm_options *options = test_options(NULL);
    clgemm_cache_listing *listing = NULL;
    ASSERT_OK(clgemm_options_set_cache_dir(options, folder));
    ASSERT_OK(clgemm_cache_listing_create(options, &listing));
    clgemm_options_destroy(options);
    return listing;
}

int entries_in(const path *folder, clgemm_cache_state wanted) {
    clgemm_cache_listing *listing = listing_of(folder->text);
    int count = 0;
    for (int i = 0; i < clgemm_cache_listing_count(listing); i++) {
        clgemm_cache_state state = CLGEMM_CACHE_DAMAGED;
        ASSERT_OK(clgemm_cache_listing_get_program(listing, i, NULL, NULL, &state));
        count += state == wanted;
    }
    clgemm_cache_listing_destroy(listing);
    return count;
}

int files_in(const path *folder) {
    DIR *listing = opendir(folder->text);
    int count = 0;
    if (!listing) return 0;
    for (const struct dirent *item = readdir(listing); item; item = readdir(listing))
        count += item->d_name[0] != '.';
    closedir(listing);
    return count;
}

size_t read_file(const path *file, void *bytes, size_t capacity) {
    FILE *stream = fopen(file->text, "rb");
    ck_assert_ptr_nonnull(stream);
    size_t length = fread(bytes, 1, capacity, stream);
    fclose(stream);
    return length;
}

void write_file(const path *file, const void *bytes, size_t length) {
    FILE *stream = fopen(file->text, "wb");
    ck_assert_ptr_nonnull(stream);
    ck_assert_uint_eq(fwrite(bytes, 1, length, stream), length);
    ck_assert_int_eq(fclose(stream), 0);
}

void in_processes(int count, void (*work)(const path *folder, int index), const path *folder,
                  int status) {
    fflush(NULL);
    for (int i = 0; i < count; i++) {
        pid_t child = fork();
        ck_assert_int_ge(child, 0);
        if (child > 0) continue;
        work(folder, i);
        _exit(EXIT_SUCCESS);
    }
    for (int i = 0; i < count; i++) {
        int ending = 0;
        ck_assert_int_gt(wait(&ending), 0);
        ck_assert_msg(WIFEXITED(ending) && WEXITSTATUS(ending) == status,
                      "a process ended with wait status %#x", (unsigned)ending);
    }
}

void in_threads(void *(*work)(void *index)) {
    pthread_t threads[THREADS];
    int indices[THREADS];
    for (int i = 0; i < THREADS; i++) {
        indices[i] = i;
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work, &indices[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
}
