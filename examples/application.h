// The OpenCL that an application has already, shared by the examples. Any failure ends the program.
#ifndef EXAMPLES_APPLICATION_H
#define EXAMPLES_APPLICATION_H

#include <clgemm.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(call) check_clgemm(call, #call)
#define CHECK_CL(call) check_opencl(call, #call)

typedef struct {
    cl_device_id device;
    cl_context cl;
    cl_command_queue queue;
} application;

void check_clgemm(clgemm_status status, const char *call);
void check_opencl(cl_int code, const char *call);

// On a GPU if there is one. The queue has those of the properties that the device supports.
application open_application(cl_command_queue_properties properties);
void close_application(const application *app);

// `contents` may be NULL. Zero bytes give NULL.
cl_mem make_buffer(const application *app, size_t bytes, const void *contents);
// Values from -spread to spread.
cl_mem make_random(const application *app, clgemm_type type, size_t count, double spread);
void read_buffer(const application *app, cl_mem buffer, size_t bytes, void *contents);

// The file that the command line names, if any, and a buffer's bytes appended to it.
FILE *open_record(int argc, char **argv);
void record_buffer(const application *app, cl_mem buffer, FILE *record);
void close_record(FILE *record);

cl_program build_program(const application *app, const char *source, const char *options);
// A kernel whose arguments are the given buffers.
cl_kernel make_kernel(cl_program program, const char *name, const cl_mem *buffers, size_t count);
// Enqueues such a kernel, for `items` work-items.
void run_kernel(const application *app, cl_program program, const char *name, size_t items,
                const cl_mem *buffers, size_t count);

// From -1 to 1, and the same in every run.
float random_value(void);

#endif
