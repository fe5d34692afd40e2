if(NOT TARGET clgemm_program)
  return()
endif()

clgemm_add_test(tuning_limits SOURCES limits.c LIBRARIES clgemm_tool)
clgemm_add_test(tuning_tokens SOURCES tokens.c LIBRARIES clgemm_tool)
clgemm_add_test(tuning_verifier SOURCES verifier.c LIBRARIES clgemm_tool)

# DEVICE.txt, DEVICE.2.txt and so on are replayed together.
file(GLOB timings CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/catalog/timings/*.txt)
set(devices ${timings})
list(TRANSFORM devices REPLACE "^.*/([^./]+)[^/]*$" "\\1")
list(REMOVE_DUPLICATES devices)
foreach(device IN LISTS devices)
  set(files ${timings})
  list(FILTER files INCLUDE REGEX "/${device}\\.[^/]*$")
  add_test(NAME tuning_replay_${device} COMMAND clgemm_program fit ${files} --replay --floor 0.95)
  set_tests_properties(tuning_replay_${device} PROPERTIES LABELS quick ENVIRONMENT CLGEMM_CATALOG=)
endforeach()

find_package(Python3 3.9 COMPONENTS Interpreter)
if(NOT Python3_FOUND OR NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  message(WARNING "bench, sweep, tune, measure, fit and report will not be tested: that needs Python 3 and ELF")
  return()
endif()

add_library(tuning_saboteur MODULE saboteur.c)
clgemm_strict(tuning_saboteur)
target_include_directories(tuning_saboteur SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(tuning_saboteur PRIVATE ${CMAKE_DL_LIBS})

# add_tuning_test(name labels unittest_name...)
function(add_tuning_test name label)
  clgemm_add_python_test(tuning_${name} ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  set_tests_properties(tuning_${name} PROPERTIES LABELS "${label}" ENVIRONMENT
    "CLGEMM_PROGRAM=$<TARGET_FILE:clgemm_program>;CLGEMM_SABOTEUR=$<TARGET_FILE:tuning_saboteur>")
endfunction()

foreach(name bench fit)
  add_tuning_test(${name} quick test_${name})
endforeach()
# These compile many kernels.
foreach(name measure sweep)
  add_tuning_test(${name} slow test_${name})
endforeach()
add_tuning_test(tune slow test_tune.Tune.test_a_wrong_kernel_does_not_win_however_fast
  test_tune.Tune.test_refusals)
add_tuning_test(tune_more "slow;full" test_tune)
