clgemm_add_test(ranges_calls SOURCES calls.c tails.c LIBRARIES test_trials)
clgemm_add_test(ranges_operations SOURCES operations.c)
clgemm_add_test(ranges_schemes SOURCES schemes.c INTERNAL)

set(environment POCL_WORK_GROUP_SPECIALIZATION=0 OPENBLAS_NUM_THREADS=1)
foreach(name ranges_calls ranges_operations ranges_schemes)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment};CK_RUN_CASE=sample")
  add_test(NAME ${name}_more COMMAND test_${name})
  set_tests_properties(${name}_more PROPERTIES
    LABELS "slow;full" ENVIRONMENT "${environment};CK_RUN_CASE=more" TIMEOUT 1800)
endforeach()

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME ranges_emulated COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/emulated.sh
  $<TARGET_FILE:test_emulated> ${Python3_EXECUTABLE})
set_tests_properties(ranges_emulated PROPERTIES LABELS "vendor;full" TIMEOUT 1800)
