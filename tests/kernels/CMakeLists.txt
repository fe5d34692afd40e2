find_library(CLGEMM_TEST_OPENBLAS openblas REQUIRED)
find_path(CLGEMM_TEST_CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas REQUIRED)

add_library(test_trials STATIC draw.c entries.c products.c reference.c tensor.c trial.c)
clgemm_strict(test_trials)
target_include_directories(test_trials SYSTEM PUBLIC ${CLGEMM_TEST_CBLAS_INCLUDE_DIR})
target_link_libraries(test_trials PUBLIC test_support clgemm::clgemm ${CLGEMM_TEST_OPENBLAS})

# Run by hand, a program runs all of its cases. CTest leaves those tagged slow to the label `slow`.
function(add_kernel_test name)
  clgemm_add_test(${name} SOURCES ${name}.c LIBRARIES test_trials ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT CK_EXCLUDE_TAGS=slow)
  add_test(NAME ${name}_slow COMMAND test_${name})
  set_tests_properties(${name}_slow PROPERTIES
    ENVIRONMENT CK_INCLUDE_TAGS=slow LABELS slow TIMEOUT 3000)
endfunction()

foreach(name blas each_entry faults features numerics random schedules)
  add_kernel_test(${name})
endforeach()
