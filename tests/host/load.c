// The load benchmark: calls over 10,000 shapes from 8 threads, on one context. Memory must stay
// flat after the warm-up, and every sampled result must be right. It reports the rate, and does not
// judge it.
#include "product.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    M_SIZES = 25,
    N_SIZES = 20,
    K_SIZES = 20,
    SHAPES = M_SIZES * N_SIZES * K_SIZES,
    ROUNDS = 10,
    WARM_UP_ROUNDS = 2,
    CALLS_TO_A_SAMPLE = 97,
    HEAP_GROWTH_KIB = 1 << 10,     // about one byte for each of a million calls
    RESIDENT_GROWTH_KIB = 16 << 10 // the allocator's gaps count here
};

static clgemm_context *context;
static cl_command_queue queues[THREADS];
static product products[THREADS];
static atomic_long next_call, samples;
static int round_calls;

static void take_shape(long call, product *p) {
    int shape = (int)(call * 7919 % SHAPES); // a prime, so that all come round, in no useful order
    p->m = 2 + 3 * (shape % M_SIZES);
    p->n = 4 + 4 * (shape / M_SIZES % N_SIZES);
    p->k = 4 + 4 * (shape / M_SIZES / N_SIZES);
}

static void *make_calls(void *index) {
    product *p = &products[*(const int *)index];
    cl_command_queue queue = queues[*(const int *)index];
    for (int i = 1; i <= round_calls / THREADS; i++) {
        long call = next_call++;
        double alpha = (double)(1 + call % 1000);
        take_shape(call, p);
        clgemm_status status = product_run(p, context, queue, alpha, NULL, NULL);
        if (status != CLGEMM_SUCCESS) ASSERT_OK(status); // Check records every passing assertion
        if (i % CALLS_TO_A_SAMPLE) continue;
        ck_assert_msg(product_is_right(p, queue, alpha), "%dx%dx%d is wrong", p->m, p->n, p->k);
        samples++;
    }
    ASSERT_CL(clFinish(queue));
    return NULL;
}

static long resident_kibibytes(void) {
    char status[4096] = "";
    read_file(&(path){"/proc/self/status"}, status, sizeof status - 1);
    ASSERT_CONTAINS(status, "VmRSS:");
    return strtol(strstr(status, "VmRSS:") + strlen("VmRSS:"), NULL, 10);
}

// All that is allocated and not yet freed, the driver's share included.
static long heap_kibibytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return (long)((heap.uordblks + heap.hblkhd) >> 10);
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void make_rounds_of(int calls) {
    round_calls = calls;
    const test_device *device = test_device_get();
    context = device->context;
    for (int i = 0; i < THREADS; i++) {
        queues[i] = queue_with(device->cl, device->id, 0);
        products[i] = product_create(device->cl, 3 * M_SIZES, 4 * N_SIZES, 4 * K_SIZES);
    }
    long warm_heap = 0;
    long warm_resident = 0;
    printf("%9s %9s %9s %9s %13s %14s\n", "calls", "checked", "calls/s", "heap KiB", "resident KiB",
           "workspace KiB");
    for (int round = 1; round <= ROUNDS; round++) {
        double start = seconds();
        in_threads(make_calls);
        long heap = heap_kibibytes();
        long resident = resident_kibibytes();
        printf("%9ld %9ld %9.0f %9ld %13ld %14zu\n", (long)next_call, (long)samples,
               round_calls / (seconds() - start), heap, resident,
               clgemm_context_workspace_size(context) >> 10);
        fflush(stdout);
        if (round <= WARM_UP_ROUNDS) warm_heap = heap;
        if (round <= WARM_UP_ROUNDS) warm_resident = resident;
        ck_assert_int_le(heap, warm_heap + HEAP_GROWTH_KIB);
        ck_assert_int_le(resident, warm_resident + RESIDENT_GROWTH_KIB);
    }
    for (int i = 0; i < THREADS; i++) {
        product_destroy(&products[i]);
        clReleaseCommandQueue(queues[i]);
    }
}

START_TEST(each_shape_ten_times) { make_rounds_of(SHAPES); }
START_TEST(a_million_calls) { make_rounds_of(1000000 / ROUNDS); }

Suite *test_suite(void) {
    Suite *suite = suite_create("load");
    tcase_add_test(test_case(suite, "sample"), each_shape_ten_times);
    tcase_add_test(test_case(suite, "million"), a_million_calls);
    return suite;
}
