/* An f32 product of random whole numbers, whose result is exact, and the things that it runs on. */
#ifndef TEST_HOST_PRODUCT_H
#define TEST_HOST_PRODUCT_H

#include "support/device.h"
#include "support/test.h"

/* The kernel that compiles fastest, and a recipe of two launches that share a workspace. */
#define PLAIN "entry=plain"
#define SPLIT "entry=fma-32x32 split=2 finish=step pack=none"

/* Row-major and dense. */
typedef struct {
    int m, n, k;
    float *a_values, *b_values;
    cl_mem a, b, d;
    clgemm_arg args[3];
} product;

product product_create(cl_context cl, int m, int n, int k);
void product_destroy(product *p);
/* By clgemm_gemm(). `wait` and `event` may be NULL. */
clgemm_status product_run(const product *p, clgemm_context *context, cl_command_queue queue,
                          double alpha, cl_event wait, cl_event *event);
/* By a plan of its sizes. `workspace` may be NULL too. */
clgemm_status product_enqueue(const product *p, const clgemm_plan *plan, cl_command_queue queue,
                              cl_mem workspace, double alpha, cl_event wait, cl_event *event);
/* Reads D on `queue`, and spoils it again for the next call. */
bool product_is_right(const product *p, cl_command_queue queue, double alpha);

/* Forces `recipe` unless it is NULL, and forbids fallbacks. A NULL folder is the default one. */
clgemm_context *context_with(cl_command_queue queue, const char *recipe, const char *cache_folder);
/* The same, but it takes the next kernel if one fails. */
clgemm_context *context_with_fallback(const char *recipe, const char *cache_folder);
clgemm_problem *problem_of(const char *text);
/* Plans the problem in `text`. A NULL `plan` drops the plan. */
clgemm_status plan_of(clgemm_context *context, const char *text, clgemm_plan **plan);
cl_mem buffer_with(cl_context cl, cl_mem_flags flags, size_t bytes);
cl_command_queue queue_with(cl_context cl, cl_device_id device, cl_command_queue_properties kind);
/* Makes a context with this folder, and fails the test unless a small product comes out right. */
void run_with_cache(const char *recipe, const char *cache_folder);

typedef struct {
    char text[512];
} path;

/* A new, private folder, and its removal with the files in it. */
path scratch_create(void);
void scratch_remove(const path *folder);
path path_in(const path *folder, const char *name);
clgemm_cache_listing *listing_of(const char *folder);
int entries_in(const path *folder, clgemm_cache_state wanted);
int files_in(const path *folder);
/* Reads up to `capacity` bytes, and counts them. */
size_t read_file(const path *file, void *bytes, size_t capacity);
void write_file(const path *file, const void *bytes, size_t length);

/* Runs `work` in `count` new processes at once, and fails the test unless each exits with
 * `status`. The test must not have called OpenCL yet. */
void in_processes(int count, void (*work)(const path *folder, int index), const path *folder,
                  int status);
/* Runs `work` in THREADS threads at once. Each gets a pointer to its own index. */
enum { THREADS = 8 };
void in_threads(void *(*work)(void *index));

#endif
