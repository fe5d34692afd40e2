#include "support/device.h"

#include "support/test.h"

#include <stdlib.h>

enum { MAX_PLATFORMS = 16 };

static test_device shared;

static cl_device_id first_device(cl_device_type type) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS) return NULL;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        cl_device_id id = NULL;
        if (clGetDeviceIDs(platforms[i], type, 1, &id, NULL) == CL_SUCCESS) return id;
    }
    return NULL;
}

cl_device_id test_device_id(void) {
    const char *kind = getenv("CLGEMM_TEST_DEVICE");
    cl_device_id id = NULL;
    if (!kind || !*kind) {
        kind = "OpenCL";
        id = first_device(CL_DEVICE_TYPE_GPU);
        if (!id) id = first_device(CL_DEVICE_TYPE_ALL);
    } else if (strcmp(kind, "gpu") == 0) {
        id = first_device(CL_DEVICE_TYPE_GPU);
    } else if (strcmp(kind, "cpu") == 0) {
        id = first_device(CL_DEVICE_TYPE_CPU);
    } else {
        ck_abort_msg("CLGEMM_TEST_DEVICE is '%s', not gpu or cpu", kind);
    }
    ck_assert_msg(id != NULL, "there is no %s device", kind);
    return id;
}

clgemm_options *test_options(const char *recipe) {
    clgemm_options *options = NULL;
    ASSERT_OK(clgemm_options_create(&options));
    ASSERT_OK(clgemm_options_set_fallback(options, false));
    if (recipe) ASSERT_OK(clgemm_options_set_recipe(options, recipe));
    return options;
}

const test_device *test_device_get(void) {
    if (shared.context) return &shared;
    cl_int status = CL_SUCCESS;
    shared.id = test_device_id();
    shared.cl = clCreateContext(NULL, 1, &shared.id, NULL, NULL, &status);
    ASSERT_CL(status);
    shared.queue = clCreateCommandQueue(shared.cl, shared.id, 0, &status);
    ASSERT_CL(status);
    clgemm_options *options = test_options(NULL);
    ASSERT_OK(clgemm_context_create(shared.cl, shared.id, options, &shared.context));
    clgemm_options_destroy(options);
    return &shared;
}
