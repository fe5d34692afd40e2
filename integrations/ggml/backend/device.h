// An OpenCL device as ggml sees it.
#ifndef GGML_CLGEMM_DEVICE_H
#define GGML_CLGEMM_DEVICE_H

#include "clgemm.h"
#include "ggml-backend-impl.h"

#include <pthread.h>

typedef struct {
    struct ggml_backend_device handle;
    struct ggml_backend_buffer_type buffer_type, host_buffer_type;
    char name[24], host_name[32], description[256], pci_address[24];
    cl_device_id id;
    bool is_cpu, is_integrated;
    cl_uint units;
    size_t memory, largest_allocation;

    pthread_mutex_t lock; // for the rest
    size_t memory_in_use;
    // These are made on first use, and last as long as the process. One queue in order serves
    // every buffer and stream, so that no command needs an event.
    cl_context context;
    cl_command_queue queue;
    clgemm_context *library;
} Device;

// One for each core, or from 1 up to that many as GGML_CLGEMM_THREADS says.
int compiler_threads(void);

void device_describe(Device *device, cl_device_id id, int number, ggml_backend_reg_t registry);
// This and all other functions of the plug-in log the cause of a failure.
bool device_open(Device *device);
// Memory that is really there, or NULL.
cl_mem device_allocate(Device *device, size_t bytes);
void device_release(Device *device, cl_mem memory, size_t bytes);
bool device_succeeded(const Device *device, cl_int code, const char *action);
// For those of ggml's calls that cannot fail.
void device_require(const Device *device, cl_int code, const char *action);

#endif
