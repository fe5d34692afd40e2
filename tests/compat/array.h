// A buffer with a copy on the host. Its values are small whole numbers, so sums are exact even in
// f16.
#ifndef TEST_COMPAT_ARRAY_H
#define TEST_COMPAT_ARRAY_H

#include "support/test.h"

enum { ARRAY_LENGTH = 1024 };

typedef struct {
    clgemm_type type;
    cl_mem buffer;
    double values[ARRAY_LENGTH];
} array;

// Random, and never zero.
void array_create(array *made, clgemm_type type, uint64_t seed);
void array_fill(array *filled, double value);
// Once `done` has completed, the whole buffer must equal `values`. Releases `done`.
void array_expect(const array *expected, cl_event done);

// An out-of-order queue where the device has them, so that a missing dependency can show.
cl_command_queue loose_queue(void);

void add_product_tests(Suite *suite);
void add_conv_tests(Suite *suite);

#endif
