// The plug-in's entry point, and its list of devices.
#include "backend/device.h"

#include "ggml-impl.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

static Device devices[MOST_DEVICES];
static int device_count;

static const char *get_name(ggml_backend_reg_t registry) {
    (void)registry;
    return "clgemm";
}

static size_t get_device_count(ggml_backend_reg_t registry) {
    (void)registry;
    return (size_t)device_count;
}

static ggml_backend_dev_t get_device(ggml_backend_reg_t registry, size_t index) {
    GGML_ASSERT(index < get_device_count(registry));
    return &devices[index].handle;
}

static struct ggml_backend_reg registry = {
    .api_version = GGML_BACKEND_API_VERSION,
    .iface = {.get_name = get_name, .get_device_count = get_device_count, .get_device = get_device},
};

// Those of a type, in the order of `clgemm devices`.
static int find_devices(cl_device_type type, cl_device_id ids[MOST_DEVICES]) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0, count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count)) return 0;
    for (cl_uint i = 0; i < MIN(platform_count, MOST_PLATFORMS); i++) {
        cl_uint room = MOST_DEVICES - count, found = 0;
        if (!clGetDeviceIDs(platforms[i], type, room, ids + count, &found))
            count += MIN(found, room);
    }
    return (int)count;
}

static void add_device(cl_device_id id) {
    device_describe(&devices[device_count], id, device_count, &registry);
    device_count++;
}

static void add_chosen_devices(const char *choice) {
    cl_device_id ids[MOST_DEVICES];
    int count = find_devices(CL_DEVICE_TYPE_ALL, ids);
    for (const char *next = choice; *next && device_count < MOST_DEVICES;) {
        char *end = NULL;
        long number = strtol(next, &end, 10);
        if (end == next || (*end && *end != ',') || number < 0 || number >= count) {
            GGML_LOG_ERROR("clgemm: GGML_CLGEMM_DEVICES is '%s', but must list numbers below %d, "
                           "as `clgemm devices` shows them\n",
                           choice, count);
            device_count = 0;
            return;
        }
        add_device(ids[number]);
        next = *end ? end + 1 : end;
    }
}

// llama.cpp shares layers among all devices, so a CPU would hold the GPUs back.
static void add_default_devices(void) {
    cl_device_id ids[MOST_DEVICES];
    int count = find_devices(CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR, ids);
    if (!count) count = find_devices(CL_DEVICE_TYPE_ALL, ids);
    if (!count) GGML_LOG_WARN("clgemm: there is no OpenCL device\n");
    for (int i = 0; i < count; i++) add_device(ids[i]);
}

static void add_devices(void) {
    const char *choice = getenv("GGML_CLGEMM_DEVICES");
    if (choice && *choice)
        add_chosen_devices(choice);
    else
        add_default_devices();
}

__attribute__((visibility("default"))) ggml_backend_reg_t ggml_backend_init(void);

ggml_backend_reg_t ggml_backend_init(void) {
    // ggml's private structures and the numbers of its operations change between versions.
    if (strcmp(ggml_version(), BUILT_FOR_GGML) != 0) {
        GGML_LOG_ERROR("clgemm: this plug-in was built for ggml %s, but the program has ggml %s; "
                       "build both from one source folder\n",
                       BUILT_FOR_GGML, ggml_version());
        return NULL;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_devices);
    return &registry;
}
