# The spy needs a linker with --wrap.
if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  return()
endif()

add_library(host_support STATIC product.c)
clgemm_strict(host_support)
target_link_libraries(host_support PUBLIC test_support)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS spy.c)
file(READ spy.c spy_source)
string(REGEX MATCHALL "\nWRAP(_[A-Z]+\\(|\\([^,]+, )[A-Za-z]+" wrapped "${spy_source}")
list(TRANSFORM wrapped REPLACE "^.*[ (]" "LINKER:--wrap=")
add_library(host_spy OBJECT spy.c)
clgemm_strict(host_spy)
target_link_libraries(host_spy PUBLIC host_support)
target_link_options(host_spy INTERFACE ${wrapped})

foreach(topic self_check)
  clgemm_add_test(host_${topic} SOURCES ${topic}.c LIBRARIES host_spy host_support INTERNAL)
endforeach()

set_tests_properties(host_self_check PROPERTIES ENVIRONMENT CK_RUN_CASE=verdicts)
add_test(NAME host_self_check_varied COMMAND test_host_self_check)
set_tests_properties(host_self_check_varied PROPERTIES LABELS host ENVIRONMENT CK_RUN_CASE=varied)

clgemm_add_test(host_miniatures SOURCES miniatures.c INTERNAL)
target_compile_definitions(test_host_miniatures PRIVATE WORKLOADS="${PROJECT_SOURCE_DIR}/workloads")
