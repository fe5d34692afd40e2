// OpenCL's error codes, as this library's failures, and its one function from after version 1.2.
#ifndef CLGEMM_RUNTIME_OPENCL_H
#define CLGEMM_RUNTIME_OPENCL_H

#include "base/error.h"

void cg_report_opencl(cl_int code, const char *doing);

// `doing` completes "OpenCL failed ...".
static inline clgemm_status cg_opencl(cl_int code, const char *doing) {
    if (code == CL_SUCCESS) return CLGEMM_SUCCESS;
    cg_report_opencl(code, doing);
    return code == CL_OUT_OF_HOST_MEMORY ? CLGEMM_OUT_OF_MEMORY : CLGEMM_OPENCL_ERROR;
}

// Fails unless both the device and the OpenCL library have shared virtual memory. `name` is that of
// the argument which needs it.
clgemm_status cg_require_svm(cl_device_id device, const char *name);
// clSetKernelArgSVMPointer(), once that has succeeded.
cl_int cg_set_svm_argument(cl_kernel kernel, cl_uint index, const void *pointer);

#endif
