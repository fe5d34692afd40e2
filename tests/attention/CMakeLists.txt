if(NOT TARGET clgemm_program OR NOT CLGEMM_NUMPY_PYTHON)
  return()
endif()

# test_pytorch.py needs an NVIDIA GPU; docs/attention.md says how to run it.
function(add_attention_test name labels)
  clgemm_add_python_test(attention_${name} ${CLGEMM_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  set_tests_properties(attention_${name} PROPERTIES LABELS "${labels}" ENVIRONMENT
    "CLGEMM_PROGRAM=$<TARGET_FILE:clgemm_program>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endfunction()

add_attention_test(rules quick test_rules)
add_attention_test(promises slow test_results.Promises)
add_attention_test(each_entry "slow;full" test_results.EachEntry)
