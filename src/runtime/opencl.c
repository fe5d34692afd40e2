#include "runtime/opencl.h"

#include "base/words.h"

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
