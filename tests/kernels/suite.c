#include "entries.h"
#include "topics.h"

Suite *test_suite(void) {
    Suite *suite = suite_create("kernels");
    entries_load();
    add_each_entry_tests((topic){suite, "each_entry"});
    add_small_tests((topic){suite, "small"});
    add_feature_tests((topic){suite, "features"});
    add_narrow_tests((topic){suite, "narrow"});
    add_portable_tests((topic){suite, "portable"});
    add_conversion_tests((topic){suite, "conversions"});
    add_sums_tests((topic){suite, "sums"});
    add_convolution_tests((topic){suite, "convolutions"});
    add_random_tests((topic){suite, "random"});
    add_numerics_tests((topic){suite, "numerics"});
    add_extreme_tests((topic){suite, "extremes"});
    add_schedule_tests((topic){suite, "schedules"});
    add_fault_tests((topic){suite, "faults"});
    add_blas_tests((topic){suite, "blas"});
    add_weight_tests((topic){suite, "weights"});
    add_expert_tests((topic){suite, "experts"});
    return suite;
}
