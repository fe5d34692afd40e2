#include "compat/host_blas/devices.h"

#include "base/integers.h"
#include "compat/host_blas/settings.h"

#include <stdio.h>

enum { MOST_PLATFORMS = 16, MOST_LISTED = 64 };

static hb_device devices[HB_MOST_DEVICES];
static int device_count = HB_UNSET;

static int list_all(cl_device_id *all) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    cl_uint count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS) return 0;
    for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS && count < MOST_LISTED; i++) {
        cl_uint own = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_LISTED - count, all + count,
                           &own) == CL_SUCCESS)
            count = (cl_uint)cg_min(count + own, MOST_LISTED);
    }
    return (int)count;
}

// clgemm's model gives this without compiling anything.
static double predict_rate(const clgemm_context *context, clgemm_type type) {
    enum { SIDE = 2048 };
    char text[64];
    clgemm_problem *problem = NULL;
    clgemm_ranking *ranking = NULL;
    double rate = 0;
    snprintf(text, sizeof text, "gemm m=%d n=%d k=%d type=%s", SIDE, SIDE, SIDE,
             clgemm_type_name(type));
    if (!clgemm_problem_parse(text, &problem) &&
        !clgemm_ranking_create(context, problem, NULL, &ranking) &&
        !clgemm_ranking_rejection(ranking, 0))
        rate = 1e9 * SIDE * SIDE * SIDE / clgemm_ranking_nanoseconds(ranking, 0);
    clgemm_ranking_destroy(ranking);
    clgemm_problem_destroy(problem);
    return rate;
}

// By default tiles take half of a device's own memory, and less of one that is the host's too.
static cl_int read_limits(cl_device_id id, hb_device *device) {
    enum { MOST_SHARED_BYTES = 1 << 30 };
    cl_ulong whole = 0;
    cl_ulong buffer = 0;
    cl_bool is_shared = CL_FALSE;
    HB_TRY(clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof whole, &whole, NULL));
    HB_TRY(clGetDeviceInfo(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof buffer, &buffer, NULL));
    HB_TRY(clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_shared, &is_shared, NULL));
    int64_t given = hb_settings_get()->memory_mib;
    int64_t usual = is_shared ? cg_min((int64_t)whole / 4, MOST_SHARED_BYTES) : (int64_t)whole / 2;
    device->memory_bytes = given == HB_UNSET ? usual : given << 20;
    device->buffer_bytes = cg_min((int64_t)buffer, device->memory_bytes / HB_FEWEST_SLOTS);
    return CL_SUCCESS;
}

static cl_int open_device(cl_device_id id, hb_device *device) {
    cl_int code = CL_SUCCESS;
    HB_TRY(read_limits(id, device));
    device->cl = clCreateContext(NULL, 1, &id, NULL, NULL, &code);
    for (int i = 0; code == CL_SUCCESS && i < HB_QUEUES; i++)
        device->queues.of[i] = clCreateCommandQueue(device->cl, id, 0, &code);
    HB_TRY(code);
    HB_TRY(hb_code_of(clgemm_context_create(device->cl, id, NULL, &device->context)));
    device->rates[0] = predict_rate(device->context, CLGEMM_F32);
    device->rates[1] = predict_rate(device->context, CLGEMM_F64);
    return CL_SUCCESS;
}

static void add_device(const cl_device_id *all, int number) {
    if (device_count == HB_MOST_DEVICES) return;
    hb_device *device = &devices[device_count];
    *device = (hb_device){.number = number};
    cl_int code = open_device(all[number], device);
    if (code == CL_SUCCESS) {
        hb_log("device %d: %.0f GFLOP/s predicted in f32, and %.0f in f64", number,
               2e-9 * device->rates[0], 2e-9 * device->rates[1]);
        device_count++;
        return;
    }
    hb_log("device %d cannot be used: OpenCL error %d", number, code);
    for (int i = 0; i < HB_QUEUES; i++)
        if (device->queues.of[i]) clReleaseCommandQueue(device->queues.of[i]);
    if (device->cl) clReleaseContext(device->cl);
}

static bool is_cpu(cl_device_id id) {
    cl_device_type type = 0;
    return clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL) == CL_SUCCESS &&
           (type & CL_DEVICE_TYPE_CPU);
}

// Those that are named; or else every GPU and accelerator; or else one CPU.
static void open_devices(void) {
    const hb_settings *settings = hb_settings_get();
    cl_device_id all[MOST_LISTED];
    int count = list_all(all);
    for (int i = 0; i < settings->device_count; i++) {
        if (settings->devices[i] < count)
            add_device(all, (int)settings->devices[i]);
        else
            fprintf(stderr, "clgemm_blas: CLGEMM_BLAS_DEVICES names device %d, but there are %d\n",
                    (int)settings->devices[i], count);
    }
    if (settings->device_count) return;
    for (int i = 0; i < count; i++)
        if (!is_cpu(all[i])) add_device(all, i);
    for (int i = 0; i < count && device_count == 0; i++)
        if (is_cpu(all[i])) add_device(all, i);
}

hb_device *hb_devices(int *count) {
    if (device_count == HB_UNSET) {
        device_count = 0;
        open_devices();
    }
    *count = device_count;
    return devices;
}
