#include "runtime/cache/svm_kernels.h"

#include <stdlib.h>

// clCloneKernel() would need OpenCL 2.1.
static cl_int make_twin(cl_kernel original, cl_kernel *twin) {
    cl_program program = NULL;
    char name[64];
    cl_int code = clGetKernelInfo(original, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelInfo(original, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    if (code == CL_SUCCESS) *twin = clCreateKernel(program, name, &code);
    return code;
}

// NULL if memory runs out.
static cg_svm_kernel *item_for(cg_svm_kernels *kernels, cl_kernel original) {
    for (int i = 0; i < kernels->count; i++)
        if (kernels->items[i].original == original) return &kernels->items[i];
    cg_svm_kernel *items = realloc(kernels->items, ((size_t)kernels->count + 1) * sizeof *items);
    if (!items) return NULL;
    kernels->items = items;
    items[kernels->count] = (cg_svm_kernel){.original = original};
    return &items[kernels->count++];
}

cl_int cg_svm_twin(cg_svm_kernels *kernels, cl_kernel original, uint64_t pointers,
                   cl_kernel *twin) {
    cg_svm_kernel *item = item_for(kernels, original);
    if (!item) return CL_OUT_OF_HOST_MEMORY;
    if (item->pointers != pointers) {
        cl_kernel fresh = NULL;
        cl_int code = make_twin(original, &fresh);
        if (code != CL_SUCCESS) return code;
        if (item->twin) clReleaseKernel(item->twin);
        *item = (cg_svm_kernel){original, fresh, pointers};
    }
    *twin = item->twin;
    return CL_SUCCESS;
}

void cg_svm_kernels_free(cg_svm_kernels *kernels) {
    for (int i = 0; i < kernels->count; i++)
        if (kernels->items[i].twin) clReleaseKernel(kernels->items[i].twin);
    free(kernels->items);
}
