// OpenCL's error codes, as this library's failures.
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

#endif
