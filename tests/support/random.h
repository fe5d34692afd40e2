/* Random numbers that are the same on every machine, so that a seed names a test's input. */
#ifndef TEST_SUPPORT_RANDOM_H
#define TEST_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct test_random {
    uint64_t state; /* the seed, at first */
} test_random;

/* From `low` to `high`, both included. */
int test_random_int(test_random *random, int low, int high);
double test_random_real(test_random *random, double low, double high);
bool test_random_one_in(test_random *random, int chances);

#define RANDOM_ITEM(random, array) ((array)[test_random_int(random, 0, LENGTH(array) - 1)])

#endif
