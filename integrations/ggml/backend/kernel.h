// The plug-in's own kernels, in cl/.
#ifndef GGML_CLGEMM_KERNEL_H
#define GGML_CLGEMM_KERNEL_H

#include "backend/view.h"
#include "cl/arguments.h"

enum { MOST_TENSORS = 8 };

typedef struct {
    const char *name; // and its file's
    const char *tensors[MOST_TENSORS];
    size_t settings_bytes; // of its last argument, if it has one
    bool has_group_per_row;
} Kernel;

typedef struct {
    const Kernel *kernel;
    const char *variant; // a string literal, or NULL
    View tensors[MOST_TENSORS];
    int64_t columns, rows; // of work
    union {
        Scalars scalars;
        Softmax softmax;
        Rope rope;
        Window window;
        uint32_t count;
    } settings;
} Launch;

// All of a launch that its program depends on.
typedef struct {
    const Kernel *kernel;
    const char *variant, *types[MOST_TENSORS];
} Program;

typedef struct CompiledKernel CompiledKernel;

// Whether kernels can address the tensor's elements. One that is NULL passes.
bool kernels_can_address(const Tensor *tensor);
Program program_of(const Launch *launch);
CompiledKernel *kernel_compile(const Device *device, const Program *program);
void kernel_destroy(void *compiled);
bool kernel_enqueue(const Device *device, const CompiledKernel *compiled, const Launch *launch,
                    cl_mem scratch);

#endif
