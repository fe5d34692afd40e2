// NVIDIA's driver refuses to launch a kernel object with a buffer in a place that once held an SVM
// pointer. So a plan's own kernel objects get only buffers, and a call with pointers gets a twin.
#ifndef CLGEMM_RUNTIME_CACHE_SVM_KERNELS_H
#define CLGEMM_RUNTIME_CACHE_SVM_KERNELS_H

#include "clgemm.h"

typedef struct {
    cl_kernel original, twin;
    uint64_t pointers; // a bit for each of the twin's parameters that is an SVM pointer
} cg_svm_kernel;

// Starts as zeros.
typedef struct {
    int count;
    cg_svm_kernel *items;
} cg_svm_kernels;

// The twin of `original` for these pointers. It replaces any that was for others.
cl_int cg_svm_twin(cg_svm_kernels *kernels, cl_kernel original, uint64_t pointers, cl_kernel *twin);
void cg_svm_kernels_free(cg_svm_kernels *kernels);

#endif
