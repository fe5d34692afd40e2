#define _GNU_SOURCE // NOLINT: for RTLD_DEFAULT
#include "runtime/opencl.h"

#include "base/sync.h"
#include "base/words.h"

#include <stdatomic.h>
#include <string.h>
#ifndef _WIN32
#include <dlfcn.h>
#endif

#define CODE(name)                                                                                 \
    { #name, name }
static const cg_name codes[] = {CODE(CL_DEVICE_NOT_AVAILABLE),
                                CODE(CL_COMPILER_NOT_AVAILABLE),
                                CODE(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                                CODE(CL_OUT_OF_RESOURCES),
                                CODE(CL_OUT_OF_HOST_MEMORY),
                                CODE(CL_BUILD_PROGRAM_FAILURE),
                                CODE(CL_MISALIGNED_SUB_BUFFER_OFFSET),
                                CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
                                CODE(CL_INVALID_VALUE),
                                CODE(CL_INVALID_DEVICE),
                                CODE(CL_INVALID_CONTEXT),
                                CODE(CL_INVALID_COMMAND_QUEUE),
                                CODE(CL_INVALID_MEM_OBJECT),
                                CODE(CL_INVALID_BINARY),
                                CODE(CL_INVALID_BUILD_OPTIONS),
                                CODE(CL_INVALID_ARG_SIZE),
                                CODE(CL_INVALID_WORK_GROUP_SIZE),
                                CODE(CL_INVALID_EVENT_WAIT_LIST),
                                CODE(CL_INVALID_OPERATION),
                                CODE(CL_INVALID_BUFFER_SIZE),
                                CODE(CL_INVALID_GLOBAL_WORK_SIZE),
                                {NULL, 0}};

void cg_report_opencl(cl_int code, const char *doing) {
    const char *name = cg_name_of(codes, code);
    cg_error_set(code, "OpenCL failed %s: %s (%d)", doing, name ? name : "error", (int)code);
}

typedef cl_int(CL_API_CALL *svm_setter)(cl_kernel kernel, cl_uint index, const void *pointer);

// Linking to it would keep the library from loading beside an OpenCL 1.2 loader.
static svm_setter find_svm_setter(void) {
    static const char name[] = "clSetKernelArgSVMPointer";
    static _Atomic(svm_setter) known;
    svm_setter setter = atomic_load(&known);
    if (setter) return setter;
#ifdef _WIN32
    FARPROC found = GetProcAddress(GetModuleHandleA("OpenCL.dll"), name);
#else
    void *found = dlsym(RTLD_DEFAULT, name);
#endif
    memcpy((void *)&setter, (const void *)&found, sizeof setter);
    atomic_store(&known, setter);
    return setter;
}

clgemm_status cg_require_svm(cl_device_id device, const char *name) {
    enum { DEVICE_SVM_CAPABILITIES = 0x1053 };
    cl_bitfield capabilities = 0;
    cl_int code =
        clGetDeviceInfo(device, DEVICE_SVM_CAPABILITIES, sizeof capabilities, &capabilities, NULL);
    // OpenCL 1.2 does not know the question.
    if (code != CL_INVALID_VALUE) CG_TRY(cg_opencl(code, "to describe the device"));
    if (capabilities && find_svm_setter()) return CLGEMM_SUCCESS;
    return CG_FAIL(CLGEMM_UNSUPPORTED,
                   "%s is bound to an SVM pointer, but the %s has no shared virtual memory", name,
                   capabilities ? "OpenCL library" : "device");
}

cl_int cg_set_svm_argument(cl_kernel kernel, cl_uint index, const void *pointer) {
    return find_svm_setter()(kernel, index, pointer);
}
