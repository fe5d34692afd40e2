#include "support/buffer.h"

#include "support/device.h"
#include "support/test.h"

#include <stdlib.h>

static size_t whole_size(const test_buffer *buffer) {
    return buffer->offset + buffer->bytes + TEST_GUARD_BYTES;
}

static bool is_poison(const unsigned char *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (bytes[i] != TEST_POISON) return false;
    return true;
}

test_buffer test_buffer_create(const void *contents, size_t bytes, size_t misalignment) {
    test_buffer buffer = {NULL, TEST_GUARD_BYTES + misalignment, bytes};
    size_t size = whole_size(&buffer);
    unsigned char *whole = test_alloc(size, 1);
    memset(whole, TEST_POISON, size);
    if (contents) memcpy(whole + buffer.offset, contents, bytes);
    cl_int status = CL_SUCCESS;
    buffer.memory = clCreateBuffer(test_device_get()->cl, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                   size, whole, &status);
    free(whole);
    ASSERT_CL(status);
    return buffer;
}

void test_buffer_destroy(test_buffer *buffer) {
    if (buffer->memory) ASSERT_CL(clReleaseMemObject(buffer->memory));
    buffer->memory = NULL;
}

void test_buffer_read(const test_buffer *buffer, void *contents) {
    size_t size = whole_size(buffer);
    unsigned char *whole = test_alloc(size, 1);
    cl_int status = clEnqueueReadBuffer(test_device_get()->queue, buffer->memory, CL_TRUE, 0, size,
                                        whole, 0, NULL, NULL);
    bool before = is_poison(whole, buffer->offset);
    bool after = is_poison(whole + buffer->offset + buffer->bytes, TEST_GUARD_BYTES);
    if (contents) memcpy(contents, whole + buffer->offset, buffer->bytes);
    free(whole);
    ASSERT_CL(status);
    ck_assert_msg(before, "something wrote before the start of a buffer");
    ck_assert_msg(after, "something wrote past the end of a buffer");
}

clgemm_arg test_buffer_arg(clgemm_role role, const test_buffer *buffer) {
    return clgemm_arg_buffer(role, buffer->memory, buffer->offset);
}
