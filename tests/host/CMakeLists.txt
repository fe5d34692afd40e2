# The spy needs a linker with --wrap.
if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  return()
endif()

add_library(host_support STATIC call.c product.c)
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
add_test(NAME host_spy_is_complete
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/spy_is_complete.sh $<TARGET_FILE:clgemm::static> $<TARGET_OBJECTS:host_spy>)

# add_host_test(topic [quick_case slow_case])
function(add_host_test topic)
  clgemm_add_test(host_${topic} SOURCES ${topic}.c LIBRARIES host_spy host_support INTERNAL)
  if(ARGC GREATER 1)
    set_tests_properties(host_${topic} PROPERTIES ENVIRONMENT CK_RUN_CASE=${ARGV1})
    add_test(NAME host_${topic}_${ARGV2} COMMAND test_host_${topic})
    set_tests_properties(host_${topic}_${ARGV2} PROPERTIES LABELS host ENVIRONMENT CK_RUN_CASE=${ARGV2})
  endif()
endfunction()

foreach(topic binaries calls disk limits locales probe ranges setbacks svm tasks threads)
  add_host_test(${topic})
endforeach()
add_host_test(miniatures sample every)
add_host_test(planted first paths)
set_tests_properties(host_planted_paths PROPERTIES COST 80 LABELS "host;full")
set_tests_properties(host_miniatures_every PROPERTIES LABELS "host;full")
add_host_test(failures warm compiling)
add_test(NAME host_failures_operations COMMAND test_host_failures)
set_tests_properties(host_failures_operations PROPERTIES
  LABELS "host;full" ENVIRONMENT CK_RUN_CASE=operations)
add_host_test(lifetimes bounds gigabyte)
add_host_test(self_check verdicts varied)
target_compile_definitions(test_host_miniatures PRIVATE WORKLOADS="${PROJECT_SOURCE_DIR}/workloads")

# Turkish has a decimal comma and a dotless i. The decimal mark of Pashto takes two bytes.
set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
file(MAKE_DIRECTORY ${locales})
add_test(NAME host_make_turkish COMMAND localedef -i tr_TR -f ISO-8859-9 ${locales}/tr_TR)
add_test(NAME host_make_pashto COMMAND localedef -i ps_AF -f UTF-8 ${locales}/ps_AF)
set_tests_properties(host_make_turkish host_make_pashto PROPERTIES LABELS host FIXTURES_SETUP locales)
set_tests_properties(host_locales PROPERTIES
  LABELS host FIXTURES_REQUIRED locales ENVIRONMENT LOCPATH=${locales})

include(CheckSymbolExists)
check_symbol_exists(mallinfo2 malloc.h CLGEMM_HAS_MALLINFO2)
if(CLGEMM_HAS_MALLINFO2)
  clgemm_add_test(host_load SOURCES load.c LIBRARIES host_support LABELS load)
  set_tests_properties(host_load PROPERTIES ENVIRONMENT CK_RUN_CASE=sample)
  add_test(NAME host_load_million COMMAND test_host_load)
  set_tests_properties(host_load_million PROPERTIES LABELS "load;full" ENVIRONMENT CK_RUN_CASE=million)
  # It counts page faults, which follow from how glibc's allocator returns memory.
  clgemm_add_test(host_selecting SOURCES selecting.c LIBRARIES host_support LABELS load INTERNAL)
else()
  message(WARNING "Memory under load will not be tested: that needs glibc 2.33")
endif()

add_executable(host_unload unload.c)
clgemm_strict(host_unload)
target_include_directories(host_unload PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(host_unload PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(host_unload clgemm)
foreach(ending unload abandon)
  add_test(NAME host_${ending} COMMAND host_unload $<TARGET_FILE:clgemm> ${ending})
endforeach()
set_tests_properties(host_spy_is_complete host_unload host_abandon PROPERTIES LABELS quick)

if(TARGET clgemm_program)
  add_test(NAME host_cache_command
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cache_command.sh $<TARGET_FILE:clgemm_program>)
  set_tests_properties(host_cache_command PROPERTIES LABELS quick)
endif()

set(sanitize ${CMAKE_CURRENT_SOURCE_DIR}/sanitize.sh)
set(sanitized ${PROJECT_BINARY_DIR}/sanitize)
# These spend their time in the selector, which a sanitizer slows tenfold, or in sweeps of kernels.
set(sweeps host_miniatures host_failures tuning_fit tuning_tokens tuning_replay.* unit_selection
  unit_contract unit_source ranges_schemes level3 each_entry extremes features numerics schedules sums)
list(JOIN sweeps | sweeps)
set(sweeps "^(${sweeps})$")
add_test(NAME sanitize_address COMMAND ${sanitize} address ${sanitized}-address -E ${sweeps})
add_test(NAME sanitize_address_more COMMAND ${sanitize} address ${sanitized}-address -R ${sweeps})
add_test(NAME sanitize_thread COMMAND ${sanitize} thread ${sanitized}-thread)
set_tests_properties(sanitize_address sanitize_address_more PROPERTIES
  LABELS "sanitizers;asan;ubsan;lsan" TIMEOUT 3000 COST 250 RESOURCE_LOCK sanitize-address)
set_property(TEST sanitize_address_more APPEND PROPERTY LABELS full)
set_tests_properties(sanitize_thread PROPERTIES LABELS "sanitizers;tsan" TIMEOUT 1800 COST 40)
