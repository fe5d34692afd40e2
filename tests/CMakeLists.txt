# Check is linked statically, so that test programs can be copied to a machine that lacks it.
find_path(CLGEMM_CHECK_INCLUDE_DIR check.h REQUIRED)
find_library(CLGEMM_CHECK_LIBRARY NAMES check_pic check REQUIRED)
find_library(CLGEMM_SUBUNIT_LIBRARY NAMES libsubunit.a subunit)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
clgemm_strict(test_support)
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(test_support SYSTEM PUBLIC ${CLGEMM_CHECK_INCLUDE_DIR})
target_link_libraries(test_support PUBLIC ${CLGEMM_CHECK_LIBRARY}
  $<$<BOOL:${CLGEMM_SUBUNIT_LIBRARY}>:${CLGEMM_SUBUNIT_LIBRARY}>
  OpenCL::OpenCL Threads::Threads ${CLGEMM_LIBM})

# clgemm_add_test(name SOURCES ... [LABELS ...] [LIBRARIES ...] [INTERNAL])
#
# Builds the Check program test_<name>, whose sources define test_suite(), and registers it as the
# test <name>, with the label `quick` unless others are given. INTERNAL links the static library
# and shows the headers under src/.
function(clgemm_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "INTERNAL" "" "SOURCES;LABELS;LIBRARIES")
  if(NOT test_LABELS)
    set(test_LABELS quick)
  endif()
  add_executable(test_${name} ${test_SOURCES})
  clgemm_strict(test_${name})
  target_link_libraries(test_${name} PRIVATE ${test_LIBRARIES} test_support)
  if(test_INTERNAL)
    target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(test_${name} PRIVATE clgemm::static)
  else()
    target_link_libraries(test_${name} PRIVATE clgemm::clgemm)
  endif()
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS "${test_LABELS}" TIMEOUT 1800)
endfunction()

# clgemm_add_python_test(name python folder unittest_name...)
#
# A run that skipped any of its cases shows as skipped.
function(clgemm_add_python_test name python folder)
  add_test(NAME ${name} COMMAND ${python} -B -m unittest --verbose ${ARGN} WORKING_DIRECTORY ${folder})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endfunction()

# The first Python on the path need not be the one for which NumPy is installed.
foreach(candidate python3 /usr/bin/python3)
  if(NOT CLGEMM_NUMPY_PYTHON)
    execute_process(COMMAND ${candidate} -c "import numpy, sys; print(sys.executable, end='')"
      OUTPUT_VARIABLE CLGEMM_NUMPY_PYTHON ERROR_QUIET)
  endif()
endforeach()

# The label `full` moves a test from .ci/run to .ci/full. A test's COST is roughly its seconds from
# cold: the longest start first, so that no core idles at the end.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder ${folders})
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
