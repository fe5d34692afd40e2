add_library(example_application STATIC application.c)
clgemm_strict(example_application)
target_link_libraries(example_application PUBLIC clgemm::clgemm ${CLGEMM_LIBM})

foreach(name gemm embed quantised_linear train transformer_block resnet_block)
  add_executable(example_${name} ${name}.c)
  clgemm_strict(example_${name})
  target_link_libraries(example_${name} PRIVATE example_application)
endforeach()

# All but the first of these check their own results. tests/cli compares the blocks with NumPy.
if(CLGEMM_BUILD_TESTS)
  foreach(name gemm embed quantised_linear train)
    add_test(NAME example_${name} COMMAND example_${name})
    set_tests_properties(example_${name} PROPERTIES LABELS quick)
  endforeach()
  set_tests_properties(example_gemm PROPERTIES PASS_REGULAR_EXPRESSION "58 64\n139 154\n")
endif()
