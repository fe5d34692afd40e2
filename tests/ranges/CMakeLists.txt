clgemm_add_test(ranges_calls SOURCES calls.c LIBRARIES test_trials)
set_tests_properties(ranges_calls PROPERTIES ENVIRONMENT "POCL_WORK_GROUP_SPECIALIZATION=0;OPENBLAS_NUM_THREADS=1"
  COST 25)

clgemm_add_test(ranges_schemes SOURCES schemes.c INTERNAL)
set_tests_properties(ranges_schemes PROPERTIES ENVIRONMENT CK_RUN_CASE=sample)
add_test(NAME ranges_schemes_every COMMAND test_ranges_schemes)
set_tests_properties(ranges_schemes_every PROPERTIES
  LABELS "slow;full" ENVIRONMENT CK_RUN_CASE=every TIMEOUT 1800)

# No test: it prints the timings that docs/ranges.md quotes.
add_executable(measure_ranges measure.c)
clgemm_strict(measure_ranges)
target_link_libraries(measure_ranges PRIVATE clgemm::clgemm ${CLGEMM_LIBM})
