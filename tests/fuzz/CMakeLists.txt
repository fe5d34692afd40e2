# Every build compiles the targets. Only the one that run.sh makes links them, with libFuzzer.
if(NOT TARGET clgemm_tool OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

add_library(fuzz_support STATIC fuzz.c)
clgemm_strict(fuzz_support)
target_include_directories(fuzz_support PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(fuzz_support PUBLIC clgemm::static)

foreach(name cache_entry catalog npy problem profile recipe)
  if(CMAKE_C_FLAGS MATCHES fuzzer-no-link)
    add_executable(fuzz_${name} ${name}.c mutate.c)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${name}.c mutate.c)
  endif()
  clgemm_strict(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
endforeach()
target_link_libraries(fuzz_npy PRIVATE clgemm_tool)

add_test(NAME fuzz COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${PROJECT_BINARY_DIR}/fuzz)
set_tests_properties(fuzz PROPERTIES LABELS fuzz TIMEOUT 1800 COST 100)
