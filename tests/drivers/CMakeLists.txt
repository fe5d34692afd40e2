# The drivers are built for x86-64 Linux, and are fetched on first use.
if(NOT TARGET clgemm_program OR NOT CMAKE_SYSTEM MATCHES Linux OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return()
endif()

# add_driver_tests(driver program suffix labels cost PROBLEMS file CHECK option... CLI unittest_name...)
function(add_driver_tests driver program suffix labels cost)
  cmake_parse_arguments(PARSE_ARGV 5 given "" PROBLEMS "CHECK;CLI")
  set(tests driver_${driver}_check${suffix})
  add_test(NAME ${tests} COMMAND ./check.sh ${driver} ${program} ${given_PROBLEMS} ${given_CHECK}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  if(CLGEMM_NUMPY_PYTHON)
    list(APPEND tests driver_${driver}_cli${suffix})
    clgemm_add_python_test(driver_${driver}_cli${suffix} ${CLGEMM_NUMPY_PYTHON}
      ${PROJECT_SOURCE_DIR}/tests/cli ${given_CLI})
  endif()
  set_tests_properties(${tests} PROPERTIES LABELS "${labels}" COST ${cost} TIMEOUT 1800
    ENVIRONMENT "CLGEMM_TEST_DRIVER=${driver};CLGEMM_PROGRAM=${program}")
  if(driver STREQUAL wine)
    set_tests_properties(${tests} PROPERTIES FIXTURES_REQUIRED windows)
  endif()
endfunction()

# The drivers take turns among the shares of the cases.
set(share 0)
foreach(driver pocl7 intel rusticl25 rusticl25-gpu rusticl rusticl-gpu wine pocl5)
  math(EXPR share "${share} % 4 + 1")
  set(program $<TARGET_FILE:clgemm_program>)
  if(driver STREQUAL wine)
    set(program ${PROJECT_BINARY_DIR}/windows/bin/clgemm.exe)
  endif()
  # These take little time for each case.
  if(driver MATCHES "^(rusticl25|wine)$")
    set(sample --shard ${share}/8)
    set(more "")
  elseif(driver MATCHES "^rusticl(-gpu)?$")
    set(sample --entry plain,skinny-32x1 --shard ${share}/4) # the problems reach a tiled one
    set(more --shard ${share}/16)
  else()
    set(sample --shard ${share}/16)
    set(more --shard ${share}/4)
  endif()
  add_driver_tests(${driver} ${program} "" drivers 30 PROBLEMS problems.txt CHECK --quick ${sample}
    CLI test_gemm.Gemm.test_the_whole_epilogue test_types.Types.test_four_bit_weights_in_groups
        test_conv.Conv.test_int8_pads_with_zero_after_dequantising
        test_types.Extremes.test_nan_and_infinity_survive
        test_files.Files.test_output_may_replace_an_input)
  add_driver_tests(${driver} ${program} _more "drivers;full" 70
    PROBLEMS more-problems.txt CHECK --quick ${more}
    CLI test_gemm test_conv.Conv.test_two_dimensions_in_groups
        test_types.Types.test_integer_products_are_exact test_types.Types.test_small_floats)
  if(driver MATCHES "^rusticl(-gpu)?$")
    # Its LLVM takes up to a minute to optimise a tiled kernel. Mesa's own passes still run. After a
    # probe, the library would take larger tiles, which are slower still.
    set(parts check)
    if(CLGEMM_NUMPY_PYTHON)
      list(APPEND parts cli)
    endif()
    foreach(part ${parts})
      set_property(TEST driver_${driver}_${part} APPEND PROPERTY ENVIRONMENT GALLIVM_PERF=nopt)
      set_property(TEST driver_${driver}_${part} driver_${driver}_${part}_more
        APPEND PROPERTY ENVIRONMENT CLGEMM_PROBE=no)
    endforeach()
  endif()
endforeach()

add_library(disguise MODULE disguise.c)
clgemm_strict(disguise)
target_include_directories(disguise SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(disguise PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(disguise PRIVATE ${CMAKE_DL_LIBS})
add_test(NAME driver_in_disguise WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMAND ./run.sh as-unknown ./run.sh rusticl25-gpu $<TARGET_FILE:clgemm_program> devices --facts)
set_tests_properties(driver_in_disguise PROPERTIES LABELS drivers
  ENVIRONMENT "CLGEMM_BUILD=$<TARGET_FILE_DIR:disguise>;CLGEMM_PROBE=no"
  PASS_REGULAR_EXPRESSION "as unknown.*vendor=other")

# Zink needs a GPU. The text that it gets runs here through the same release of Mesa.
set(as_zink ./run.sh as-zink ./run.sh rusticl25-gpu $<TARGET_FILE:clgemm_program>)
add_test(NAME driver_zink_text WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMAND ${as_zink} bench gemm m=36 n=40 k=4200 trans=nn bias=col --rounds 1 --clock host
          --recipe "entry=fma-32x32 split=1")
add_test(NAME driver_zink_text_more WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMAND ${as_zink} check --quick --entry fma-32x32,fma-16x128,skinny-8x1-small,skinny-32x4)
set_tests_properties(driver_zink_text driver_zink_text_more PROPERTIES LABELS drivers
  ENVIRONMENT "CLGEMM_BUILD=$<TARGET_FILE_DIR:disguise>;CLGEMM_PROBE=no")
set_property(TEST driver_zink_text_more APPEND PROPERTY LABELS full)

add_executable(test_registers registers.c)
clgemm_strict(test_registers)
target_include_directories(test_registers PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_registers PRIVATE test_support clgemm::static)
foreach(gpu adreno radeon)
  foreach(case sample more)
    add_test(NAME driver_mesa_${gpu}_${case} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      COMMAND ./run.sh mesa-${gpu} $<TARGET_FILE:test_registers>)
    set_tests_properties(driver_mesa_${gpu}_${case} PROPERTIES LABELS drivers ENVIRONMENT CK_RUN_CASE=${case})
  endforeach()
  set_property(TEST driver_mesa_${gpu}_more APPEND PROPERTY LABELS full)
endforeach()

# No device here runs the text that those two get, so PoCL does.
add_test(NAME driver_mesa_text_on_pocl COMMAND clgemm_program check --device cpu --case split,weights4
  --entry fma-32x32,blocked-32x32,skinny-8x1-small,skinny-dot-16x1)
set_tests_properties(driver_mesa_text_on_pocl PROPERTIES LABELS "drivers;full"
  ENVIRONMENT "POCL_EXTRA_BUILD_FLAGS=-DOPTIMISES_LATE;CLGEMM_CACHE_DIR=/dev/null")
