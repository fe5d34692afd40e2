// What a block of C in the docs may use without declaring it. It may also declare its own.
#ifndef TEST_DOCS_SCOPE_H
#define TEST_DOCS_SCOPE_H

#include <clgemm.h>
#include <stdio.h>
#include <stdlib.h>

static cl_context cl;
static cl_device_id device;
static cl_command_queue queue;
static cl_mem a, b, c, d;
static int64_t m, n, k;
static clgemm_context *context;
static clgemm_options *options;
static clgemm_problem *problem;
static clgemm_plan *plan;

#endif
