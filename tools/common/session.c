#include "common/session.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_PLATFORMS = 16 };

// A fact that the driver withholds stays zero.
static void describe(cl_platform_id platform, cl_device_id id, tool_device *device) {
    cl_bool unified = CL_FALSE;
    *device = (tool_device){.id = id};
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, TOOL_NAME_BYTES - 1, device->platform, NULL);
    clGetDeviceInfo(id, CL_DEVICE_NAME, TOOL_NAME_BYTES - 1, device->name, NULL);
    clGetDeviceInfo(id, CL_DRIVER_VERSION, TOOL_NAME_BYTES - 1, device->driver, NULL);
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof device->type, &device->type, NULL);
    clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint), &device->units, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof(cl_uint), &device->megahertz, NULL);
    clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &device->memory_bytes, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong), &device->max_buffer_bytes,
                    NULL);
    clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof(cl_ulong), &device->cache_bytes,
                    NULL);
    device->shares_host_memory = unified;
}

tool_status tool_list_devices(tool_device *devices, int *count) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    *count = 0;
    for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS; p++) {
        cl_device_id ids[TOOL_MAX_DEVICES];
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, TOOL_MAX_DEVICES, ids, &found))
            continue;
        for (cl_uint d = 0; d < found && *count < TOOL_MAX_DEVICES; d++)
            describe(platforms[p], ids[d], &devices[(*count)++]);
    }
    if (*count) return TOOL_OK;
    return TOOL_FAIL("there is no OpenCL device; install your GPU's OpenCL driver, or PoCL for "
                     "the CPU (apt install pocl-opencl-icd)");
}

// Discrete GPUs come first, then integrated ones, accelerators and CPUs.
static bool is_faster(const tool_device *a, const tool_device *b) {
    int kinds[2];
    for (int i = 0; i < 2; i++) {
        const tool_device *device = i ? b : a;
        kinds[i] = device->type & CL_DEVICE_TYPE_GPU ? 3 - device->shares_host_memory
                                                     : !(device->type & CL_DEVICE_TYPE_CPU);
    }
    if (kinds[0] != kinds[1]) return kinds[0] > kinds[1];
    return (uint64_t)a->units * a->megahertz > (uint64_t)b->units * b->megahertz;
}

static bool contains(const char *text, const char *part) {
    for (; *text; text++)
        if (strncasecmp(text, part, strlen(part)) == 0) return true;
    return false;
}

static bool matches(const tool_device *device, int index, const char *wanted) {
    if (strcasecmp(wanted, "gpu") == 0) return device->type & CL_DEVICE_TYPE_GPU;
    if (strcasecmp(wanted, "cpu") == 0) return device->type & CL_DEVICE_TYPE_CPU;
    char *end = NULL;
    long number = strtol(wanted, &end, 10);
    // A larger number is a model, as in --device 4090.
    if (!*end && number < TOOL_MAX_DEVICES) return number == index;
    return contains(device->name, wanted) || contains(device->platform, wanted);
}

tool_status tool_pick_device(const tool_device *devices, int count, const char *wanted,
                             int *index) {
    int best = -1;
    for (int i = 0; i < count; i++)
        if ((!wanted || matches(&devices[i], i, wanted)) &&
            (best < 0 || is_faster(&devices[i], &devices[best])))
            best = i;
    if (best < 0)
        return TOOL_FAIL("no device matches '%s'; `clgemm devices` lists them",
                         wanted ? wanted : "");
    *index = best;
    return TOOL_OK;
}

static tool_status read_options(const tool_arguments *arguments, clgemm_options *options) {
    const char *recipe = tool_option_text(arguments, "--recipe");
    if (recipe && clgemm_options_set_recipe(options, recipe) != CLGEMM_SUCCESS)
        return TOOL_MISUSE("%s", clgemm_last_error());
    size_t limit = SIZE_MAX;
    TOOL_TRY(tool_option_bytes(arguments, "--workspace-limit", &limit));
    if (limit != SIZE_MAX)
        TOOL_TRY(tool_library(clgemm_options_set_workspace_limit(options, limit)));
    return tool_library(
        clgemm_options_set_fallback(options, !tool_option_text(arguments, "--no-fallback")));
}

static tool_status open_device(const char *wanted, tool_session *session) {
    tool_device devices[TOOL_MAX_DEVICES];
    int count = 0;
    int index = 0;
    TOOL_TRY(tool_list_devices(devices, &count));
    TOOL_TRY(tool_pick_device(devices, count, wanted, &index));
    session->device = devices[index];
    cl_int code = CL_SUCCESS;
    session->cl = clCreateContext(NULL, 1, &session->device.id, NULL, NULL, &code);
    TOOL_TRY(tool_opencl(code, "clCreateContext"));
    session->queue = clCreateCommandQueue(session->cl, session->device.id, 0, &code);
    TOOL_TRY(tool_opencl(code, "clCreateCommandQueue"));
    return tool_library(
        clgemm_context_create_for_queue(session->queue, session->options, &session->context));
}

static tool_status open_parts(const tool_arguments *arguments, tool_session *session) {
    const char *profile = tool_option_text(arguments, "--profile");
    const char *device = tool_option_text(arguments, "--device");
    if (profile && device) return TOOL_MISUSE("give --device or --profile, not both");
    TOOL_TRY(tool_library(clgemm_options_create(&session->options)));
    TOOL_TRY(read_options(arguments, session->options));
    if (!profile) return open_device(device, session);
    snprintf(session->device.name, sizeof session->device.name, "%s", profile);
    return tool_library(
        clgemm_context_create_offline(profile, session->options, &session->context));
}

tool_status tool_session_open(const tool_arguments *arguments, tool_session *session) {
    *session = (tool_session){0};
    tool_status status = open_parts(arguments, session);
    if (status != TOOL_OK) tool_session_close(session);
    return status;
}

void tool_session_close(tool_session *session) {
    if (session->queue) clFinish(session->queue);
    clgemm_context_destroy(session->context);
    clgemm_options_destroy(session->options);
    if (session->queue) clReleaseCommandQueue(session->queue);
    if (session->cl) clReleaseContext(session->cl);
    *session = (tool_session){0};
}

tool_status tool_session_allocate(const tool_session *session, const char *name, size_t bytes,
                                  cl_mem *buffer) {
    // PoCL otherwise allocates at first use, and aborts if it cannot.
    cl_mem_flags at_once = session->device.type & CL_DEVICE_TYPE_CPU ? CL_MEM_ALLOC_HOST_PTR : 0;
    cl_int code = CL_SUCCESS;
    *buffer = clCreateBuffer(session->cl, CL_MEM_READ_WRITE | at_once, bytes, NULL, &code);
    if (code == CL_INVALID_BUFFER_SIZE)
        return TOOL_FAIL("%s needs %zu bytes, but the device's largest buffer has %" PRIu64, name,
                         bytes, (uint64_t)session->device.max_buffer_bytes);
    if (tool_opencl(code, "clCreateBuffer") == TOOL_OK) return TOOL_OK;
    return TOOL_FAIL("%s needs %zu bytes, but %s", name, bytes, tool_error());
}
