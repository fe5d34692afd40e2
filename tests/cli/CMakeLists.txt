if(NOT TARGET clgemm_program)
  return()
endif()

if(NOT CLGEMM_NUMPY_PYTHON)
  message(WARNING "The clgemm program will not be tested: that needs Python 3 and NumPy")
  return()
endif()

function(add_cli_test name label)
  clgemm_add_python_test(cli_${name} ${CLGEMM_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR} test_${name})
  set_tests_properties(cli_${name} PROPERTIES
    LABELS "${label}" ENVIRONMENT CLGEMM_PROGRAM=$<TARGET_FILE:clgemm_program>)
endfunction()

foreach(name commands files refusals)
  add_cli_test(${name} quick)
endforeach()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_cli_test(process.Signals quick)
  # Sanitizers, which run the quick tests, cannot start under a limit on the address space.
  add_cli_test(process.Memory host)
endif()
# Nearly every case of these compiles a kernel.
foreach(name gemm types conv experts)
  add_cli_test(${name} slow)
endforeach()
if(CLGEMM_BUILD_EXAMPLES)
  add_cli_test(blocks slow)
endif()
