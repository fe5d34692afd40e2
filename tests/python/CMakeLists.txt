# These install packages with pip, so none is labelled quick.
if(NOT UNIX OR CMAKE_CROSSCOMPILING OR NOT TARGET clgemm_program)
  return()
endif()

function(add_pytest name labels cost)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" COST ${cost} TIMEOUT 3600
    ENVIRONMENT CLGEMM_LIBRARY=$<TARGET_FILE:clgemm> SKIP_REGULAR_EXPRESSION "[0-9] skipped")
endfunction()

add_pytest(python python 35)
add_pytest(python_sweep "python;full" 900 --full -k "not (packaging or resnet or cluster)")
foreach(name packaging resnet cluster)
  add_pytest(python_${name} "python;full" 200 --full tests/python/test_${name}.py)
endforeach()
