// A program may load the library late, unload it early, or leave without tidying up.
// Usage: host_unload LIBRARY unload|abandon
#include "clgemm.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    __typeof__(clgemm_context_create_for_queue) *create;
    __typeof__(clgemm_gemm) *gemm;
    __typeof__(clgemm_context_destroy) *destroy;
} library;

static pthread_barrier_t turn;

static void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n", what);
    exit(EXIT_FAILURE);
}

static void find(void *handle, const char *name, void *function) {
    void *address = dlsym(handle, name);
    require(address != NULL, name);
    memcpy(function, (const void *)&address, sizeof address);
}

// It leaves an error message in its thread's storage, and ends after the library has gone.
static void *fail_and_linger(void *unused) {
    require(library.create(NULL, NULL, NULL) == CLGEMM_INVALID, "a refusal");
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    return unused;
}

static cl_command_queue open_queue(cl_context *cl) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    require(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
                clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS,
            "finding a device");
    *cl = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    return clCreateCommandQueue(*cl, device, 0, NULL);
}

static clgemm_context *multiply(cl_context cl, cl_command_queue queue) {
    float values[] = {2, 3, 5, 7, 0, 0, 0, 0};
    cl_mem buffer = clCreateBuffer(cl, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    clgemm_context *context = NULL;
    require(library.create(queue, NULL, &context) == CLGEMM_SUCCESS, "creating a context");
    require(library.gemm(context, queue, CLGEMM_F32, CLGEMM_ROW_MAJOR, CLGEMM_NO_TRANS,
                         CLGEMM_NO_TRANS, 2, 2, 2, 1, buffer, 0, 2, buffer, 0, 2, 0, buffer, 4, 2,
                         0, NULL, NULL) == CLGEMM_SUCCESS,
            "the product");
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    require(values[4] == 19 && values[5] == 27 && values[6] == 45 && values[7] == 64, "its result");
    clReleaseMemObject(buffer);
    return context;
}

int main(int argc, char **argv) {
    static clgemm_context *volatile context; // so that a leak checker sees it as still in use
    require(argc == 3, "two arguments");
    cl_context cl = NULL;
    cl_command_queue queue = open_queue(&cl);
    pthread_barrier_init(&turn, NULL, 2);
    for (int round = 0; round < 2; round++) {
        void *handle = dlopen(argv[1], RTLD_NOW);
        require(handle != NULL, argv[1]);
        find(handle, "clgemm_context_create_for_queue", (void *)&library.create);
        find(handle, "clgemm_gemm", (void *)&library.gemm);
        find(handle, "clgemm_context_destroy", (void *)&library.destroy);
        context = multiply(cl, queue);
        if (strcmp(argv[2], "abandon") == 0) return EXIT_SUCCESS;
        pthread_t thread;
        require(pthread_create(&thread, NULL, fail_and_linger, NULL) == 0, "starting a thread");
        pthread_barrier_wait(&turn);
        library.destroy(context);
        require(dlclose(handle) == 0 && !dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD), "unloading");
        pthread_barrier_wait(&turn);
        pthread_join(thread, NULL);
    }
    clReleaseCommandQueue(queue);
    clReleaseContext(cl);
    return EXIT_SUCCESS;
}
