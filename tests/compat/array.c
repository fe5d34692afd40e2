#include "array.h"

#include "support/device.h"
#include "support/random.h"

#include <math.h>

static size_t bytes_of(const array *a) {
    return ARRAY_LENGTH * (size_t)clgemm_type_bits(a->type) / 8;
}

static void upload(const array *a) {
    double stored[ARRAY_LENGTH];
    ASSERT_OK(clgemm_encode(a->type, a->values, ARRAY_LENGTH, stored, 0));
    ASSERT_CL(clEnqueueWriteBuffer(test_device_get()->queue, a->buffer, CL_TRUE, 0, bytes_of(a),
                                   stored, 0, NULL, NULL));
}

void array_create(array *made, clgemm_type type, uint64_t seed) {
    static const int choices[] = {-3, -2, -1, 1, 2, 3};
    test_random random = {seed};
    made->type = type;
    for (int i = 0; i < ARRAY_LENGTH; i++) made->values[i] = RANDOM_ITEM(&random, choices);
    made->buffer =
        clCreateBuffer(test_device_get()->cl, CL_MEM_READ_WRITE, bytes_of(made), NULL, NULL);
    upload(made);
}

void array_fill(array *filled, double value) {
    for (int i = 0; i < ARRAY_LENGTH; i++) filled->values[i] = value;
    upload(filled);
}

void array_expect(const array *expected, cl_event done) {
    double stored[ARRAY_LENGTH];
    double values[ARRAY_LENGTH];
    ASSERT_CL(clWaitForEvents(1, &done));
    ASSERT_CL(clReleaseEvent(done));
    ASSERT_CL(clEnqueueReadBuffer(test_device_get()->queue, expected->buffer, CL_TRUE, 0,
                                  bytes_of(expected), stored, 0, NULL, NULL));
    ASSERT_OK(clgemm_decode(expected->type, stored, 0, ARRAY_LENGTH, values));
    for (int i = 0; i < ARRAY_LENGTH; i++) {
        double wanted = expected->values[i];
        if (values[i] != wanted && !(isnan(values[i]) && isnan(wanted)))
            ck_abort_msg("element %d is %g, not %g", i, values[i], wanted);
    }
}

cl_command_queue loose_queue(void) {
    static cl_command_queue queue;
    const test_device *device = test_device_get();
    if (!queue)
        queue = clCreateCommandQueue(device->cl, device->id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                     NULL);
    return queue ? queue : device->queue;
}
