if(NOT TARGET clgemm_program)
  return()
endif()

# The first Python on the path need not be the one for which NumPy is installed.
foreach(candidate python3 /usr/bin/python3)
  if(NOT CLGEMM_NUMPY_PYTHON)
    execute_process(COMMAND ${candidate} -c "import numpy, sys; print(sys.executable, end='')"
      OUTPUT_VARIABLE CLGEMM_NUMPY_PYTHON ERROR_QUIET)
  endif()
endforeach()
if(NOT CLGEMM_NUMPY_PYTHON)
  message(WARNING "The clgemm program will not be tested: that needs Python 3 and NumPy")
  return()
endif()

function(add_cli_test name label)
  add_test(NAME cli_${name} COMMAND ${CLGEMM_NUMPY_PYTHON} -B -m unittest --verbose test_${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(cli_${name} PROPERTIES
    LABELS ${label} TIMEOUT 1800 ENVIRONMENT CLGEMM_PROGRAM=$<TARGET_FILE:clgemm_program>)
endfunction()

foreach(name commands files refusals)
  add_cli_test(${name} quick)
endforeach()
# Nearly every case of these compiles a kernel.
foreach(name gemm types conv)
  add_cli_test(${name} slow)
endforeach()
if(CLGEMM_BUILD_EXAMPLES)
  add_cli_test(blocks slow)
endif()
