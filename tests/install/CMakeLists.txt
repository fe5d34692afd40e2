# These look at the whole product as Linux has it.
if(NOT CLGEMM_INSTALL OR NOT TARGET clgemm_program OR NOT TARGET clgemm_clblast
    OR NOT TARGET clgemm_blas)
  return()
endif()

set(environment
  SOURCE_DIR=${PROJECT_SOURCE_DIR} BUILD_DIR=${PROJECT_BINARY_DIR} LIBDIR=${CMAKE_INSTALL_LIBDIR}
  CC=${CMAKE_C_COMPILER} "CFLAGS=${CMAKE_C_FLAGS}" OPENCL_LIBRARY=${OpenCL_LIBRARY}
  OPENCL_INCLUDE_DIR=${OpenCL_INCLUDE_DIR} XXHASH_INCLUDE_DIR=${CLGEMM_XXHASH_INCLUDE_DIR})

function(add_script name label script)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    LABELS ${label} ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endfunction()

add_script(header quick header.sh)
add_script(symbols quick symbols.sh)
add_script(installed quick installed.sh)
add_script(drop_in quick drop_in.sh)
add_script(shell_help quick shell_help.sh)
add_script(standalone slow standalone.sh)
add_script(package slow package.sh)
foreach(method add_subdirectory FetchContent)
  add_script(subproject_${method} slow subproject.sh ${method})
endforeach()
foreach(toolchain clang mingw aarch64)
  add_script(toolchain_${toolchain} slow toolchain.sh ${toolchain})
endforeach()
# The fuzzers are built with clang too, and FetchContent ends in add_subdirectory.
set_property(TEST toolchain_clang subproject_FetchContent APPEND PROPERTY LABELS full)
add_script(windows slow windows.sh)
set_tests_properties(toolchain_mingw PROPERTIES FIXTURES_SETUP windows)
set_tests_properties(windows PROPERTIES FIXTURES_REQUIRED windows)
