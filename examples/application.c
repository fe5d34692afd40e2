#include "application.h"

#include <stdio.h>
#include <stdlib.h>

void check_clgemm(clgemm_status status, const char *call) {
    if (status == CLGEMM_SUCCESS) return;
    fprintf(stderr, "%s: %s\n", call, clgemm_last_error());
    exit(EXIT_FAILURE);
}

void check_opencl(cl_int code, const char *call) {
    if (code == CL_SUCCESS) return;
    fprintf(stderr, "%s: OpenCL error %d\n", call, code);
    exit(EXIT_FAILURE);
}

static cl_device_id find_device(cl_device_type type) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    CHECK_CL(clGetPlatformIDs(COUNT(platforms), platforms, &count));
    cl_device_id device = NULL;
    for (cl_uint i = 0; i < count && i < COUNT(platforms); i++)
        if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS) return device;
    return NULL;
}

application open_application(cl_command_queue_properties properties) {
    application app = {.device = find_device(CL_DEVICE_TYPE_GPU)};
    if (!app.device) app.device = find_device(CL_DEVICE_TYPE_ALL);
    check_opencl(app.device ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, "finding a device");
    cl_command_queue_properties supported = 0;
    CHECK_CL(clGetDeviceInfo(app.device, CL_DEVICE_QUEUE_PROPERTIES, sizeof supported, &supported,
                             NULL));
    cl_int code = CL_SUCCESS;
    app.cl = clCreateContext(NULL, 1, &app.device, NULL, NULL, &code);
    check_opencl(code, "clCreateContext");
    app.queue = clCreateCommandQueue(app.cl, app.device, properties & supported, &code);
    check_opencl(code, "clCreateCommandQueue");
    return app;
}

void close_application(const application *app) {
    CHECK_CL(clFinish(app->queue));
    clReleaseCommandQueue(app->queue);
    clReleaseContext(app->cl);
}

cl_mem make_buffer(const application *app, size_t bytes, const void *contents) {
    if (bytes == 0) return NULL;
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(app->cl, contents ? CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE,
                                   bytes, (void *)contents, &code);
    check_opencl(code, "clCreateBuffer");
    return buffer;
}

static void require(bool done, const char *what) {
    if (done) return;
    perror(what);
    exit(EXIT_FAILURE);
}

cl_mem make_random(const application *app, clgemm_type type, size_t count, double spread) {
    size_t bytes = (count * (size_t)clgemm_type_bits(type) + 7) / 8;
    void *stored = calloc(bytes, 1);
    require(stored, "calloc");
    for (size_t i = 0; i < count; i++)
        CHECK(clgemm_encode(type, &(double){spread * (double)random_value()}, 1, stored, i));
    cl_mem buffer = make_buffer(app, bytes, stored);
    free(stored);
    return buffer;
}

void read_buffer(const application *app, cl_mem buffer, size_t bytes, void *contents) {
    CHECK_CL(clEnqueueReadBuffer(app->queue, buffer, CL_TRUE, 0, bytes, contents, 0, NULL, NULL));
}

FILE *open_record(int argc, char **argv) {
    if (argc < 2) return NULL;
    FILE *record = fopen(argv[1], "wb");
    require(record, argv[1]);
    return record;
}

void record_buffer(const application *app, cl_mem buffer, FILE *record) {
    if (!record) return;
    size_t bytes = 0;
    CHECK_CL(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL));
    void *contents = malloc(bytes);
    require(contents, "malloc");
    read_buffer(app, buffer, bytes, contents);
    require(fwrite(contents, bytes, 1, record) == 1, "fwrite");
    free(contents);
}

void close_record(FILE *record) { require(!record || fclose(record) == 0, "fclose"); }

cl_program build_program(const application *app, const char *source, const char *options) {
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(app->cl, 1, &source, NULL, &code);
    check_opencl(code, "clCreateProgramWithSource");
    CHECK_CL(clBuildProgram(program, 1, &app->device, options, NULL, NULL));
    return program;
}

cl_kernel make_kernel(cl_program program, const char *name, const cl_mem *buffers, size_t count) {
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    check_opencl(code, name);
    for (cl_uint i = 0; i < count; i++)
        CHECK_CL(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    return kernel;
}

void run_kernel(const application *app, cl_program program, const char *name, size_t items,
                const cl_mem *buffers, size_t count) {
    cl_kernel kernel = make_kernel(program, name, buffers, count);
    CHECK_CL(clEnqueueNDRangeKernel(app->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    clReleaseKernel(kernel);
}

float random_value(void) {
    static uint32_t state = 1;
    state = state * 1664525U + 1013904223U;
    return (float)(state >> 8) / (1 << 23) - 1;
}
