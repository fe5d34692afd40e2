/* Device memory between two guard zones. Guards and fresh contents are bytes of 0xff, which are NaN
 * in every type that has one, so a stray read spoils the result and a stray write shows. */
#ifndef TEST_SUPPORT_BUFFER_H
#define TEST_SUPPORT_BUFFER_H

#include "clgemm.h"

enum { TEST_POISON = 0xff, TEST_GUARD_BYTES = 256 };

typedef struct test_buffer {
    cl_mem memory;
    size_t offset; /* of the contents in `memory` */
    size_t bytes;
} test_buffer;

/* The contents start `misalignment` bytes past a multiple of 256. `contents` may be NULL. */
test_buffer test_buffer_create(const void *contents, size_t bytes, size_t misalignment);
void test_buffer_destroy(test_buffer *buffer);

/* Waits for the queue, fails the test if a guard changed, and copies to `contents` unless NULL. */
void test_buffer_read(const test_buffer *buffer, void *contents);

clgemm_arg test_buffer_arg(clgemm_role role, const test_buffer *buffer);

#endif
