/* Faulty kernels. Oclgrind must report each, or its silence about the library means nothing. */
#include "support/buffer.h"
#include "support/device.h"
#include "support/test.h"

static void launch(const char *source) {
    const test_device *device = test_device_get();
    const size_t items = 4;
    test_buffer buffer = test_buffer_create(NULL, items * sizeof(int), 0);
    cl_program program = clCreateProgramWithSource(device->cl, 1, &source, NULL, NULL);
    ASSERT_CL(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "faulty", NULL);
    ASSERT_CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer.memory));
    ASSERT_CL(
        clEnqueueNDRangeKernel(device->queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
    ASSERT_CL(clFinish(device->queue));
    ASSERT_CL(clReleaseKernel(kernel));
    ASSERT_CL(clReleaseProgram(program));
    test_buffer_destroy(&buffer);
}

START_TEST(no_barrier) {
    launch("kernel void faulty(global int *out) {"
           "    local int shared[4];"
           "    shared[get_local_id(0)] = out[get_local_id(0)];"
           "    out[get_local_id(0)] = shared[3 - get_local_id(0)];"
           "}");
}
END_TEST

START_TEST(out_of_bounds) {
    launch("kernel void faulty(global int *in) { in[get_local_id(0)] = in[1000]; }");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("canary");
    tcase_add_test(test_case(suite, "race"), no_barrier);
    tcase_add_test(test_case(suite, "read"), out_of_bounds);
    return suite;
}
