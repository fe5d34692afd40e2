# The layers that need no device, through the public API.
add_library(test_offline STATIC offline.c)
clgemm_strict(test_offline)
target_link_libraries(test_offline PUBLIC test_trials)

foreach(name catalog formats problem_text profiles refusals selection source)
  clgemm_add_test(unit_${name} SOURCES ${name}.c LIBRARIES test_offline)
endforeach()

clgemm_add_test(unit_methods SOURCES methods.c INTERNAL)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
clgemm_add_python_test(unit_layers Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR} test_layers)
set_tests_properties(unit_layers PROPERTIES LABELS quick)

add_executable(test_print_sources print_sources.c)
clgemm_strict(test_print_sources)
target_include_directories(test_print_sources PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_print_sources PRIVATE clgemm::static)
clgemm_add_python_test(unit_contract Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR} test_contract)
set_tests_properties(unit_contract PROPERTIES LABELS quick
  ENVIRONMENT "PRINT_SOURCES=$<TARGET_FILE:test_print_sources>;CC=${CMAKE_C_COMPILER}")

find_program(CLGEMM_TEST_CLANG NAMES clang-19 clang)
if(CLGEMM_TEST_CLANG)
  clgemm_add_test(unit_syntax SOURCES syntax.c LIBRARIES test_offline LABELS slow)
  target_compile_definitions(test_unit_syntax PRIVATE CLANG="${CLGEMM_TEST_CLANG}")
else()
  message(WARNING "Random kernels will not be parsed: that needs clang")
endif()
