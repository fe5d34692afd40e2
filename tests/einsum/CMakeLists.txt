clgemm_add_test(einsum_problems SOURCES problems.c)

if(NOT TARGET clgemm_program OR NOT CLGEMM_NUMPY_PYTHON)
  return() # tests/cli has warned
endif()

function(add_einsum_test name case labels)
  clgemm_add_python_test(einsum_${name} ${CLGEMM_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}
    test_contractions.${case})
  set_tests_properties(einsum_${name} PROPERTIES LABELS "${labels}" ENVIRONMENT
    "CLGEMM_PROGRAM=$<TARGET_FILE:clgemm_program>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endfunction()

add_einsum_test(program Program quick)
add_einsum_test(methods Methods "slow;full")
add_einsum_test(entries Entries "slow;full")
