/* The device that tests run on: of the kind that CLGEMM_TEST_DEVICE names (gpu or cpu), or else a
 * GPU where there is one. Having none fails the test. */
#ifndef TEST_SUPPORT_DEVICE_H
#define TEST_SUPPORT_DEVICE_H

#include "clgemm.h"

typedef struct test_device {
    cl_device_id id;
    cl_context cl;
    cl_command_queue queue;  /* in order */
    clgemm_context *context; /* forbids fallbacks */
} test_device;

cl_device_id test_device_id(void);

/* Opened on first use, and left open. */
const test_device *test_device_get(void);

/* Options that forbid fallbacks and force `recipe`, which may be NULL. */
clgemm_options *test_options(const char *recipe);

#endif
