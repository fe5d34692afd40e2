/* Preloaded, this makes a GPU pass for another, so that it runs that device's kernels.
 * CLGEMM_TEST_DISGUISE is `unknown`, `zink`, or a generation of NVIDIA's that is older than the
 * card's. */
#define _GNU_SOURCE /* for RTLD_NEXT */
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    cl_uint generation; /* 0 for another maker */
} disguise;

static disguise chosen(void) {
    static const disguise all[] = {
        {"unknown", 0}, {"zink", 0}, {"turing", 75}, {"ampere", 80}, {"ada", 89}};
    const char *name = getenv("CLGEMM_TEST_DISGUISE");
    for (size_t i = 0; name && i < sizeof all / sizeof *all; i++)
        if (strcmp(name, all[i].name) == 0) return all[i];
    fputs("CLGEMM_TEST_DISGUISE is none of unknown, zink, turing, ampere and ada\n", stderr);
    exit(EXIT_FAILURE);
}

static cl_int give(const void *answer, size_t bytes, size_t room, void *to, size_t *needed) {
    if (to && room < bytes) return CL_INVALID_VALUE;
    if (to) memcpy(to, answer, bytes);
    if (needed) *needed = bytes;
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
    __typeof__(clGetDeviceInfo) *real = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "clGetDeviceInfo");
    cl_device_type type = 0;
    real(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    disguise as = chosen();
    cl_device_info query = type & CL_DEVICE_TYPE_GPU ? param_name : 0;
    if (query == CL_DEVICE_NAME) { /* a name of its own keeps its binaries and timings apart */
        char own[128] = "", name[160];
        real(device, CL_DEVICE_NAME, sizeof own, own, NULL);
        int length = strcmp(as.name, "zink") == 0 /* which is known by its name's first word */
                         ? snprintf(name, sizeof name, "zink (%s)", own)
                         : snprintf(name, sizeof name, "%s as %s", own, as.name);
        return give(name, (size_t)length + 1, param_value_size, param_value, param_value_size_ret);
    }
    bool is_major = query == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV;
    bool is_minor = query == CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV;
    if (as.generation ? !is_major && !is_minor : query != CL_DEVICE_VENDOR_ID)
        return real(device, param_name, param_value_size, param_value, param_value_size_ret);
    cl_uint number = is_major ? as.generation / 10 : as.generation % 10;
    return give(&number, sizeof number, param_value_size, param_value, param_value_size_ret);
}
