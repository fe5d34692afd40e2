/* All kernel tests make one program, since opening a GPU is slow. Each test is a Check case of its
 * own name, with three tags: that name, its topic, and `quick` or `slow`. */
#ifndef TEST_KERNELS_TOPICS_H
#define TEST_KERNELS_TOPICS_H

#include "support/test.h"

typedef struct {
    Suite *suite;
    const char *name;
} topic;

/* Adds `turns` turns of a loop test, of which the first `quick` are quick. Where
 * CLGEMM_TEST_SHARD is I/N, only every Nth turn of the whole program is added, from turn I. */
void topic_add(topic to, const TTest *test, int quick, int turns);

void add_blas_tests(topic to);
void add_conversion_tests(topic to);
void add_convolution_tests(topic to);
void add_each_entry_tests(topic to);
void add_expert_tests(topic to);
void add_extreme_tests(topic to);
void add_fault_tests(topic to);
void add_feature_tests(topic to);
void add_narrow_tests(topic to);
void add_numerics_tests(topic to);
void add_portable_tests(topic to);
void add_random_tests(topic to);
void add_schedule_tests(topic to);
void add_small_tests(topic to);
void add_sums_tests(topic to);
void add_weight_tests(topic to);

#endif
